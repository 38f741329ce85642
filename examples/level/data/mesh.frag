// Follows kiln_material.glsl. With SHADOW_PASS, it only decides which fragments cast a shadow.

// The numbers of kiln::TextureRole, which index the arrays.
const int DIFFUSE = 0, SPECULAR = 1, NORMAL = 2, EMISSIVE = 3, OPACITY = 4, TRANSPARENCY = 5, METALLIC = 6,
          ROUGHNESS = 7, GLOSSINESS = 8, OCCLUSION = 9, METALLIC_ROUGHNESS = 14;
struct MapUse { bool present; int channel; float strength; vec2 offset; vec2 scale; float rotation; };
uniform MapUse uses[15];
uniform sampler2D images[15];
uniform KilnMaterial material;
uniform float glow;
uniform KilnLight lights[MAX_LIGHTS];
uniform int light_count;
uniform int sun;  // The light that has the shadow map, or -1.
uniform mat3x4 to_sun;
uniform sampler2DShadow shadow_map;
uniform vec3 eye;
in Vertex { vec3 position; vec3 normal; vec4 tangent; vec2 uv; vec4 color; } vertex;
out vec4 result;

vec4 texel(sampler2D image, MapUse use) {
    return use.present ? texture(image, kiln_map_uv(vertex.uv, use.offset, use.scale, use.rotation)) : vec4(1.0);
}
#define IN_GAME(role) ((ROLES & (1 << role)) != 0)
#define MAP(role) (IN_GAME(role) ? texel(images[role], uses[role]) : vec4(1.0))
#define ONE(role) kiln_channel(MAP(role), uses[role].channel)

float sunlit(vec3 normal) {
    vec3 place = vec4(vertex.position + 0.03 * normal, 1.0) * to_sun * 0.5 + 0.5;  // Lifted, so as not to shade itself.
    vec2 pitch = 1.0 / vec2(textureSize(shadow_map, 0));
    float sum = 0.0;
    for (int i = 0; i < 9; ++i) sum += texture(shadow_map, place + vec3(vec2(i % 3 - 1, i / 3 - 1) * pitch, 0.0));
    return sum / 9.0;
}

// Blue from above, and warm from the sunlit ground.
vec3 surroundings(vec3 direction) {
    return mix(vec3(0.16, 0.11, 0.07), vec3(0.14, 0.20, 0.33), direction.y * 0.5 + 0.5);
}

vec3 reflected_light(KilnSurface surface, vec3 normal) {
    const float exposure = 1.0 / 480.0;  // For a level in lux and candela.
    vec3 to_eye = normalize(eye - vertex.position);
    vec3 mirrored = surroundings(reflect(-to_eye, normal));
    vec3 sum = kiln_indirect_light(surface, normal, to_eye, surroundings(normal), mirrored);
    float unshadowed = sunlit(normal);
    for (int i = 0; i < light_count; ++i) {
        float share = i == sun ? unshadowed : 1.0;
        sum += exposure * share * kiln_punctual_light(surface, lights[i], vertex.position, normal, to_eye);
    }
    return sum + surface.base * glow * vec3(1.0, 0.6, 0.2);
}

void main() {
    KilnMaps maps = kiln_no_maps();
    maps.diffuse = MAP(DIFFUSE).rgb;
    maps.coverage = MAP(DIFFUSE).a;
    if (uses[TRANSPARENCY].present) {
        maps.coverage =
            kiln_transparency_coverage(MAP(TRANSPARENCY), uses[TRANSPARENCY].channel, uses[TRANSPARENCY].strength);
    }
    if (uses[OPACITY].present) maps.coverage = ONE(OPACITY);
    if (uses[NORMAL].present) maps.normal = MAP(NORMAL).rgb;
    maps.specular = MAP(SPECULAR).rgb;
    maps.emissive = MAP(EMISSIVE).rgb;
    maps.metallic = ONE(METALLIC) * MAP(METALLIC_ROUGHNESS).b;
    maps.roughness = ONE(ROUGHNESS) * MAP(METALLIC_ROUGHNESS).g;
    maps.glossiness = ONE(GLOSSINESS);
    maps.occlusion = ONE(OCCLUSION);

    KilnSurface surface = kiln_surface(material, maps, vertex.color);
#if MASKS
    if (kiln_discards(material, surface)) discard;
#endif
#ifndef SHADOW_PASS
    vec3 normal = kiln_shading_normal(material, maps, vertex.normal, vertex.tangent, gl_FrontFacing);
    result = kiln_fragment(material, surface, reflected_light(surface, normal));
    result.rgb *= inversesqrt(1.0 + result.rgb * result.rgb);  // Bright colours near white without clipping.
#endif
}
