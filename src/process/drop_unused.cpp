#include "process/passes.hpp"

namespace kiln::offline {
namespace {

/// for_each_use(visit) must call visit(index) for every reference to an item. Keeps the items' order.
template <class T, class ForEachUse>
void keep_used(std::vector<T>& items, const ForEachUse& for_each_use) {
    std::vector<std::uint32_t> numbers(items.size(), none);
    for_each_use([&](std::uint32_t& index) { numbers[index] = 0; });
    std::vector<T> kept;
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (numbers[i] == none) continue;
        numbers[i] = static_cast<std::uint32_t>(kept.size());
        kept.push_back(std::move(items[i]));
    }
    items = std::move(kept);
    for_each_use([&](std::uint32_t& index) { index = numbers[index]; });
}

}  // namespace

void drop_unused(Scene& scene) {
    std::erase_if(scene.instances,
                  [&](const Instance& instance) { return scene.meshes[instance.mesh].sections.empty(); });
    keep_used(scene.meshes, [&](const auto& visit) {
        for (Instance& instance : scene.instances) visit(instance.mesh);
    });

    // Slot i is then section i.
    for (Instance& instance : scene.instances) {
        std::vector<std::uint32_t> materials;
        for (const Section& section : scene.meshes[instance.mesh].sections)
            materials.push_back(instance.materials[section.slot]);
        instance.materials = std::move(materials);
    }
    for (Mesh& mesh : scene.meshes) {
        for (std::uint32_t i = 0; i < mesh.sections.size(); ++i) mesh.sections[i].slot = i;
    }

    keep_used(scene.materials, [&](const auto& visit) {
        for (Instance& instance : scene.instances)
            std::for_each(instance.materials.begin(), instance.materials.end(), visit);
    });
    keep_used(scene.images, [&](const auto& visit) {
        for (Material& material : scene.materials) {
            for (Texture& texture : material.textures) visit(texture.image);
        }
    });
}

}  // namespace kiln::offline
