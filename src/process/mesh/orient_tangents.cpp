// A normal map's conventions go into the tangents, so that one formula suits every map and its image stays as it is.
#include <fmt/core.h>

#include <cmath>
#include <glm/mat2x2.hpp>
#include <map>
#include <numeric>
#include <optional>

#include "mesh/corner_tangents.hpp"
#include "mesh/vectors.hpp"
#include "mesh/vertices.hpp"
#include "process/passes.hpp"
#include "skin/deformers.hpp"

namespace kiln::offline {
namespace {

/// Bounds the memory that a small file can claim with many instances of one mesh.
constexpr std::size_t max_mesh_versions = 64;

/// How to get a normal map's tangents from those that a mesh has.
struct Orientation {
    /// If not none, the tangents are computed anew from this set, scaled and then rotated.
    std::uint32_t uv_set = none;
    float scale_u = 1, scale_v = 1, rotation = 0;
    /// Multiply the direction and w.
    float tangent_sign = 1, side_sign = 1;

    auto operator<=>(const Orientation&) const = default;  // NOLINT(modernize-use-nullptr)

    glm::vec4 signs() const { return {glm::vec3(tangent_sign), side_sign}; }
};

/// For each section of a mesh. A section without a normal map takes any tangents.
using Orientations = std::vector<std::optional<Orientation>>;

std::optional<Orientation> orientation_for(const SceneMaterial& material, const CookedMesh& mesh,
                                           const SceneBase& scene) {
    const auto map = std::ranges::find_if(material.textures, [&](const SceneTexture& texture) {
        return texture.role == TextureRole::normal && !scene.images[texture.image].path.empty();
    });
    if (map == material.textures.end()) return std::nullopt;
    const float green_along_v = (map->green != Green::down) == (scene.space == Space::opengl) ? 1 : -1;
    if (mesh.tangent_uv_set == none) return Orientation{.side_sign = green_along_v};

    const std::uint32_t set = map->uv_set < mesh.uv_sets.size() ? map->uv_set : 0;
    if (set != mesh.tangent_uv_set || map->rotation != 0)
        return Orientation{set, map->scale.x, map->scale.y, map->rotation, 1, green_along_v};
    const float u = map->scale.x < 0 ? -1 : 1, v = map->scale.y < 0 ? -1 : 1;
    return Orientation{.tangent_sign = u, .side_sign = u * v * green_along_v};
}

/// Adds `wanted` to `into`, unless they disagree.
bool combine(Orientations& into, const Orientations& wanted) {
    for (std::size_t i = 0; i < into.size(); ++i) {
        if (into[i] && wanted[i] && into[i] != wanted[i]) return false;
    }
    for (std::size_t i = 0; i < into.size(); ++i) {
        if (wanted[i]) into[i] = wanted[i];
    }
    return true;
}

/// Returns a copy of the mesh, with a further copy of each of the `repeated` vertices at its end.
CookedMesh with_vertices_repeated(const CookedMesh& mesh, std::span<const std::uint32_t> repeated) {
    const auto count = static_cast<std::uint32_t>(mesh.positions.size());
    Buffer<std::uint32_t> sources(count);
    std::iota(sources.begin(), sources.end(), 0);
    sources.append(repeated);

    CookedMesh copy{select_vertices(mesh, sources), mesh.name, Buffer<std::uint32_t>::copy_of(mesh.corners)};
    copy.sections = mesh.sections;
    copy.weights = select_weights(mesh.weights, sources);
    for (const VertexTarget& target : mesh.targets) {
        copy.targets.push_back({target.morph, target.full_weight, Buffer<VertexDelta>::copy_of(target.deltas)});
        for (std::uint32_t i = 0; i < repeated.size(); ++i) {
            const auto delta = std::ranges::lower_bound(target.deltas, repeated[i], {}, &VertexDelta::index);
            if (delta != target.deltas.end() && delta->index == repeated[i])
                copy.targets.back().deltas.push_back({count + i, delta->position, delta->normal});
        }
    }
    copy.meshlets = mesh.meshlets;
    for (const DetailLevel& lod : mesh.lods)
        copy.lods.push_back({Buffer<std::uint32_t>::copy_of(lod.corners), lod.sections, lod.meshlets, lod.error});
    copy.layout = mesh.layout;
    copy.stride = mesh.stride;
    copy.properties = mesh.properties;
    return copy;
}

std::span<std::uint32_t> corners_in(Buffer<std::uint32_t>& corners, const MeshSection& section) {
    return std::span(corners).subspan(section.first_corner, section.corner_count);
}

/// Orients one group of sections after another. The first group to use a vertex sets its tangent, and a later group
/// that needs another tangent gets a copy of the vertex.
class MeshOrienter {
public:
    explicit MeshOrienter(CookedMesh& mesh)
        : mesh_(mesh),
          original_(Buffer<glm::vec4>::copy_of(mesh.tangents.values)),
          claimed_(original_.size(), 0),
          used_(original_.size()) {}

    void orient(const Orientation& orientation, std::span<const std::size_t> sections) {
        std::vector<std::span<std::uint32_t>> ranges;
        for (const std::size_t i : sections) ranges.push_back(corners_in(mesh_.corners, mesh_.sections[i]));
        for (DetailLevel& lod : mesh_.lods) {
            for (const std::size_t i : sections) ranges.push_back(corners_in(lod.corners, lod.sections[i]));
        }
        used_.clear();
        for (const std::span<std::uint32_t> corners : ranges) used_.apply(corners);

        Buffer<glm::vec4> sums(used_.seen().size(), glm::vec4(0));
        for (std::size_t first = 0; orientation.uv_set != none && first < ranges.size(); first += sections.size()) {
            // A level of detail decides only for the vertices that no finer level has.
            Buffer<glm::vec4> own(sums.size(), glm::vec4(0));
            for (std::size_t i = 0; i < sections.size(); ++i) add_shares(orientation, ranges[first + i], own);
            for (std::size_t i = 0; i < sums.size(); ++i) {
                if (sums[i] == glm::vec4(0)) sums[i] = own[i];
            }
        }
        Buffer<std::uint32_t> vertices;
        for (const std::uint32_t vertex : used_.seen()) {
            const glm::vec4& sum = sums[vertices.size()];
            const glm::vec3 direction = unit_or_zero(glm::vec3(sum));
            const glm::vec4 tangent =
                direction == glm::vec3(0) ? original_[vertex] : glm::vec4(direction, sum.w < 0 ? -1 : 1);
            vertices.push_back(vertex_with(vertex, tangent * orientation.signs() + 0.0F));
        }
        for (const std::span<std::uint32_t> corners : ranges) {
            for (std::uint32_t& corner : corners) corner = vertices[corner];
        }
    }

    void finish() {
        if (repeated_.empty()) return;
        mesh_ = with_vertices_repeated(mesh_, repeated_);
        std::ranges::copy(added_tangents_, mesh_.tangents.values.begin() + original_.size());
    }

private:
    /// `corners` and `sums` go by the numbers in `used_`.
    void add_shares(const Orientation& orientation, std::span<const std::uint32_t> corners,
                    Buffer<glm::vec4>& sums) const {
        const auto cosine = static_cast<float>(std::cos(double{orientation.rotation}));
        const auto sine = static_cast<float>(std::sin(double{orientation.rotation}));
        const glm::mat2 transform(glm::vec2(cosine, sine) * orientation.scale_u,
                                  glm::vec2(-sine, cosine) * orientation.scale_v);
        TriangleTile tile{};
        CornerTangents tangents;
        while (!corners.empty()) {
            const std::size_t count = std::min(TriangleTile::capacity, corners.size() / 3);
            for (std::size_t i = 0; i < 3 * count; ++i) {
                const std::uint32_t vertex = used_.seen()[corners[i]];
                tile.corners[i % 3].set(i / 3, mesh_.positions[vertex], mesh_.normals.values[vertex],
                                        transform * mesh_.uv_sets[orientation.uv_set].values[vertex]);
            }
            corner_tangents(tile, count, tangents);
            for (std::size_t i = 0; i < 3 * count; ++i) sums[corners[i]] += tangents.shares[i % 3][i / 3];
            corners = corners.subspan(3 * count);
        }
    }

    std::uint32_t vertex_with(std::uint32_t vertex, const glm::vec4& tangent) {
        if (std::exchange(claimed_[vertex], 1) == 0) mesh_.tangents.values[vertex] = tangent;
        if (mesh_.tangents.values[vertex] == tangent) return vertex;
        repeated_.push_back(vertex);
        added_tangents_.push_back(tangent);
        return static_cast<std::uint32_t>(original_.size() + repeated_.size() - 1);
    }

    CookedMesh& mesh_;
    Buffer<glm::vec4> original_;
    Buffer<char> claimed_;
    Renumbering used_;
    Buffer<std::uint32_t> repeated_;
    Buffer<glm::vec4> added_tangents_;
};

void orient(CookedMesh& mesh, const Orientations& orientations) {
    std::map<Orientation, std::vector<std::size_t>> groups;
    for (std::size_t i = 0; i < orientations.size(); ++i) {
        if (orientations[i]) groups[*orientations[i]].push_back(i);
    }
    if (groups.empty()) return;
    if (const auto& [only, sections] = *groups.begin(); sections.size() == orientations.size() && only.uv_set == none) {
        Buffer<glm::vec4>& tangents = mesh.tangents.values;
        const glm::vec4 signs = only.signs();
        parallel_for(tangents.size(), [&](std::size_t i) { tangents[i] = tangents[i] * signs + 0.0F; });
        return;
    }
    MeshOrienter orienter(mesh);
    for (const auto& [orientation, sections] : groups) orienter.orient(orientation, sections);
    orienter.finish();
}

}  // namespace

void orient_tangents(CookedScene& scene, Warnings& warnings) {
    std::vector<Orientations> by_mesh(scene.meshes.size());
    std::vector<std::vector<std::uint32_t>> versions(scene.meshes.size());
    for (CookedInstance& instance : scene.instances) {
        const CookedMesh& mesh = scene.meshes[instance.mesh];
        if (mesh.tangents.empty()) continue;
        Orientations wanted;
        for (const std::uint32_t material : instance.materials)
            wanted.push_back(orientation_for(scene.materials[material], mesh, scene));

        std::vector<std::uint32_t>& known = versions[instance.mesh];
        if (known.empty()) {
            known.push_back(instance.mesh);
            by_mesh[instance.mesh] = std::move(wanted);
        } else if (const auto version =
                       std::ranges::find_if(known, [&](std::uint32_t i) { return combine(by_mesh[i], wanted); });
                   version != known.end()) {
            instance.mesh = *version;
        } else if (known.size() < max_mesh_versions) {
            instance.mesh = known.emplace_back(static_cast<std::uint32_t>(scene.meshes.size()));
            by_mesh.push_back(std::move(wanted));
            scene.meshes.push_back(with_vertices_repeated(mesh, {}));
        } else {
            warnings.add({Code::skipped,
                          fmt::format("mesh \"{}\" has normal maps in more than {} orientations, and some will be lit "
                                      "as if they had the first",
                                      mesh.name, max_mesh_versions),
                          "give its materials' normal maps fewer different rotations"});
        }
    }
    for_each_mesh(scene, [&](CookedMesh& mesh, std::size_t i) { orient(mesh, by_mesh[i]); });
}

}  // namespace kiln::offline
