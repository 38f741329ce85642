// Follows kiln_skinning.glsl. Each location is the number of a kiln::Semantic.
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec2 uv;
layout(location = 4) in vec4 color;
layout(location = 5) in uvec4 joints;
layout(location = 6) in vec4 weights;
uniform samplerBuffer more_influences;  // For each vertex, the joints and the weights of each further set.
uniform int more_sets;
uniform bool dual_quaternion;
uniform samplerBuffer palette;
uniform int rigid_joint;  // -1 for a skinned mesh.
uniform vec3 position_scale;
uniform vec3 position_bias;
uniform vec2 uv_scale;
uniform vec2 uv_bias;
uniform mat3x4 world;
uniform mat3x4 to_clip;
uniform vec4 w_row;
out Vertex { vec3 position; vec3 normal; vec4 tangent; vec2 uv; vec4 color; } vertex;

uvec4 more_joints(int set) { return uvec4(texelFetch(more_influences, 2 * (more_sets * gl_VertexID + set))); }
vec4 more_weights(int set) { return texelFetch(more_influences, 2 * (more_sets * gl_VertexID + set) + 1); }

mat3x4 skin_matrix() {
    if (rigid_joint >= 0) return kiln_joint(palette, uint(rigid_joint));
#if DUAL_QUATERNIONS
    if (dual_quaternion) {
        KilnDualSum sum = kiln_dual_skin(kiln_dual_zero(), palette, joints, weights);
        for (int i = 0; i < more_sets; ++i) sum = kiln_dual_skin(sum, palette, more_joints(i), more_weights(i));
        return kiln_dual_matrix(sum);
    }
#endif
    mat3x4 sum = kiln_skin(palette, joints, weights);
    for (int i = 0; i < more_sets; ++i) sum += kiln_skin(palette, more_joints(i), more_weights(i));
    return sum;
}

void main() {
    mat3x4 skin = kiln_compose(world, skin_matrix());
    vertex.position = kiln_point(skin, kiln_unpack(position, position_scale, position_bias));
    gl_Position = vec4(kiln_point(to_clip, vertex.position), dot(w_row, vec4(vertex.position, 1.0)));
    vertex.normal = kiln_normal(skin, normal);
    vertex.tangent = kiln_tangent(skin, tangent, vertex.normal);
    vertex.uv = kiln_unpack_uv(uv, uv_scale, uv_bias);
    vertex.color = color;
}
