#include "material/settle_green.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "image_facts.hpp"
#include "texture/image_file.hpp"

namespace kiln::offline {
namespace {

bool is_unsettled(const SceneTexture& texture) {
    return texture.role == TextureRole::normal && texture.green == Green::automatic;
}

/// An XML edit adds an image of its own even for a file that the scene has, and only the first has the content.
Image& image_of(const SceneTexture& texture, SceneBase& scene) {
    Image& own = scene.images[texture.image];
    return own.content.empty() ? *std::ranges::find(scene.images, own.path, &Image::path) : own;
}

}  // namespace

void examine_normal_maps(SceneBase& scene, Memo* memo) {
    std::vector<Image*> pending;
    for (const SceneMaterial& material : scene.materials) {
        for (const SceneTexture& texture : material.textures) {
            if (!is_unsettled(texture)) continue;
            Image& image = image_of(texture, scene);
            if (image.green != Green::automatic) continue;
            image.green = Green::up;  // Keeps it from being listed twice.
            pending.push_back(&image);
        }
    }
    std::vector<std::optional<bool>> down(pending.size());
    parallel_tasks(pending.size(),
                   [&](std::size_t i) { down[i] = image_fact("green", pending[i]->content, memo, green_points_down); });
    const bool others_down = std::ranges::count(down, true) > std::ranges::count(down, false);
    for (std::size_t i = 0; i < pending.size(); ++i)
        pending[i]->green = down[i].value_or(others_down) ? Green::down : Green::up;
}

void settle_green(SceneBase& scene, Memo* memo) {
    examine_normal_maps(scene, memo);
    for (SceneMaterial& material : scene.materials) {
        for (SceneTexture& texture : material.textures) {
            if (is_unsettled(texture)) texture.green = image_of(texture, scene).green;
        }
    }
}

}  // namespace kiln::offline
