#include "process/passes.hpp"

namespace kiln::offline {
namespace {

void tidy(Buffer<Delta>& deltas) {
    if (!std::ranges::is_sorted(deltas, {}, &Delta::index)) std::ranges::stable_sort(deltas, {}, &Delta::index);
    for (std::size_t i = 1; i < deltas.size(); ++i) {
        if (deltas[i].index == deltas[i - 1].index)
            deltas[i].position += std::exchange(deltas[i - 1].position, glm::vec3(0));
    }
    const auto still = std::ranges::remove(deltas, glm::vec3(0), &Delta::position);
    deltas.resize(deltas.size() - still.size());
}

}  // namespace

void tidy_targets(Mesh& mesh) {
    const auto key = [](const MorphTarget& target) { return std::pair(target.morph, target.full_weight); };
    std::erase_if(mesh.targets, [](const MorphTarget& target) { return target.full_weight == 0; });
    std::ranges::stable_sort(mesh.targets, {}, key);
    mesh.targets.erase(std::ranges::unique(mesh.targets, {}, key).begin(), mesh.targets.end());
    for (MorphTarget& target : mesh.targets) tidy(target.deltas);
}

}  // namespace kiln::offline
