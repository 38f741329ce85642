// A key light with shadows, a fill light and a sky. PHONG uses the classic values, and else metallic and roughness.
uniform vec2 alpha_range;  // Fragments outside it belong to another pass.
out vec4 result;

const vec3 key_color = vec3(1.15, 1.09, 1.0);
const vec3 fill_color = vec3(0.20, 0.23, 0.28);

vec3 sky(vec3 direction, float blur) {
    float up = smoothstep(-0.15 - blur, 0.15 + blur, direction.y);
    return mix(vec3(0.13, 0.12, 0.11), vec3(0.36, 0.40, 0.47), up);
}

// GGX, with Hammon's fit of Smith's visibility and Schlick's Fresnel term.
vec3 reflected(Surface s, vec3 f0, vec3 view, vec3 light) {
    float nl = max(dot(s.normal, light), 0.0), nv = max(dot(s.normal, view), 1e-3);
    vec3 halfway = normalize(view + light);
    float nh = max(dot(s.normal, halfway), 1e-6);
    if (PHONG) return (s.diffuse + (shininess > 0.0 ? s.specular * pow(nh, shininess) : vec3(0.0))) * nl;

    float alpha = max(s.roughness * s.roughness, 0.01);
    float lobe = alpha / (nh * nh * (alpha * alpha - 1.0) + 1.0);
    float visibility = 0.5 / mix(2.0 * nl * nv, nl + nv, alpha);
    vec3 fresnel = mix(f0, min(50.0 * f0, 1.0), pow(clamp(1.0 - dot(view, halfway), 0.0, 1.0), 5.0));
    return (s.diffuse * (1.0 - s.metallic) + fresnel * lobe * lobe * visibility) * nl;
}

vec3 from_sky(Surface s, vec3 f0, vec3 view) {
    vec3 irradiance = sky(s.normal, 1.0);
    if (PHONG) return s.diffuse * (irradiance + ambient);
    float grazing = pow(1.0 - clamp(dot(s.normal, view), 0.0, 1.0), 5.0) * (1.0 - s.roughness);
    vec3 mirrored = sky(reflect(-view, s.normal), s.roughness) * 1.5;
    return s.diffuse * (1.0 - s.metallic) * irradiance + mix(f0, min(50.0 * f0, 1.0), grazing) * mirrored;
}

// Leaves all but the brightest colours as they are.
vec3 roll_off(vec3 color) {
    const float knee = 0.8;
    vec3 over = max(color - knee, 0.0);
    return min(color, knee) + over * (1.0 - knee) / (over + 1.0 - knee);
}

void main() {
    float alpha = material_alpha();
    vec3 normal = surface_normal();
    Surface s = read_surface(normal);
#if SEE_THROUGH
    if (alpha < alpha_range.x || alpha >= alpha_range.y) discard;
#endif
    vec3 view = normalize(eye.xyz - vertex.position);
    vec3 f0 = mix(0.08 * s.specular, s.diffuse, s.metallic);
    float sun = sunlight(vertex.position + normal * key.w * 3.0, 2.0, 6);
    vec3 color = reflected(s, f0, view, key.xyz) * key_color * sun + reflected(s, f0, view, fill.xyz) * fill_color +
                 from_sky(s, f0, view) * s.occlusion + s.emissive;
    result = vec4(roll_off(color), alpha);
}
