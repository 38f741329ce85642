#include "shipping/grids.hpp"

#include <array>
#include <bit>
#include <map>
#include <numeric>

#include "mesh/first_equal.hpp"

namespace kiln::offline {
namespace {

/// Sets of meshes whose own coordinates mean the same: those that are placed alike, and those that are skinned.
std::vector<std::vector<std::uint32_t>> meshes_by_placement(const CookedScene& scene) {
    using Placement = std::array<float, 16>;
    const std::vector<glm::mat4> matrices = model_matrices(scene.nodes);
    const auto before = [](const Placement& a, const Placement& b) {
        return std::ranges::lexicographical_compare(
            a, b, [](float x, float y) { return std::bit_cast<int>(x + 0.0F) < std::bit_cast<int>(y + 0.0F); });
    };
    std::map<Placement, std::vector<std::uint32_t>, decltype(before)> placed(before);
    for (const CookedInstance& instance : scene.instances) {
        const bool skinned = !scene.meshes[instance.mesh].weights.empty();
        placed[skinned ? Placement{} : std::bit_cast<Placement>(matrices[instance.node])].push_back(instance.mesh);
    }
    std::vector<std::vector<std::uint32_t>> sets;
    for (auto& [placement, meshes] : placed) {
        std::sort(meshes.begin(), meshes.end());
        meshes.erase(std::unique(meshes.begin(), meshes.end()), meshes.end());
        if (meshes.size() > 1) sets.push_back(std::move(meshes));
    }
    std::sort(sets.begin(), sets.end());
    sets.erase(std::unique(sets.begin(), sets.end()), sets.end());
    return sets;
}

class Partition {
public:
    explicit Partition(std::size_t size) : parents_(size) { std::iota(parents_.begin(), parents_.end(), 0); }

    std::uint32_t root(std::uint32_t member) {
        while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
        return member;
    }
    void join(std::uint32_t a, std::uint32_t b) {
        const std::uint32_t first = root(a), second = root(b);
        parents_[first] = second;
    }

private:
    std::vector<std::uint32_t> parents_;
};

struct MeshVertex {
    std::uint32_t mesh, vertex;
};

/// Calls visit(first, other) for each vertex that lies where an earlier mesh, placed alike, has its first.
template <class Visit>
void for_each_meeting(const CookedScene& scene, const Visit& visit) {
    for (const std::vector<std::uint32_t>& meshes : meshes_by_placement(scene)) {
        Buffer<MeshVertex> all;
        for (const std::uint32_t mesh : meshes) {
            for (std::uint32_t i = 0; i < scene.meshes[mesh].positions.size(); ++i) all.push_back({mesh, i});
        }
        const auto position = [&](std::size_t i) { return scene.meshes[all[i].mesh].positions[all[i].vertex]; };
        const Buffer<std::uint32_t> firsts = first_equal(
            all.size(), [&](std::size_t i) { return hash_in(0, position(i)); },
            [&](std::uint32_t a, std::uint32_t b) { return position(a) == position(b); });
        for (std::size_t i = 0; i < all.size(); ++i) {
            if (all[firsts[i]].mesh != all[i].mesh) visit(all[firsts[i]], all[i]);
        }
    }
}

}  // namespace

std::vector<Box> position_grids(const CookedScene& scene) {
    Partition partition(scene.meshes.size());
    for_each_meeting(scene, [&](MeshVertex a, MeshVertex b) { partition.join(a.mesh, b.mesh); });
    std::vector<Box> boxes(scene.meshes.size());
    for (std::uint32_t i = 0; i < boxes.size(); ++i) boxes[partition.root(i)].add(scene.meshes[i].bounds());
    for (std::uint32_t i = 0; i < boxes.size(); ++i) boxes[i] = boxes[partition.root(i)];
    return boxes;
}

std::vector<Buffer<std::uint8_t>> shared_vertices(const CookedScene& scene) {
    std::vector<Buffer<std::uint8_t>> shared(scene.meshes.size());
    for_each_meeting(scene, [&](MeshVertex a, MeshVertex b) {
        for (const auto [mesh, vertex] : {a, b}) {
            if (shared[mesh].empty()) shared[mesh] = Buffer<std::uint8_t>(scene.meshes[mesh].positions.size(), 0);
            shared[mesh][vertex] = 1;
        }
    });
    return shared;
}

}  // namespace kiln::offline
