#include "materials.hpp"

#include <cstdio>

#include "textures.hpp"

namespace {

/// Mirrors MapUse in crowd.hlsl.
struct MapUse {
    kiln::Float2 offset, scale;
    float rotation = 0, strength = 0;
    std::int32_t channel = 0, present = 0;
};

/// Mirrors the second constant buffer in crowd.hlsl.
struct MaterialConstants {
    MapUse uses[GpuMaterial::role_count];
    // A KilnMaterial.
    kiln::Float3 diffuse;
    float opacity;
    kiln::Float3 specular;
    float reflectance;
    kiln::Float3 emissive;
    float metallic, roughness, normal_strength, occlusion_strength, alpha_cutoff;
    std::int32_t alpha_mode, unlit, padding[2];
};

ComPtr<ID3D11SamplerState> make_sampler(ID3D11Device* device, const kiln::TextureValues& map) {
    constexpr D3D11_TEXTURE_ADDRESS_MODE wraps[] = {D3D11_TEXTURE_ADDRESS_WRAP, D3D11_TEXTURE_ADDRESS_CLAMP,
                                                    D3D11_TEXTURE_ADDRESS_MIRROR};
    const UINT filter = (map.min_filter == kiln::Filter::linear ? 1U << D3D11_MIN_FILTER_SHIFT : 0) |
                        (map.mag_filter == kiln::Filter::linear ? 1U << D3D11_MAG_FILTER_SHIFT : 0) |
                        (map.mip_filter == kiln::MipFilter::linear ? 1U << D3D11_MIP_FILTER_SHIFT : 0);
    D3D11_SAMPLER_DESC description{
        D3D11_FILTER(filter), wraps[int(map.wrap_u)], wraps[int(map.wrap_v)], wraps[0], 0, 1, D3D11_COMPARISON_NEVER};
    description.MaxLOD = map.mip_filter == kiln::MipFilter::none ? 0 : D3D11_FLOAT32_MAX;
    ComPtr<ID3D11SamplerState> sampler;
    check(device->CreateSamplerState(&description, &sampler), "making a sampler");
    return sampler;
}

}  // namespace

GpuMaterial::GpuMaterial(ID3D11Device* device, const kiln::Material& material, const std::filesystem::path& folder) {
    MaterialConstants constants{.diffuse = material.diffuse,
                                .opacity = material.opacity,
                                .specular = material.specular,
                                .reflectance = material.reflectance,
                                .emissive = material.emissive,
                                .metallic = material.metallic,
                                .roughness = material.roughness,
                                .alpha_cutoff = material.alpha_cutoff,
                                .alpha_mode = std::int32_t(material.alpha_mode),
                                .unlit = material.unlit};
    for (UINT role = 0; role < role_count; ++role) {
        const std::optional<kiln::Texture> map = material.texture(kiln::TextureRole(role));
        if (!map) continue;
        try {
            maps_[role] = upload_map(device, *map, folder);
            samplers_[role] = make_sampler(device, *map);
            constants.uses[role] = {
                map->offset, map->scale, map->rotation, map->strength, std::int32_t(map->channel), 1};
        } catch (const std::runtime_error& error) {
            std::fprintf(stderr, "%.*s is left out: %s\n", int(map->path.size()), map->path.data(), error.what());
        }
    }
    constants.normal_strength = constants.uses[UINT(kiln::TextureRole::normal)].strength;
    constants.occlusion_strength = constants.uses[UINT(kiln::TextureRole::occlusion)].strength;
    const D3D11_BUFFER_DESC buffer{sizeof constants, D3D11_USAGE_IMMUTABLE, D3D11_BIND_CONSTANT_BUFFER};
    const D3D11_SUBRESOURCE_DATA data{&constants};
    check(device->CreateBuffer(&buffer, &data, &constants_), "making a material's constants");

    const bool blended = material.alpha_mode == kiln::AlphaMode::blend;
    D3D11_BLEND_DESC blending{};
    blending.RenderTarget[0] = {
        blended,         D3D11_BLEND_SRC_ALPHA,     D3D11_BLEND_INV_SRC_ALPHA, D3D11_BLEND_OP_ADD,
        D3D11_BLEND_ONE, D3D11_BLEND_INV_SRC_ALPHA, D3D11_BLEND_OP_ADD,        D3D11_COLOR_WRITE_ENABLE_ALL};
    check(device->CreateBlendState(&blending, &blending_), "making a blend state");
    // Depth is reversed, so nearer is greater.
    const D3D11_DEPTH_STENCIL_DESC depth{TRUE, blended ? D3D11_DEPTH_WRITE_MASK_ZERO : D3D11_DEPTH_WRITE_MASK_ALL,
                                         D3D11_COMPARISON_GREATER};
    check(device->CreateDepthStencilState(&depth, &depth_test_), "making the depth test");
}

void GpuMaterial::bind(ID3D11DeviceContext* context) const {
    context->PSSetConstantBuffers(1, 1, constants_.GetAddressOf());
    for (UINT role = 0; role < role_count; ++role) {
        context->PSSetShaderResources(role, 1, maps_[role].GetAddressOf());
        context->PSSetSamplers(role, 1, samplers_[role].GetAddressOf());
    }
    context->OMSetBlendState(blending_.Get(), nullptr, UINT_MAX);
    context->OMSetDepthStencilState(depth_test_.Get(), 0);
}
