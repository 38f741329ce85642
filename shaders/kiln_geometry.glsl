// Packed vertices and meshlets of kiln's models, in GLSL 3.30 and later. Paste it after your #version line.
// MIT licence.
//
//     vec3 position = kiln_unpack(in_position, position_scale, position_bias);   // then blend shapes, then the skin
//     vec2 uv = kiln_unpack(in_uv, uv_scale, uv_bias);
//
// The scales and biases are each mesh's VertexAttribute::scale and bias. They change nothing in a full vertex, so one
// shader draws both kinds. Packed normals and tangents need only normalising, which kiln_normal() and kiln_tangent() do.

vec3 kiln_unpack(vec3 position, vec3 scale, vec3 bias) {
    return position * scale + bias;
}

vec2 kiln_unpack(vec2 uv, vec2 scale, vec2 bias) {
    return uv * scale + bias;
}

// The 48 bytes of a kiln::Meshlet, under std140 and std430 alike.
struct KilnMeshlet {
    vec3 center;
    float radius;
    vec3 cone_axis;
    float cone_cutoff;
    uint first_index;
    uint index_count;
    uint first_vertex;
    uint vertex_count;
};

// As Meshlet::faces_away(). The eye is in the mesh's own space.
bool kiln_faces_away(KilnMeshlet meshlet, vec3 eye) {
    vec3 sight = meshlet.center - eye;
    return meshlet.cone_cutoff < 1.0 &&
           dot(sight, meshlet.cone_axis) >= meshlet.cone_cutoff * length(sight) + meshlet.radius;
}

// Mesh::meshlet_indices[index], from a buffer of uints: `word` is its element index / 4.
uint kiln_meshlet_index(uint word, uint index) {
    return (word >> (8u * (index % 4u))) & 255u;
}
