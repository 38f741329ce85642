#include "vertex_layout.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <cstring>

#include "base/diagnostics.hpp"
#include "base/parallel.hpp"
#include "shared/vertex.hpp"

namespace kiln::offline {
namespace {

/// Four integers a vertex, from one set of its influences. Those that it lacks are 0.
template <class Integer, class Value>
Buffer<char> pack_influences(const Weights& weights, std::size_t set, const Value& value_of) {
    Buffer<char> bytes((weights.starts.size() - 1) * 4 * sizeof(Integer));
    parallel_for(weights.starts.size() - 1, [&](std::size_t vertex) {
        std::array<Integer, 4> four{};
        for (std::size_t k = 0; k < 4 && 4 * set + k < weights[vertex].size(); ++k) {
            four[k] = static_cast<Integer>(value_of(weights[vertex][4 * set + k]));
        }
        std::memcpy(&bytes[vertex * sizeof four], four.data(), sizeof four);
    });
    return bytes;
}

}  // namespace

VertexFormat joint_format_of(const CookedScene& scene) {
    for (const CookedMesh& mesh : scene.meshes) {
        for (const Influence& influence : mesh.weights.influences) {
            if (influence.joint > UINT8_MAX) return VertexFormat::uint16x4;
        }
    }
    return VertexFormat::uint8x4;
}

VertexLayout layout_of(const CookedMesh& mesh, VertexFormat joint_format, std::size_t influence_sets) {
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
    for (std::size_t set = 0; set < influence_sets; ++set) {
        const auto joint = [](const Influence& influence) { return influence.joint; };
        const auto steps = [](const Influence& influence) { return std::rint(influence.weight * weight_steps); };
        layout.packed.push_back(joint_format == VertexFormat::uint8x4
                                    ? pack_influences<std::uint8_t>(mesh.weights, set, joint)
                                    : pack_influences<std::uint16_t>(mesh.weights, set, joint));
        add(Semantic::joints, set, joint_format, "", layout.packed.back().data());
        layout.packed.push_back(pack_influences<std::uint16_t>(mesh.weights, set, steps));
        add(Semantic::weights, set, VertexFormat::unorm16x4, "", layout.packed.back().data());
    }
    return layout;
}

std::uint32_t index_size_of(const CookedMesh& mesh) {
    return mesh.positions.size() <= UINT16_MAX ? 2 : 4;
}

std::size_t index_bytes_of(const CookedMesh& mesh) {
    std::size_t count = mesh.corners.size();
    for (const DetailLevel& level : mesh.lods) count += level.corners.size();
    return count * index_size_of(mesh);
}

}  // namespace kiln::offline
