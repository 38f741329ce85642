#include "vertex_layout.hpp"

#include <fmt/core.h>

#include <cstring>

#include "base/diagnostics.hpp"
#include "base/parallel.hpp"
#include "format/model.hpp"

namespace kiln::offline {
namespace {

template <std::size_t Size>
void scatter(const void* values, std::size_t begin, std::size_t end, char* out, std::size_t stride) {
    const auto* from = static_cast<const char*>(values);
    for (std::size_t i = begin; i < end; ++i) std::memcpy(out + i * stride, from + i * Size, Size);
}

template <class Index>
void narrow(const Buffer<std::uint32_t>& corners, char* out) {
    parallel_blocks(corners.size(), 8 * default_grain, [&](std::size_t begin, std::size_t end) {
        std::transform(corners.begin() + begin, corners.begin() + end, reinterpret_cast<Index*>(out) + begin,
                       [](std::uint32_t index) { return static_cast<Index>(index); });
    });
}

}  // namespace

VertexLayout layout_of(const Mesh& mesh) {
    VertexLayout layout;
    const auto add = [&](Semantic semantic, std::size_t set, VertexFormat format, std::string_view name,
                         const void* values) {
        if (set > UINT8_MAX)
            throw Failure({Code::too_large, fmt::format("mesh \"{}\" has over 256 UV or colour sets", mesh.name)});
        layout.elements.push_back({{semantic, static_cast<std::uint32_t>(set), format, layout.stride, name}, values});
        layout.stride += format::size_of(format);
    };
    add(Semantic::position, 0, VertexFormat::float3, "", mesh.positions.data());
    add(Semantic::normal, 0, VertexFormat::float3, "", mesh.normals.values.data());
    if (!mesh.tangents.empty()) add(Semantic::tangent, 0, VertexFormat::float4, "", mesh.tangents.values.data());
    for (std::size_t i = 0; i < mesh.uv_sets.size(); ++i) {
        add(Semantic::uv, i, VertexFormat::float2, mesh.uv_sets[i].name, mesh.uv_sets[i].values.data());
    }
    for (std::size_t i = 0; i < mesh.color_sets.size(); ++i) {
        add(Semantic::color, i, VertexFormat::float4, mesh.color_sets[i].name, mesh.color_sets[i].values.data());
    }
    return layout;
}

void interleave(const VertexLayout& layout, std::size_t vertex_count, char* out) {
    constexpr std::size_t tile = 256;  // Stays in the first-level cache until all of its elements are in.
    parallel_blocks(vertex_count, default_grain, [&](std::size_t first, std::size_t last) {
        for (std::size_t begin = first; begin < last; begin += tile) {
            for (const auto& [attribute, values] : layout.elements) {
                const std::uint32_t size = format::size_of(attribute.format);
                const auto copy = size == 8 ? scatter<8> : size == 12 ? scatter<12> : scatter<16>;
                copy(values, begin, std::min(last, begin + tile), out + attribute.offset, layout.stride);
            }
        }
    });
}

std::uint32_t index_size_of(const Mesh& mesh) {
    return mesh.positions.size() <= UINT16_MAX ? 2 : 4;
}

void write_indices(const Mesh& mesh, char* out) {
    (index_size_of(mesh) == 2 ? narrow<std::uint16_t> : narrow<std::uint32_t>)(mesh.corners, out);
}

}  // namespace kiln::offline
