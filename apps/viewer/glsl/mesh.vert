// SKIN_SETS is 0 for a rigid mesh. BAKED takes the matrices from the bone texture, and leaves out the code for fades
// unless FADING. draw/gpu_mesh.cpp has the locations.
layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in vec4 in_tangent;
layout(location = 3) in vec3 in_bitangent;
layout(location = 4) in vec4 in_color;
layout(location = 5) in JOINTS in_joints;
layout(location = 6) in vec4 in_weights;
layout(location = 7) in uvec4 in_current;
layout(location = 8) in uvec4 in_next;
layout(location = 9) in vec4 in_member;  // A crowd member's fade, X, Z and heading.
layout(location = 10) in vec2 in_uv0;
layout(location = 11) in vec2 in_uv1;
layout(location = 12) in vec2 in_uv2;

uniform mat4 model_to_world = mat4(1.0);
uniform mat3 normal_to_world = mat3(1.0);
uniform vec3 position_scale, position_bias;
uniform vec4 uv_ranges[3];  // A scale and a bias.
uniform bool morphed;
uniform samplerBuffer morph_deltas;  // For each vertex, what blend shapes add to its position and to its normal.
uniform samplerBuffer more_influences;  // For each vertex, the joints and the weights of each set after the first.
uniform uint rigid_joint;
uniform samplerBuffer selected_joints;

#if BAKED
uniform sampler2DArray bones;
#define MATRICES bones, KilnBoneState(in_current, in_next, FADING ? in_member.x : 0.0)
#else
uniform samplerBuffer palette;
#define MATRICES palette
#endif

out Vertex {
    VERTEX_FIELDS
} vertex;

float selected_weight(uint joint) {
    return texelFetch(selected_joints, int(joint)).r;
}

float selected_weight(uvec4 joints, vec4 weights) {
    return dot(vec4(selected_weight(joints.x), selected_weight(joints.y),
                    selected_weight(joints.z), selected_weight(joints.w)), weights);
}

// Returns the vertex's matrix, and sets the weight that the selected joints have in it.
mat3x4 skin_matrix() {
#if SKIN_SETS == 0
    vertex.weight = selected_weight(rigid_joint);
    return kiln_joint(MATRICES, rigid_joint);
#else
    mat3x4 linear_sum = mat3x4(0.0);
    KilnDualSum dual_sum = kiln_dual_zero();
    vertex.weight = 0.0;
    for (int set = 0; set < SKIN_SETS; ++set) {
        int texel = 2 * ((SKIN_SETS - 1) * gl_VertexID + set - 1);
        uvec4 joints = set == 0 ? uvec4(in_joints) : uvec4(texelFetch(more_influences, texel));
        vec4 weights = set == 0 ? in_weights : texelFetch(more_influences, texel + 1);
        vertex.weight += selected_weight(joints, weights);
#if DUAL_QUATERNION
        dual_sum = kiln_dual_skin(dual_sum, MATRICES, joints, weights);
#else
        linear_sum += kiln_skin(MATRICES, joints, weights);
#endif
    }
    return DUAL_QUATERNION == 1 ? kiln_dual_matrix(dual_sum) : linear_sum;
#endif
}

void main() {
    mat3x4 matrix = skin_matrix();
    vec3 position = kiln_unpack(in_position, position_scale, position_bias);
    vec3 normal = in_normal;
    if (morphed) {
        position += texelFetch(morph_deltas, 2 * gl_VertexID).xyz;
        normal += texelFetch(morph_deltas, 2 * gl_VertexID + 1).xyz;
    }
    position = kiln_point(matrix, position);
    normal = kiln_normal(matrix, normal);
    vec4 tangent =
        in_bitangent == vec3(0.0) ? in_tangent : kiln_signed_tangent(in_normal, in_tangent.xyz, in_bitangent);
    tangent = kiln_tangent(matrix, tangent, normal);

    vec3 placement = in_member.yzw;
    float cosine = cos(placement.z), sine = sin(placement.z);
    mat3 heading = mat3(cosine, 0.0, -sine, 0.0, 1.0, 0.0, sine, 0.0, cosine);
    mat3 linear = heading * mat3(model_to_world);
    vertex.position = heading * (model_to_world * vec4(position, 1.0)).xyz + vec3(placement.x, 0.0, placement.y);
    vertex.normal = kiln_direction(heading * (normal_to_world * normal));
    vertex.tangent = kiln_direction(linear * tangent.xyz);
    vertex.bitangent = kiln_direction(linear * (tangent.w * cross(normal, tangent.xyz)));
    vertex.color = in_color;
    vertex.uv0 = kiln_unpack_uv(in_uv0, uv_ranges[0].xy, uv_ranges[0].zw);
    vertex.uv1 = kiln_unpack_uv(in_uv1, uv_ranges[1].xy, uv_ranges[1].zw);
    vertex.uv2 = kiln_unpack_uv(in_uv2, uv_ranges[2].xy, uv_ranges[2].zw);
    gl_Position = (SHADOW_PASS ? world_to_shadow : world_to_clip) * vec4(vertex.position, 1.0);
}
