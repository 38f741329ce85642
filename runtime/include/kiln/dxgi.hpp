// Meshes and textures in Direct3D's terms, for versions 11 and 12 alike. No other header includes this one.
#pragma once

#include <dxgiformat.h>

#include "kiln/mesh.hpp"
#include "kiln/texture.hpp"

namespace kiln {

constexpr DXGI_FORMAT dxgi_format(VertexFormat format) {
    switch (format) {
        case VertexFormat::float2:
            return DXGI_FORMAT_R32G32_FLOAT;
        case VertexFormat::float3:
            return DXGI_FORMAT_R32G32B32_FLOAT;
        case VertexFormat::float4:
            return DXGI_FORMAT_R32G32B32A32_FLOAT;
        case VertexFormat::uint8x4:
            return DXGI_FORMAT_R8G8B8A8_UINT;
        case VertexFormat::uint16x4:
            return DXGI_FORMAT_R16G16B16A16_UINT;
        case VertexFormat::unorm16x4:
            return DXGI_FORMAT_R16G16B16A16_UNORM;
        case VertexFormat::unorm16x2:
            return DXGI_FORMAT_R16G16_UNORM;
        case VertexFormat::unorm8x4:
            return DXGI_FORMAT_R8G8B8A8_UNORM;
        case VertexFormat::snorm8x4:
            return DXGI_FORMAT_R8G8B8A8_SNORM;
        case VertexFormat::snorm16x4:
            return DXGI_FORMAT_R16G16B16A16_SNORM;
        case VertexFormat::half2:
            return DXGI_FORMAT_R16G16_FLOAT;
        case VertexFormat::half4:
            return DXGI_FORMAT_R16G16B16A16_FLOAT;
        case VertexFormat::uint32x4:
            return DXGI_FORMAT_R32G32B32A32_UINT;
    }
    return DXGI_FORMAT_UNKNOWN;
}

/// Returns DXGI_FORMAT_UNKNOWN for a format that Direct3D lacks, such as ASTC.
constexpr DXGI_FORMAT dxgi_format(const GpuFormat& format) {
    return static_cast<DXGI_FORMAT>(format.dxgi);
}

constexpr DXGI_FORMAT dxgi_index_format(const Mesh& mesh) {
    return mesh.index_size == 2 ? DXGI_FORMAT_R16_UINT : DXGI_FORMAT_R32_UINT;
}

/// Returns the usual HLSL name of a semantic. The attribute's `set` is the semantic's index.
constexpr const char* hlsl_semantic(Semantic semantic) {
    switch (semantic) {
        case Semantic::position:
            return "POSITION";
        case Semantic::normal:
            return "NORMAL";
        case Semantic::tangent:
            return "TANGENT";
        case Semantic::uv:
            return "TEXCOORD";
        case Semantic::color:
            return "COLOR";
        case Semantic::joints:
            return "BLENDINDICES";
        case Semantic::weights:
            return "BLENDWEIGHT";
        case Semantic::bitangent:
            return "BINORMAL";
    }
    return "UNKNOWN";
}

/// Describes an attribute as per-vertex data. `Element` is D3D11_INPUT_ELEMENT_DESC or D3D12_INPUT_ELEMENT_DESC.
template <class Element>
constexpr Element input_element(const VertexAttribute& attribute, unsigned slot = 0) {
    return {
        hlsl_semantic(attribute.semantic), attribute.set, dxgi_format(attribute.format), slot, attribute.offset, {}, 0};
}

}  // namespace kiln
