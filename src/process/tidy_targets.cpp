#include "process/passes.hpp"

namespace kiln::offline {
namespace {

void tidy(Buffer<Delta>& deltas) {
    if (!std::ranges::is_sorted(deltas, {}, &Delta::index)) std::ranges::stable_sort(deltas, {}, &Delta::index);
    for (std::size_t i = 1; i < deltas.size(); ++i) {
        if (deltas[i].index == deltas[i - 1].index)
            deltas[i].position += std::exchange(deltas[i - 1].position, glm::vec3(0));
    }
    const auto still = [](const Delta& delta) { return delta.position == glm::vec3(0); };
    deltas.resize(static_cast<std::size_t>(std::remove_if(deltas.begin(), deltas.end(), still) - deltas.begin()));
}

}  // namespace

void tidy_targets(Mesh& mesh) {
    const auto key = [](const MorphTarget& target) { return std::pair(target.morph, target.full_weight); };
    std::erase_if(mesh.targets, [](const MorphTarget& target) { return target.full_weight == 0; });
    std::ranges::stable_sort(mesh.targets, {}, key);
    const auto same = [&](const MorphTarget& a, const MorphTarget& b) { return key(a) == key(b); };
    mesh.targets.erase(std::unique(mesh.targets.begin(), mesh.targets.end(), same), mesh.targets.end());
    for (MorphTarget& target : mesh.targets) tidy(target.deltas);
}

}  // namespace kiln::offline
