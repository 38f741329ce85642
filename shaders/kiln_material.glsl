// Materials for kiln's models, in GLSL 3.30 and later. Paste it after your #version line. MIT licence.
//
//     KilnMaps maps = kiln_no_maps();
//     maps.diffuse = texture(diffuse_map, kiln_map_uv(uv, offset, scale, rotation)).rgb;  // and so on
//     KilnSurface surface = kiln_surface(material, maps, vertex_color);
//     if (kiln_discards(material, surface)) discard;
//     vec3 normal = kiln_shading_normal(material, maps, in_normal, in_tangent, gl_FrontFacing);
//     vec3 lit = kiln_direct_light(surface, normal, to_eye, to_light) * light + kiln_indirect_light(...);
//     result = kiln_fragment(material, surface, lit);
//
// The caller sets the pipeline: cull back faces unless Material::double_sided, and blend if the alpha mode is blend.

// The numbers of kiln::AlphaMode.
const int KILN_OPAQUE = 0;
const int KILN_MASK = 1;
const int KILN_BLEND = 2;

// The values of a kiln::Material, and the strengths of two of its textures. It has no gaps in a std140 block.
struct KilnMaterial {
    vec3 diffuse;
    float opacity;
    vec3 specular;
    float reflectance;
    vec3 emissive;
    float metallic;
    float roughness;
    float normal_strength;
    float occlusion_strength;
    float alpha_cutoff;
    int alpha_mode;
    int unlit;
};

// What a material's maps hold at one point. Create each texture in its Texture::color_space, so that these are linear.
struct KilnMaps {
    vec3 diffuse;
    float coverage;  // The opacity map, or else kiln_transparency_coverage(), or else the diffuse map's alpha.
    vec3 specular;
    vec3 emissive;
    vec3 normal;  // The texel, from 0 to 1.
    float metallic;
    float roughness;
    float glossiness;
    float occlusion;
};

struct KilnSurface {
    vec3 base;
    float alpha;
    vec3 albedo;
    vec3 f0;  // The reflectance at normal incidence.
    float roughness;
    vec3 emitted;
    float occlusion;
};

// The numbers of kiln::LightType.
const int KILN_POINT = 0;
const int KILN_SPOT = 1;
const int KILN_DIRECTIONAL = 2;

// A kiln::Light, placed by its node's matrix. Lengths are in metres. In an array of a std140 block it takes 64 bytes.
struct KilnLight {
    vec3 position;
    float range;
    vec3 direction;  // The way that the light shines: a unit vector.
    int type;
    vec3 color;
    float intensity;
    float cos_inner;  // The cosines of the cone's angles.
    float cos_outer;
};

// ---- Sampling.

// Returns the values that leave a material as it is.
KilnMaps kiln_no_maps() {
    return KilnMaps(vec3(1.0), 1.0, vec3(1.0), vec3(1.0), vec3(0.5, 0.5, 1.0), 1.0, 1.0, 1.0, 1.0);
}

// Applies a kiln::Texture's transform.
vec2 kiln_map_uv(vec2 uv, vec2 offset, vec2 scale, float rotation) {
    vec2 scaled = uv * scale;
    return scaled * cos(rotation) + vec2(-scaled.y, scaled.x) * sin(rotation) + offset;
}

// Returns the number in a map of one number. `channel` is Texture::channel.
float kiln_channel(vec4 texel, int channel) {
    return channel == 1 ? texel.g : channel == 2 ? texel.b : channel == 3 ? texel.a : texel.r;
}

float kiln_transparency_coverage(vec4 texel, int channel, float strength) {
    return channel == 3 ? texel.a : 1.0 - strength * kiln_channel(texel, channel);
}

// Returns a normal map's tangent-space normal. A two-channel map, such as BC5, reads as having no blue.
vec3 kiln_decode_normal(vec3 texel) {
    vec3 v = texel * 2.0 - 1.0;
    return vec3(v.xy, texel.b > 0.0 ? v.z : sqrt(max(1.0 - dot(v.xy, v.xy), 0.0)));
}

// ---- The surface.

// `vertex_color` is the first colour set, or white.
KilnSurface kiln_surface(KilnMaterial material, KilnMaps maps, vec4 vertex_color) {
    float metalness = material.metallic * maps.metallic;
    KilnSurface surface;
    surface.base = material.diffuse * maps.diffuse * vertex_color.rgb;
    surface.alpha = material.opacity * maps.coverage * vertex_color.a;
    surface.albedo = surface.base * (1.0 - metalness);
    surface.f0 = mix(min(material.reflectance * material.specular * maps.specular, 1.0), surface.base, metalness);
    surface.roughness = 1.0 - (1.0 - material.roughness * maps.roughness) * maps.glossiness;
    surface.emitted = material.emissive * maps.emissive;
    surface.occlusion = mix(1.0, maps.occlusion, material.occlusion_strength);
    return surface;
}

bool kiln_discards(KilnMaterial material, KilnSurface surface) {
    return material.alpha_mode == KILN_MASK && surface.alpha < material.alpha_cutoff;
}

// Returns the unit normal for lighting, from the interpolated normal and tangent. The tangent may be zero. The formula
// suits every source and space, because kiln orients the tangents for each material's normal map.
// A back face, which only a double-sided material shows, gets the reversed normal.
vec3 kiln_shading_normal(KilnMaterial material, KilnMaps maps, vec3 normal, vec4 tangent, bool front_facing) {
    vec3 m = kiln_decode_normal(maps.normal);
    m.xy *= material.normal_strength;
    vec3 bitangent = (tangent.w < 0.0 ? -1.0 : 1.0) * cross(normal, tangent.xyz);
    vec3 mapped = m.x * tangent.xyz + m.y * bitangent + m.z * normal;
    return normalize(dot(mapped, mapped) > 1e-8 ? mapped : normal) * (front_facing ? 1.0 : -1.0);
}

// ---- Lighting. Directions are unit vectors that point away from the surface.

// Schlick, "An Inexpensive BRDF Model for Physically-based Rendering" (1994). An f0 of zero reflects at no angle.
vec3 kiln_fresnel(vec3 f0, float cosine, float grazing) {
    return mix(f0, min(50.0 * f0, 1.0), pow(clamp(1.0 - cosine, 0.0, 1.0), 5.0) * grazing);
}

// Returns the reflection of one light, whose brightness is such that a white surface facing it reflects 1.
// Distribution: Walter et al., "Microfacet Models for Refraction through Rough Surfaces" (2007).
// Visibility: Hammon, "PBR Diffuse Lighting for GGX+Smith Microsurfaces" (2017).
vec3 kiln_direct_light(KilnSurface surface, vec3 normal, vec3 to_eye, vec3 to_light) {
    vec3 halfway = normalize(to_eye + to_light);
    float nl = max(dot(normal, to_light), 0.0);
    float nv = max(dot(normal, to_eye), 1e-3);
    float nh = max(dot(normal, halfway), 1e-6);
    float width = max(surface.roughness * surface.roughness, 0.01);
    float lobe = width / (nh * nh * (width * width - 1.0) + 1.0);
    float visibility = 0.5 / mix(2.0 * nl * nv, nl + nv, width);
    return (surface.albedo + kiln_fresnel(surface.f0, dot(to_eye, halfway), 1.0) * lobe * lobe * visibility) * nl;
}

// Returns the unit vector from a point to the light.
vec3 kiln_to_light(KilnLight light, vec3 position) {
    vec3 offset = light.type == KILN_DIRECTIONAL ? -light.direction : light.position - position;
    return offset * inversesqrt(max(dot(offset, offset), 1e-20));
}

// Returns the lux on a surface that faces the light, by the formulas of glTF's KHR_lights_punctual.
vec3 kiln_illuminance(KilnLight light, vec3 position) {
    float share = 1.0;
    if (light.type != KILN_DIRECTIONAL) {
        vec3 offset = position - light.position;
        float square = max(dot(offset, offset), 1e-8);
        float reach = light.range > 0.0 ? square / (light.range * light.range) : 0.0;
        float cosine = dot(offset, light.direction) * inversesqrt(square);
        float cone = clamp((cosine - light.cos_outer) / max(light.cos_inner - light.cos_outer, 1e-3), 0.0, 1.0);
        share = max(1.0 - reach * reach, 0.0) / square * (light.type == KILN_SPOT ? cone * cone : 1.0);
    }
    return light.color * (light.intensity * share);
}

// Returns the luminance that a light gives the surface, in candela a square metre. Multiply it by your exposure.
vec3 kiln_punctual_light(KilnSurface surface, KilnLight light, vec3 position, vec3 normal, vec3 to_eye) {
    vec3 reflected = kiln_direct_light(surface, normal, to_eye, kiln_to_light(light, position));
    return reflected * kiln_illuminance(light, position) / 3.14159265;
}

// `irradiance` is the mean light around the normal, and `mirrored` the light around the reflected view direction.
vec3 kiln_indirect_light(KilnSurface surface, vec3 normal, vec3 to_eye, vec3 irradiance, vec3 mirrored) {
    vec3 fresnel = kiln_fresnel(surface.f0, dot(normal, to_eye), 1.0 - surface.roughness);
    return (surface.albedo * irradiance + fresnel * mirrored) * surface.occlusion;
}

// Returns the fragment's linear colour and its alpha, not premultiplied. `lit` is the sum of the reflected light.
vec4 kiln_fragment(KilnMaterial material, KilnSurface surface, vec3 lit) {
    return vec4(material.unlit != 0 ? surface.base : lit + surface.emitted,
                material.alpha_mode == KILN_BLEND ? clamp(surface.alpha, 0.0, 1.0) : 1.0);
}
