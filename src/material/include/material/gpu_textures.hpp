#pragma once

#include <functional>
#include <map>
#include <set>

#include "base/diagnostics.hpp"
#include "material/texture_scheduler.hpp"
#include "scene/scene.hpp"

namespace kiln::offline {

class Memo;

/// Turns a scene's images into GPU textures: one file for each way in which an image must be treated.
///
/// A file's name follows from its image and its recipe, so the material XML can be written and merged before anything
/// is encoded. Only the textures that the edited materials use are then made.
class GpuTextures {
public:
    /// Returns an image's recipe as far as the settings decide it, or nothing if the image is to be copied.
    using RecipeOf = std::function<std::optional<TextureRecipe>(const Image&)>;
    /// Several threads call it at once.
    using Serve = std::function<ServedTexture(const TextureRequest&)>;

    struct File {
        std::uint32_t image;   ///< The scene's image that stands for the file. That image has no content.
        std::uint32_t source;  ///< The scene's image that the file is made from.
        TextureRecipe recipe;
        std::uint64_t key;
        bool is_encoded;  ///< False if the file keeps its source's blocks.
        std::optional<ServedTexture> served = {};

        bool is_written() const { return served && served->outcome == TextureOutcome::written; }
    };

    /// `folder` is where the files go, as the materials name it, with a final slash. `memo` keeps what the
    /// images' texels show for other models.
    GpuTextures(SceneBase& scene, std::string folder, RecipeOf recipe_of, Memo* memo = nullptr)
        : scene_(scene), folder_(std::move(folder)), recipe_of_(std::move(recipe_of)), memo_(memo) {}

    /// Has the textures name and describe the files that they are expected to get.
    void plan();

    /// Has the textures name their source images again. Edits that were made since plan() stay.
    void restore();

    /// Returns the present path of the scene's image that an earlier cook gave this path, or else the path itself.
    std::string present_path(const std::string& path) const;

    /// Makes the files that the textures need, and the planned files in `named`. Then has the textures name and
    /// describe those files. May free the content of an image that is no longer used.
    void cook(const std::set<std::string>& named, const Serve& serve, Warnings& warnings);

    /// Gives a copy of the materials, taken after plan(), the files that cook() made of the same images. Returns
    /// whether that changed anything.
    bool follow(std::span<SceneMaterial> planned) const;

    /// By their paths.
    const std::map<std::string, File>& files() const { return files_; }

private:
    struct Source {
        std::optional<TextureRecipe> recipe;
        std::optional<std::uint64_t> hash = {};
        std::string stem = {};  ///< Set with the hash. Finding it takes a pass over the content too.
        std::optional<bool> has_alpha = {};
    };

    struct Use {
        const SceneMaterial* material;
        SceneTexture* texture;
        File* file;
    };

    const std::string& path_of(const SceneTexture& texture) const { return scene_.images[texture.image].path; }
    const File* file_of(const SceneTexture& texture) const;
    Source& source_of(const SceneTexture& texture);
    bool shows_alpha(const SceneTexture& texture, const SceneMaterial& material);
    std::optional<TextureRecipe> recipe_for(const SceneTexture& texture, const SceneMaterial& material, bool is_packed);
    File* file_for(const SceneTexture& texture, const TextureRecipe& recipe);
    std::vector<Use> find_uses();
    void restore(SceneTexture& texture) const;

    SceneBase& scene_;
    std::string folder_;
    RecipeOf recipe_of_;
    Memo* memo_;
    std::map<std::uint32_t, Source> sources_;
    std::map<std::string, File> files_;
};

}  // namespace kiln::offline
