// What a mesh covers, for shadows and for picking.
uniform float least_alpha;
uniform vec4 identity;
out vec4 result;

void main() {
#if USES_ALPHA
    KilnSurface surface = kiln_surface(material, sample_maps(), vertex.color);
    if (kiln_discards(material, surface) || kiln_fragment(material, surface, vec3(0.0)).a < least_alpha) discard;
#endif
    result = identity;
}
