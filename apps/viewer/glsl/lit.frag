// A key light with shadows, a fill light and a sky; or, with OWN_LIGHTS, the model's lights and a dimmer sky.
// PHONG selects Blinn-Phong instead of metallic-roughness.
uniform vec3 ambient;
uniform float shininess;
uniform bool phong_colors;  // The specular value is a classic engine's colour, not a scale of the reflectance.
uniform vec2 alpha_range;  // Fragments outside this range belong to another pass.
out vec4 result;

const vec3 key_color = vec3(1.15, 1.09, 1.0);
const vec3 fill_color = vec3(0.20, 0.23, 0.28);

vec3 sky(vec3 direction, float blur) {
    float up = smoothstep(-0.15 - blur, 0.15 + blur, direction.y);
    return mix(vec3(0.13, 0.12, 0.11), vec3(0.36, 0.40, 0.47), up);
}

vec3 direct_light(KilnSurface surface, vec3 phong_specular, vec3 normal, vec3 to_eye, vec3 to_light) {
    if (!PHONG) return kiln_direct_light(surface, normal, to_eye, to_light);
    float highlight = shininess > 0.0 ? pow(max(dot(normal, normalize(to_eye + to_light)), 1e-6), shininess) : 0.0;
    return (surface.base + phong_specular * highlight) * max(dot(normal, to_light), 0.0);
}

#if OWN_LIGHTS
// draw/light_buffer.cpp fills the block. If there are shadows, the first light is the key light.
layout(std140) uniform Lights {
    KilnLight lights[MAX_LIGHTS];
};
uniform int light_count;
const float sky_share = 0.4;

vec3 all_lights(KilnSurface surface, vec3 phong_specular, vec3 normal, vec3 to_eye, float key_visibility) {
    vec3 sum = vec3(0.0);
    for (int i = 0; i < light_count; ++i) {
        KilnLight light = lights[i];
        vec3 luminance = kiln_punctual_light(surface, light, vertex.position, normal, to_eye);
        if (PHONG) {
            luminance = direct_light(surface, phong_specular, normal, to_eye, kiln_to_light(light, vertex.position)) *
                        kiln_illuminance(light, vertex.position) / 3.14159265;
        }
        sum += luminance * (i == 0 ? key_visibility : 1.0);
    }
    return sum * fill.w;
}
#else
const float sky_share = 1.0;

vec3 all_lights(KilnSurface surface, vec3 phong_specular, vec3 normal, vec3 to_eye, float key_visibility) {
    return direct_light(surface, phong_specular, normal, to_eye, key.xyz) * key_color * key_visibility +
           direct_light(surface, phong_specular, normal, to_eye, fill.xyz) * fill_color;
}
#endif

vec3 indirect_light(KilnSurface surface, vec3 normal, vec3 to_eye) {
    vec3 irradiance = sky(normal, 1.0);
    if (PHONG) return surface.base * (irradiance + ambient) * surface.occlusion;
    vec3 mirrored = sky(reflect(-to_eye, normal), surface.roughness) * 1.5;
    return kiln_indirect_light(surface, normal, to_eye, irradiance, mirrored);
}

// Compresses highlights above the knee, and leaves darker colours unchanged.
vec3 tone_map(vec3 color) {
    const float knee = 0.8;
    vec3 over = max(color - knee, 0.0);
    return min(color, knee) + over * (1.0 - knee) / (over + 1.0 - knee);
}

void main() {
    KilnMaps texels = sample_maps();
    KilnSurface surface = kiln_surface(material, texels, vertex.color);
    vec3 outward = surface_normal();
    vec4 tangent = kiln_signed_tangent(outward, vertex.tangent, vertex.bitangent);
    vec3 normal = kiln_shading_normal(material, texels, outward, tangent, gl_FrontFacing);

    vec3 to_eye = normalize(eye.xyz - vertex.position);
    vec3 phong_specular = material.specular * texels.specular;
    if (!phong_colors) phong_specular *= material.reflectance * (shininess + 8.0) / 8.0;
    vec3 shadow_offset = (gl_FrontFacing ? outward : -outward) * key.w * 3.0;
    float key_visibility = shadow_visibility(vertex.position + shadow_offset, 2.0, 6);
    vec3 lit = all_lights(surface, phong_specular, normal, to_eye, key_visibility) +
               indirect_light(surface, normal, to_eye) * sky_share;
    result = kiln_fragment(material, surface, lit);
    if (material.unlit == 0) result.rgb = tone_map(result.rgb);
#if USES_ALPHA
    if (kiln_discards(material, surface) || result.a < alpha_range.x || result.a >= alpha_range.y) discard;
#endif
}
