#include "shipping/looks.hpp"

#include "mesh/first_equal.hpp"
#include "mesh/gather.hpp"
#include "mesh/vectors.hpp"

namespace kiln::offline {
namespace {

constexpr float alike_cosine = 0.996F;  // 5 degrees.

bool looks_like(const CookedMesh& mesh, const Look& a, const Look& b) {
    const auto& normals = mesh.normals.values;
    const auto& tangents = mesh.tangents.values;
    if (glm::dot(normals[a.shading], normals[b.shading]) < alike_cosine || !same_paint(mesh, a.paint, b.paint))
        return false;
    return tangents.empty() || (tangents[a.paint].w == tangents[b.paint].w &&
                                glm::dot(glm::vec3(tangents[a.paint]), glm::vec3(tangents[b.paint])) >= alike_cosine);
}

void append_deformers(CookedMesh& mesh, std::uint32_t first, std::span<const std::uint32_t> points,
                      std::span<const std::uint32_t> shadings) {
    if (Weights& weights = mesh.weights; !weights.empty()) {
        for (const std::uint32_t point : points) {
            for (std::uint32_t i = weights.starts[point]; i < weights.starts[point + 1]; ++i)
                weights.influences.push_back(weights.influences[i]);
            weights.starts.push_back(static_cast<std::uint32_t>(weights.influences.size()));
        }
    }
    if (mesh.targets.empty()) return;
    const Groups moved = group_by(points, first), turned = group_by(shadings, first);
    parallel_tasks(mesh.targets.size(), [&](std::size_t target) {
        Buffer<VertexDelta>& deltas = mesh.targets[target].deltas;
        std::vector<VertexDelta> parts;
        for (const VertexDelta& delta : deltas) {
            for (const std::uint32_t i : moved[delta.index]) parts.push_back({first + i, delta.position});
            for (const std::uint32_t i : turned[delta.index]) parts.push_back({first + i, glm::vec3(0), delta.normal});
        }
        std::ranges::sort(parts, {}, &VertexDelta::index);
        for (const VertexDelta& part : parts) {
            if (deltas.back().index != part.index) deltas.push_back({part.index});
            deltas.back().position += part.position;
            deltas.back().normal += part.normal;
        }
    });
}

void append_looks(CookedMesh& mesh, std::span<const PlacedLook> added) {
    const auto first = static_cast<std::uint32_t>(mesh.positions.size());
    Buffer<std::uint32_t> points, shadings, paints;
    for (const auto& [point, look] : added) {
        points.push_back(point);
        shadings.push_back(look.shading);
        paints.push_back(look.paint);
    }
    append_copies(mesh.positions, points);
    append_copies(mesh.normals.values, shadings);
    for (auto& uvs : mesh.uv_sets) append_copies(uvs.values, paints);
    for (auto& colors : mesh.color_sets) append_copies(colors.values, paints);
    append_deformers(mesh, first, points, shadings);
    if (mesh.tangents.empty()) return;
    for (const auto& [point, look] : added) {
        const glm::vec4 tangent = mesh.tangents.values[look.paint];
        const glm::vec3 &normal = mesh.normals.values[look.shading], along(tangent);
        const glm::vec3 upright = unit_or_zero(along - normal * glm::dot(normal, along));
        mesh.tangents.values.push_back(upright == glm::vec3(0) ? glm::vec4(mesh.tangents.values[look.shading])
                                                               : glm::vec4(upright, tangent.w));
    }
}

}  // namespace

Buffer<std::uint32_t> vertices_for(CookedMesh& mesh, std::span<const std::uint32_t> points,
                                   std::span<const PlacedLook> wanted) {
    if (wanted.empty()) return {};
    constexpr std::size_t most_compared = 32;
    const auto hash = [&](std::size_t i) {
        return hash_in(hash_in(hash_in(0, wanted[i].point), wanted[i].look.shading), wanted[i].look.paint);
    };
    Buffer<std::uint32_t> vertices =
        first_equal(wanted.size(), hash, [&](std::uint32_t a, std::uint32_t b) { return wanted[a] == wanted[b]; });
    const Groups at_point = group_by(points, points.size());
    Buffer<PlacedLook> added;
    Buffer<std::uint32_t> last_added(points.size(), none), added_before;  // A list for each point.
    const auto vertex_for = [&](const PlacedLook& placed) {
        const std::span<const std::uint32_t> known = at_point[placed.point];
        for (const std::uint32_t vertex : known.first(std::min(known.size(), most_compared))) {
            if (looks_like(mesh, placed.look, {vertex, vertex})) return vertex;
        }
        const auto first = static_cast<std::uint32_t>(points.size());
        std::uint32_t& last = last_added[placed.point];
        for (std::uint32_t i = last, steps = 0; i != none && steps < most_compared; i = added_before[i], ++steps) {
            if (looks_like(mesh, placed.look, added[i].look)) return first + i;
        }
        added_before.push_back(std::exchange(last, static_cast<std::uint32_t>(added.size())));
        added.push_back(placed);
        return first + last;
    };
    for (std::size_t i = 0; i < wanted.size(); ++i)
        vertices[i] = vertices[i] == i ? vertex_for(wanted[i]) : vertices[vertices[i]];
    append_looks(mesh, added);
    return vertices;
}

}  // namespace kiln::offline
