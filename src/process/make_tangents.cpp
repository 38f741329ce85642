// Each task owns a run of vertices and reads the triangles around them, so no two threads add to one sum.
#include <tuple>

#include "process/passes.hpp"
#include "tools/corner_tangents.hpp"
#include "tools/fans.hpp"
#include "tools/first_equal.hpp"
#include "tools/gather.hpp"
#include "tools/vectors.hpp"
#include "tools/vertices.hpp"

namespace kiln::offline {
namespace {

/// What MikkTSpace sees of a mesh. Vertices that differ only in other ways are one vertex to it.
struct Surface {
    const Mesh& mesh;
    const Buffer<glm::vec2>& uvs;
    std::span<const std::uint32_t> corners;
    Groups around;
};

/// The vertices that a task has to add, and the corners that move to them.
struct Splits {
    Buffer<std::uint32_t> sources;
    Buffer<glm::vec4> tangents;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> moves;
};

/// Takes a fan's sum, whose w adds up its sides.
glm::vec4 finish(const glm::vec4& sum, const glm::vec3& normal) {
    glm::vec3 direction = unit_or_zero(glm::vec3(sum));
    if (direction == glm::vec3(0)) {  // Collapsed UVs give no direction. Any in the surface will do.
        const glm::vec3 axis = std::abs(normal.x) < 0.9F ? glm::vec3(1, 0, 0) : glm::vec3(0, 1, 0);
        direction = unit_or_zero(axis - normal * glm::dot(axis, normal));
    }
    return {direction, sum.w < 0 ? -1 : 1};
}

class Task {
public:
    Task(const Surface& surface, std::size_t begin, std::size_t end)
        : surface_(surface),
          first_(surface.around.starts[begin]),
          count_(surface.around.starts[end] - first_),
          padded_(count_ + CornerTile::capacity),
          next_(count_),
          previous_(count_),
          shares_(4 * padded_) {
        CornerTile tile{};
        for (std::size_t done = 0; done < count_; done += CornerTile::capacity) {
            const std::size_t size = std::min(CornerTile::capacity, count_ - done);
            fill(tile, done, size);
            float* out = &shares_[done];
            corner_tangents(tile, size, {out, out + padded_, out + 2 * padded_, out + 3 * padded_});
        }
    }

    void resolve(std::uint32_t vertex, Buffer<glm::vec4>& tangents, Splits& splits) {
        const std::span<const std::uint32_t> corners = surface_.around[vertex];
        if (corners.empty()) return;
        const std::size_t at = surface_.around.starts[vertex] - first_;
        const Fans::Corners ring{corners.size(), &next_[at], &previous_[at], &shares_[3 * padded_ + at]};
        const glm::vec3& normal = surface_.mesh.normals.values[vertex];
        if (Fans::plainly_one(ring) || fans_.find(ring) == 1) {
            glm::vec4 sum(0);
            for (std::size_t i = 0; i < corners.size(); ++i) sum += share(at + i);
            const glm::vec4 tangent = tangents[vertex] = finish(sum, normal);
            if (surface_.corners.data() == surface_.mesh.corners.data()) return;
            for (const std::uint32_t corner : corners) tangents[surface_.mesh.corners[corner]] = tangent;
            return;
        }
        std::vector<glm::vec4> sums(corners.size(), glm::vec4(0));
        for (std::size_t i = 0; i < corners.size(); ++i) sums[fans_.fan_of()[i]] += share(at + i);
        for (glm::vec4& sum : sums) sum = finish(sum, normal);
        split(corners, sums, tangents, splits);
    }

private:
    glm::vec4 share(std::size_t i) const {
        return {shares_[i], shares_[padded_ + i], shares_[2 * padded_ + i], shares_[3 * padded_ + i]};
    }

    void fill(CornerTile& tile, std::size_t done, std::size_t size) {
        const std::uint32_t* members = &surface_.around.members[first_ + done];
        const std::uint32_t* corners = surface_.corners.data();
        const glm::vec3* positions = surface_.mesh.positions.data();
        const glm::vec3* normals = surface_.mesh.normals.values.data();
        const glm::vec2* uvs = surface_.uvs.data();
        std::uint32_t* next = &next_[done];
        std::uint32_t* previous = &previous_[done];
        // Two loops, so that the cache misses of a mesh with scattered faces overlap.
        std::array<std::uint32_t, CornerTile::capacity> own;
        for (std::size_t i = 0; i < size; ++i) {
            const std::uint32_t step = members[i] % 3;
            const std::uint32_t* triangle = corners + (members[i] - step);
            own[i] = triangle[step];
            next[i] = triangle[(0b001001U >> 2 * step) & 3];
            previous[i] = triangle[(0b010010U >> 2 * step) & 3];
        }
        const auto store = [](auto& rows, std::size_t i, const auto& value) {
            for (glm::length_t k = 0; k < value.length(); ++k) rows[static_cast<std::size_t>(k)][i] = value[k];
        };
        for (std::size_t i = 0; i < size; ++i) {
            store(tile.normal, i, normals[own[i]]);
            store(tile.to_next, i, positions[next[i]] - positions[own[i]]);
            store(tile.to_previous, i, positions[previous[i]] - positions[own[i]]);
            store(tile.uv_to_next, i, uvs[next[i]] - uvs[own[i]]);
            store(tile.uv_to_previous, i, uvs[previous[i]] - uvs[own[i]]);
        }
    }

    /// Each vertex keeps one of the tangents that its corners have, and gets a copy for each other.
    void split(std::span<const std::uint32_t> corners, const std::vector<glm::vec4>& by_fan,
               Buffer<glm::vec4>& tangents, Splits& splits) const {
        std::vector<std::tuple<std::uint32_t, float, float, float, float, std::uint32_t>> uses;
        for (std::size_t i = 0; i < corners.size(); ++i) {
            const glm::vec4& t = by_fan[fans_.fan_of()[i]];
            uses.emplace_back(surface_.mesh.corners[corners[i]], t.x, t.y, t.z, t.w, corners[i]);
        }
        std::sort(uses.begin(), uses.end());
        std::uint32_t last_vertex = none;
        std::uint32_t copy = none;
        for (const auto& [vertex, x, y, z, w, corner] : uses) {
            const glm::vec4 tangent(x, y, z, w);
            if (std::exchange(last_vertex, vertex) != vertex) {
                tangents[vertex] = tangent;
                copy = none;
            } else if (tangent != (copy == none ? tangents[vertex] : splits.tangents[copy])) {
                copy = static_cast<std::uint32_t>(splits.sources.size());
                splits.sources.push_back(vertex);
                splits.tangents.push_back(tangent);
            }
            if (copy != none) splits.moves.emplace_back(corner, copy);
        }
    }

    const Surface& surface_;
    std::size_t first_;
    std::size_t count_;
    std::size_t padded_;
    Buffer<std::uint32_t> next_;
    Buffer<std::uint32_t> previous_;
    Buffer<float> shares_;  ///< The four arrays of CornerTangents.
    Fans fans_;
};

/// The corners with vertices of equal position, normal and UV made one; nothing if welding has already done that.
Buffer<std::uint32_t> surface_corners(const Mesh& mesh, const Buffer<glm::vec2>& uvs) {
    if (mesh.uv_sets.size() == 1 && mesh.color_sets.empty()) return {};
    const Buffer<glm::vec3>& normals = mesh.normals.values;
    const auto hash = [&](std::size_t i) {
        return hash_in(hash_in(hash_in(0, mesh.positions[i]), normals[i]), uvs[i]);
    };
    const auto equal = [&](std::uint32_t a, std::uint32_t b) {
        return mesh.positions[a] == mesh.positions[b] && normals[a] == normals[b] && uvs[a] == uvs[b];
    };
    return gather(first_equal(mesh.positions.size(), hash, equal), mesh.corners);
}

void add_tangents(Mesh& mesh, const Buffer<glm::vec2>& uvs) {
    const Buffer<std::uint32_t> merged = surface_corners(mesh, uvs);
    const Buffer<std::uint32_t>& corners = merged.empty() ? mesh.corners : merged;
    const Surface surface{mesh, uvs, corners, group_by(corners, mesh.positions.size())};

    Buffer<glm::vec4> tangents;
    tangents.reserve(mesh.positions.size() + mesh.positions.size() / 32);
    tangents.resize(mesh.positions.size());  // Those of unused vertices stay unset until order() drops them.
    const std::vector<std::size_t> runs = runs_of(surface.around, default_grain / 4);
    std::vector<Splits> splits(runs.size() - 1);
    parallel_tasks(splits.size(), [&](std::size_t run) {
        Task task(surface, runs[run], runs[run + 1]);
        for (std::size_t vertex = runs[run]; vertex < runs[run + 1]; ++vertex) {
            task.resolve(static_cast<std::uint32_t>(vertex), tangents, splits[run]);
        }
    });

    for (const Splits& added : splits) {
        const auto first = static_cast<std::uint32_t>(mesh.positions.size());
        append_vertices(mesh, added.sources);
        tangents.append(added.tangents);
        for (const auto& [corner, copy] : added.moves) mesh.corners[corner] = first + copy;
    }
    mesh.tangents.values = std::move(tangents);
}

/// For each mesh, the UV set of the first normal map on it.
std::vector<std::uint32_t> normal_map_sets(const Scene& scene) {
    std::vector<std::uint32_t> sets(scene.meshes.size(), none);
    for (const Instance& instance : scene.instances) {
        for (const std::uint32_t material : instance.materials) {
            for (const Texture& texture : scene.materials[material].textures) {
                if (texture.role == TextureRole::normal && sets[instance.mesh] == none)
                    sets[instance.mesh] = texture.uv_set;
            }
        }
    }
    return sets;
}

}  // namespace

void make_tangents(Scene& scene) {
    const std::vector<std::uint32_t> sets = normal_map_sets(scene);
    for_each_mesh(scene, [&](Mesh& mesh, std::size_t index) {
        if (mesh.uv_sets.empty() || mesh.corners.empty()) return;
        add_tangents(mesh, mesh.uv_sets[sets[index] < mesh.uv_sets.size() ? sets[index] : 0].values);
    });
}

}  // namespace kiln::offline
