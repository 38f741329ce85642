#include "encode_vertices.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "base/parallel.hpp"
#include "scene/vertex_values.hpp"
#include "shared/vertex.hpp"

namespace kiln::offline {
namespace {

/// Any that is perpendicular to the normal will do for a mesh without UVs.
glm::vec4 tangent_at(const CookedMesh& mesh, std::size_t vertex) {
    if (!mesh.tangents.empty()) return mesh.tangents.values[vertex];
    const glm::vec3& normal = mesh.normals.values[vertex];
    const glm::vec3 other = std::abs(normal.x) < 0.7F ? glm::vec3(1, 0, 0) : glm::vec3(0, 1, 0);
    return {glm::normalize(other - normal * glm::dot(normal, other)), 1};
}

glm::vec4 joints_of(std::span<const Influence> influences, std::uint32_t set) {
    glm::vec4 joints(0);
    for (std::size_t i = std::size_t{4} * set; i < influences.size() && i / 4 == set; ++i)
        joints[static_cast<int>(i % 4)] = static_cast<float>(influences[i].joint);
    return joints;
}

/// With `coarse`, in 255ths that still add up to one: those that rounding down costs most are rounded up.
glm::vec4 weights_of(std::span<const Influence> influences, std::uint32_t set, bool coarse) {
    constexpr std::uint32_t ratio = weight_steps / UINT8_MAX;
    std::array<std::uint32_t, std::size_t{4} * max_influence_sets> steps{};
    for (std::size_t i = 0; i < influences.size(); ++i)
        steps.at(i) = static_cast<std::uint32_t>(std::rint(influences[i].weight * weight_steps));
    if (coarse) {
        decltype(steps) rests{};
        std::uint32_t missing = 0;
        for (std::size_t i = 0; i < influences.size(); ++i) {
            rests[i] = steps[i] % ratio;
            steps[i] -= rests[i];
            missing += rests[i];
        }
        for (; missing >= ratio; missing -= ratio) {
            const auto most = static_cast<std::size_t>(
                std::max_element(rests.data(), rests.data() + influences.size()) - rests.data());
            rests[most] = 0;
            steps[most] += ratio;
        }
    }
    const std::uint32_t* four = &steps.at(std::size_t{4} * set);
    return glm::vec4(four[0], four[1], four[2], four[3]) / float{weight_steps};
}

/// Calls value_of(vertex) for each, and returns the greatest difference(vertex, its value, the stored value).
template <class ValueOf, class Difference>
float store_all(const VertexAttribute& attribute, Buffer<char>& bytes, const ValueOf& value_of,
                const Difference& difference) {
    const std::size_t size = format::size_of(attribute.format), count = bytes.size() / size;
    std::vector<float> errors(block_count(count, default_grain) + 1, 0);
    parallel_blocks(count, default_grain, [&](std::size_t begin, std::size_t end) {
        float most = 0;
        std::array<glm::vec4, 256> given, stored;
        for (std::size_t first = begin; first < end; first += given.size()) {
            const std::size_t length = std::min(given.size(), end - first);
            for (std::size_t i = 0; i < length; ++i) given[i] = value_of(first + i);
            store(attribute, {given.data(), length}, &bytes[first * size], stored.data());
            for (std::size_t i = 0; i < length; ++i) most = std::max(most, difference(first + i, given[i], stored[i]));
        }
        errors[begin / default_grain] = most;
    });
    return *std::ranges::max_element(errors);
}

constexpr auto no_difference = [](std::size_t, const glm::vec4&, const glm::vec4&) { return 0.0F; };

constexpr auto component_difference = [](std::size_t /*vertex*/, const glm::vec4& given, const glm::vec4& stored) {
    const glm::vec4 d = glm::abs(given - stored);
    return std::max(std::max(d.x, d.y), std::max(d.z, d.w));
};

/// The angle's tangent, which for one so small is the angle, and needs no function that differs between platforms.
constexpr auto angle_difference = [](std::size_t /*vertex*/, const glm::vec4& given, const glm::vec4& stored) {
    const glm::vec3 a(given), b(stored);
    const float cosine = glm::dot(a, b);
    return cosine > 0 ? glm::length(glm::cross(a, b)) / cosine : 0;
};

/// Returns the error.
float encode(const CookedMesh& mesh, const Influence& rigid, const VertexAttribute& attribute, Buffer<char>& bytes) {
    const std::uint32_t set = attribute.set;
    const auto all = [&](const auto& value_of, const auto& difference) {
        return store_all(attribute, bytes, value_of, difference);
    };
    const auto influences = [&](std::size_t i) {
        return mesh.weights.empty() ? std::span(&rigid, 1) : mesh.weights[i];
    };
    switch (attribute.semantic) {
        case Semantic::position:  // They are rounded already.
            all([&](std::size_t i) { return glm::vec4(mesh.positions[i], 1); }, no_difference);
            return attribute.error;
        case Semantic::normal:
            return all([&](std::size_t i) { return glm::vec4(mesh.normals.values[i], 0); }, angle_difference);
        case Semantic::tangent:
            return all([&](std::size_t i) { return tangent_at(mesh, i); }, angle_difference);
        case Semantic::bitangent:
            return all(
                [&](std::size_t i) {
                    const glm::vec4 tangent = tangent_at(mesh, i);
                    return glm::vec4(tangent.w * glm::cross(mesh.normals.values[i], glm::vec3(tangent)), 0);
                },
                angle_difference);
        case Semantic::uv:
            return all(
                [&](std::size_t i) {
                    return glm::vec4(set < mesh.uv_sets.size() ? mesh.uv_sets[set].values[i] : glm::vec2(0), 0, 1);
                },
                component_difference);
        case Semantic::color:
            return all(
                [&](std::size_t i) {
                    const glm::vec4 color =
                        set < mesh.color_sets.size() ? mesh.color_sets[set].values[i] : glm::vec4(1);
                    return attribute.format == VertexFormat::float3 ? glm::vec4(glm::vec3(color), 1) : color;
                },
                component_difference);
        case Semantic::joints:
            return all([&](std::size_t i) { return joints_of(influences(i), set); }, no_difference);
        case Semantic::weights:
            return all(
                [&](std::size_t i) {
                    return weights_of(influences(i), set, attribute.format == VertexFormat::unorm8x4);
                },
                [&](std::size_t i, const glm::vec4&, const glm::vec4& stored) {
                    return component_difference(i, weights_of(influences(i), set, false), stored);
                });
    }
    return 0;
}

}  // namespace

VertexLayout encode_vertices(const CookedMesh& mesh, std::uint32_t rigid_joint) {
    VertexLayout layout{.stride = mesh.stride};
    for (VertexAttribute attribute : mesh.layout) {
        const std::uint32_t set = attribute.set;
        if (attribute.semantic == Semantic::uv && set < mesh.uv_sets.size()) attribute.name = mesh.uv_sets[set].name;
        if (attribute.semantic == Semantic::color && set < mesh.color_sets.size())
            attribute.name = mesh.color_sets[set].name;
        Buffer<char>& bytes = layout.packed.emplace_back(mesh.positions.size() * format::size_of(attribute.format));
        attribute.error = encode(mesh, {rigid_joint, 1}, attribute, bytes);
        layout.elements.push_back({attribute, bytes.data()});
    }
    return layout;
}

}  // namespace kiln::offline
