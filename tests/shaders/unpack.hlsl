// Calls the include's functions for packed data, on five values: three vectors, a scale and a bias.
#include "kiln_skinning.hlsli"

Buffer<float4> values : register(t1);
RWBuffer<float4> results : register(u4);

[numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
    float3 a = values[5 * id.x].xyz, b = values[5 * id.x + 1].xyz, c = values[5 * id.x + 2].xyz;
    float3 scale = values[5 * id.x + 3].xyz, bias = values[5 * id.x + 4].xyz;
    results[3 * id.x] = float4(kiln_unpack(a, scale, bias), kiln_unpack_uv(a.xy, scale.xy, bias.xy).y);
    results[3 * id.x + 1] = kiln_signed_tangent(a, b, c);
    results[3 * id.x + 2] = float4(kiln_map_normal(a.xy), 0.0);
}
