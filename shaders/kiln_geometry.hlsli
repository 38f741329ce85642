// Packed vertices and meshlets of kiln's models, in HLSL shader model 5: the twin of kiln_geometry.glsl. MIT licence.
//
//     float3 position = kiln_unpack(input.position, position_scale, position_bias);   // then blend shapes, then the skin
//     float2 uv = kiln_unpack(input.uv, uv_scale, uv_bias);
//
// The scales and biases are each mesh's VertexAttribute::scale and bias. They change nothing in a full vertex, so one
// shader draws both kinds. Packed normals and tangents need only normalising, which kiln_normal() and kiln_tangent() do.
#ifndef KILN_GEOMETRY_HLSLI
#define KILN_GEOMETRY_HLSLI

float3 kiln_unpack(float3 position, float3 scale, float3 bias) {
    return position * scale + bias;
}

float2 kiln_unpack(float2 uv, float2 scale, float2 bias) {
    return uv * scale + bias;
}

// The 48 bytes of a kiln::Meshlet, for a StructuredBuffer.
struct KilnMeshlet {
    float3 center;
    float radius;
    float3 cone_axis;
    float cone_cutoff;
    uint first_index;
    uint index_count;
    uint first_vertex;
    uint vertex_count;
};

// As Meshlet::faces_away(). The eye is in the mesh's own space.
bool kiln_faces_away(KilnMeshlet meshlet, float3 eye) {
    float3 sight = meshlet.center - eye;
    return meshlet.cone_cutoff < 1.0 &&
           dot(sight, meshlet.cone_axis) >= meshlet.cone_cutoff * length(sight) + meshlet.radius;
}

// Mesh::meshlet_indices[index], from a buffer of uints: `word` is its element index / 4.
uint kiln_meshlet_index(uint word, uint index) {
    return (word >> (8u * (index % 4u))) & 255u;
}

#endif
