// Calls the meshlet functions, on five values: a sphere, a cone, an eye, a word with an index, and one that is unused.
#include "kiln_meshlets.hlsli"

Buffer<float4> values : register(t1);
RWBuffer<float4> results : register(u4);

[numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
    float4 sphere = values[5 * id.x], cone = values[5 * id.x + 1], number = values[5 * id.x + 3];
    KilnMeshlet meshlet = {sphere.xyz, sphere.w, cone.xyz, cone.w, 0, 0, 0, 0};
    results[3 * id.x] = float4(kiln_faces_away(meshlet, values[5 * id.x + 2].xyz) ? 1.0 : 0.0,
                               kiln_meshlet_index(uint(number.x), uint(number.y)), 0.0, 0.0);
}
