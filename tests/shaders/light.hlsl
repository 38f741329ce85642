// Lights a matte white surface that faces +Z, from five values: a light's position and range, its direction and type,
// its colour and intensity, the cosines of its cone, and the surface's position.
#include "kiln_material.hlsli"

Buffer<float4> values : register(t1);
RWBuffer<float4> results : register(u4);

[numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
    float4 place = values[5 * id.x], aim = values[5 * id.x + 1], color = values[5 * id.x + 2];
    float4 cone = values[5 * id.x + 3];
    float3 position = values[5 * id.x + 4].xyz, up = float3(0.0, 0.0, 1.0);
    float3 white = float3(1.0, 1.0, 1.0), black = float3(0.0, 0.0, 0.0);
    KilnLight light = {place.xyz, place.w, aim.xyz, int(aim.w), color.rgb, color.w, cone.x, cone.y};
    KilnSurface surface = {white, 1.0, white, black, 1.0, black, 1.0};
    results[3 * id.x] = float4(kiln_to_light(light, position), 0.0);
    results[3 * id.x + 1] = float4(kiln_illuminance(light, position), 0.0);
    results[3 * id.x + 2] = float4(kiln_punctual_light(surface, light, position, up, up), 0.0);
}
