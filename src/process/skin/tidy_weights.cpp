#include "skin/tidy_weights.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "base/parallel.hpp"
#include "process/passes.hpp"

namespace kiln::offline {
namespace {

void sort_largest_first(std::vector<Influence>& list) {
    std::ranges::sort(list, {}, [](const Influence& i) { return std::pair(-i.weight, i.joint); });
}

/// Sums the positive weights of each joint. Leaves zeros in the place of repeats.
void merge_repeats(std::vector<Influence>& list) {
    std::erase_if(list, [](const Influence& influence) { return influence.weight <= 0; });
    std::ranges::sort(list, {}, [](const Influence& i) { return std::pair(i.joint, i.weight); });
    for (std::size_t i = 1; i < list.size(); ++i) {
        if (list[i].joint == list[i - 1].joint) list[i].weight += std::exchange(list[i - 1].weight, 0.0F);
    }
}

struct TidyBlock {
    Buffer<std::uint32_t> ends;
    Buffer<Influence> influences;
    std::size_t unweighted = 0;
};

/// A point without influences gets `own_node`.
TidyBlock tidy_points(const Weights& weights, std::size_t begin, std::size_t end, std::uint32_t own_node) {
    TidyBlock block;
    block.ends.reserve(end - begin);
    block.influences.reserve(weights.starts[end] - weights.starts[begin]);
    std::vector<Influence> list;
    for (std::size_t point = begin; point < end; ++point) {
        list.assign(weights[point].begin(), weights[point].end());
        merge_repeats(list);
        if (list.empty() || std::ranges::any_of(list, [](const Influence& i) { return std::isinf(i.weight); })) {
            list = {{own_node, 1}};
            ++block.unweighted;
        }
        normalise_weights(list);
        block.influences.append(list);
        block.ends.push_back(static_cast<std::uint32_t>(block.influences.size()));
    }
    return block;
}

void tidy_mesh_weights(Weights& weights, std::uint32_t own_node) {
    constexpr std::size_t grain = default_grain / 16;
    const std::size_t point_count = weights.starts.size() - 1;
    std::vector<TidyBlock> blocks(block_count(point_count, grain));
    parallel_blocks(point_count, grain, [&](std::size_t begin, std::size_t end) {
        blocks[begin / grain] = tidy_points(weights, begin, end, own_node);
    });
    std::size_t unweighted = 0;
    std::uint32_t* start = weights.starts.data();
    *start = 0;
    weights.influences.clear();
    for (const TidyBlock& block : blocks) {
        const std::uint32_t first = *start;
        for (const std::uint32_t end : block.ends) *++start = first + end;
        weights.influences.append(block.influences);
        unweighted += block.unweighted;
    }
    if (unweighted == point_count) weights = {};
}

}  // namespace

void normalise_weights(std::vector<Influence>& list) {
    sort_largest_first(list);
    const auto add = [](double sum, const Influence& influence) { return sum + influence.weight; };
    const double factor = weight_steps / std::accumulate(list.begin(), list.end(), 0.0, add);
    double left = weight_steps, carried = 0;
    for (std::size_t i = list.size(); i-- > 0;) {
        // The largest weight makes up the rounding errors, which may cost it its place. In a long list each small
        // weight passes its error on to the next, so that the errors cannot add up.
        const double exact = list[i].weight * factor + carried;
        const double steps = i == 0 ? left : std::clamp(std::rint(exact), 0.0, left);
        carried = i >= 8 ? exact - steps : 0;
        left -= steps;
        list[i].weight = static_cast<float>(steps / weight_steps);
    }
    if (!std::ranges::is_sorted(list, std::greater(), &Influence::weight)) sort_largest_first(list);
    std::erase_if(list, [](const Influence& influence) { return influence.weight == 0; });
}

void tidy_weights(Scene& scene) {
    std::vector<std::size_t> skin_sizes(scene.meshes.size(), 0);
    for (const RawInstance& instance : scene.instances) {
        skin_sizes[instance.mesh] = std::max(skin_sizes[instance.mesh], instance.skin.size());
    }
    for_each_mesh(scene, [&](RawMesh& mesh, std::size_t i) {
        if (!mesh.weights.empty()) tidy_mesh_weights(mesh.weights, static_cast<std::uint32_t>(skin_sizes[i]));
    });
    for (RawInstance& instance : scene.instances) {
        const bool skinned = !scene.meshes[instance.mesh].weights.empty();
        instance.skin.resize(skinned ? skin_sizes[instance.mesh] + 1 : 0, SkinJoint{instance.node});
    }
}

}  // namespace kiln::offline
