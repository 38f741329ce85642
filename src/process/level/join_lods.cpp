#include "level/join_lods.hpp"

#include <glm/matrix.hpp>
#include <map>
#include <numeric>

#include "mesh/vectors.hpp"

namespace kiln::offline {
namespace {

/// Takes a part's vertices into the joined mesh's space, and leaves them bit for bit where that is their own.
struct PartTransform {
    explicit PartTransform(const glm::mat4& matrix)
        : is_identity(matrix == glm::mat4(1)), points(matrix), vectors(points), mirrors(glm::determinant(vectors) < 0) {
        // The cofactors, which a flattening matrix has too.
        normals = glm::dmat3(glm::cross(vectors[1], vectors[2]), glm::cross(vectors[2], vectors[0]),
                             glm::cross(vectors[0], vectors[1])) *
                  (mirrors ? -1.0 : 1.0);
    }

    glm::vec3 point(const glm::vec3& p) const { return is_identity ? p : glm::vec3(points * glm::dvec4(p, 1)); }
    glm::vec3 normal(const glm::vec3& n) const { return turned(normals, n); }
    glm::vec4 tangent(const glm::vec4& t) const { return {turned(vectors, glm::vec3(t)), mirrors ? -t.w : t.w}; }

    glm::vec3 turned(const glm::dmat3& matrix, const glm::vec3& direction) const {
        const glm::vec3 unit = is_identity ? direction : unit_or_zero(matrix * glm::dvec3(direction));
        return unit == glm::vec3(0) ? direction : unit;
    }

    bool is_identity;
    glm::dmat4 points;
    glm::dmat3 vectors, normals{1};
    bool mirrors;
};

template <class T>
void append_sets(std::vector<VertexStream<T>>& sets, const std::vector<VertexStream<T>>& own, std::size_t first,
                 std::size_t count, const T& filler) {
    for (std::size_t i = sets.size(); i < own.size(); ++i) sets.push_back({own[i].name, Buffer<T>(first, filler)});
    for (std::size_t i = 0; i < sets.size(); ++i) {
        if (i < own.size()) sets[i].values.append(own[i].values);
        while (sets[i].values.size() < first + count) sets[i].values.push_back(filler);
    }
}

void append_part_vertices(CookedMesh& joined, const CookedMesh& mesh, const PartTransform& transform,
                          bool with_tangents) {
    const std::size_t first = joined.positions.size(), count = mesh.positions.size();
    append_sets(joined.uv_sets, mesh.uv_sets, first, count, glm::vec2(0));
    append_sets(joined.color_sets, mesh.color_sets, first, count, glm::vec4(1));
    for (std::size_t i = 0; i < count; ++i) {
        const glm::vec3 normal = transform.normal(mesh.normals.values[i]);
        joined.positions.push_back(transform.point(mesh.positions[i]));
        joined.normals.values.push_back(normal);
        if (!with_tangents) continue;
        const glm::vec3 across = std::abs(normal.x) < 0.5F ? glm::vec3(1, 0, 0) : glm::vec3(0, 1, 0);
        joined.tangents.values.push_back(mesh.tangents.empty() ? glm::vec4(unit_or_zero(glm::cross(normal, across)), 1)
                                                               : transform.tangent(mesh.tangents.values[i]));
    }
}

void append_part_weights(Weights& joined, const OrderedMesh& mesh, const LodPart& part) {
    if (part.joints.empty()) return;
    if (joined.empty()) joined.starts.push_back(0);
    for (std::size_t i = 0; i < mesh.mesh.positions.size(); ++i) {
        if (mesh.skin_weights.empty()) {
            joined.influences.push_back({part.joints[0], 1});
        } else {
            for (const auto& [joint, weight] : mesh.skin_weights[i])
                joined.influences.push_back({part.joints[joint], weight});
        }
        joined.starts.push_back(static_cast<std::uint32_t>(joined.influences.size()));
    }
}

using TargetDeltas = std::map<std::pair<std::uint32_t, float>, Buffer<VertexDelta>>;

void append_part_targets(TargetDeltas& targets, const CookedMesh& mesh, const LodPart& part,
                         const PartTransform& transform, std::uint32_t first) {
    for (std::size_t i = 0; i < mesh.targets.size(); ++i) {
        Buffer<VertexDelta>& deltas = targets[{part.morphs[i], mesh.targets[i].full_weight}];
        for (VertexDelta delta : mesh.targets[i].deltas) {
            if (!transform.is_identity) {
                const glm::vec3& normal = mesh.normals.values[delta.index];
                delta.position = transform.vectors * glm::dvec3(delta.position);
                delta.normal = transform.normal(normal + delta.normal) - transform.normal(normal);
            }
            delta.index += first;
            deltas.push_back(delta);
        }
    }
}

/// `by_section` holds the level's corners.
DetailLevel level_from(std::span<const Buffer<std::uint32_t>> by_section, const Buffer<glm::vec3>& positions) {
    DetailLevel level;
    for (const Buffer<std::uint32_t>& corners : by_section) {
        MeshSection section{static_cast<std::uint32_t>(level.corners.size()),
                            static_cast<std::uint32_t>(corners.size())};
        for (const std::uint32_t vertex : corners) section.bounds.add(positions[vertex]);
        level.sections.push_back(section);
        level.corners.append(corners);
    }
    return level;
}

void append_part_corners(std::span<Buffer<std::uint32_t>> by_section, const CookedMesh& mesh, const LodPart& part,
                         bool mirrors, std::uint32_t first) {
    for (std::size_t i = 0; i < mesh.sections.size(); ++i) {
        for (std::size_t at = 0; at < mesh.sections[i].corner_count; at += 3) {
            const std::uint32_t* v = &mesh.corners[mesh.sections[i].first_corner + at];
            by_section[part.sections[i]].append(
                {{first + v[0], first + v[mirrors ? 2 : 1], first + v[mirrors ? 1 : 2]}});
        }
    }
}

}  // namespace

OrderedMesh join_lods(std::span<const OrderedMesh> meshes, std::span<const LodPart> parts, std::size_t level_count) {
    OrderedMesh result;
    CookedMesh& joined = result.mesh;
    joined.name = meshes[parts[0].mesh].mesh.name;
    joined.normals.name = meshes[parts[0].mesh].mesh.normals.name;
    bool with_tangents = false;
    for (const LodPart& part : parts) {
        const CookedMesh& mesh = meshes[part.mesh].mesh;
        result.slots.resize(std::max<std::size_t>(result.slots.size(), std::ranges::max(part.sections) + 1));
        if (mesh.tangents.empty() || std::exchange(with_tangents, true)) continue;
        joined.tangents.name = mesh.tangents.name;
        joined.tangent_uv_set = mesh.tangent_uv_set;
    }
    std::iota(result.slots.begin(), result.slots.end(), 0);

    TargetDeltas targets;
    std::size_t next = 0;
    for (std::size_t level = 0; level < level_count; ++level) {
        std::vector<Buffer<std::uint32_t>> by_section(result.slots.size());
        for (; next < parts.size() && parts[next].level == level; ++next) {
            const LodPart& part = parts[next];
            const CookedMesh& mesh = meshes[part.mesh].mesh;
            const PartTransform transform(part.matrix);
            const auto first = static_cast<std::uint32_t>(joined.positions.size());
            append_part_vertices(joined, mesh, transform, with_tangents);
            append_part_weights(result.skin_weights, meshes[part.mesh], part);
            append_part_targets(targets, mesh, part, transform, first);
            append_part_corners(by_section, mesh, part, transform.mirrors, first);
        }
        DetailLevel made = level_from(by_section, joined.positions);
        if (level > 0) {
            joined.lods.push_back(std::move(made));
        } else {
            joined.corners = std::move(made.corners);
            joined.sections = std::move(made.sections);
        }
    }
    for (auto& [key, deltas] : targets) joined.targets.push_back({key.first, key.second, std::move(deltas)});
    return result;
}

}  // namespace kiln::offline
