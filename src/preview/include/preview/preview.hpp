// All that it takes to draw a model, from a cooked file or a source. Nothing is written: a source cooks in memory.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/report.hpp"
#include "cook/options.hpp"
#include "import/cooked.hpp"
#include "inputs/dependencies.hpp"
#include "preview/source_motion.hpp"

namespace kiln::offline {

struct PreviewOptions {
    CookOptions cook;
    std::vector<std::string> clips;  ///< Each as ExportOptions::clip.
    bool clips_beside = false;       ///< Also load the clip files in the model's folder that match the model.
};

struct Preview {
    Cooked cooked;                             ///< Always has a model. The model's own clips come before separate ones.
    std::vector<Animation> animations;         ///< One for each clip.
    std::vector<std::size_t> requested_clips;  ///< The clip that each of PreviewOptions::clips names.
    std::map<std::size_t, SourceMotion> sources;  ///< For the clips of the source files among those.
    std::vector<SceneMaterial> materials;         ///< The model's, as the next cook will leave them.
    std::vector<Image> texture_images;  ///< The images that `materials` refer to. Each has only its path, in `wanted`.
    std::map<std::string, Buffer<char>, std::less<>> images;  ///< The files that could be read, by path.
    std::filesystem::path material_file;  ///< The file that edits to the materials belong in, which need not exist.
    /// The file to open for each Reference::path: a cooked model's is cooked, and a source's is a source.
    std::map<std::string, std::filesystem::path> referenced_files;
    bool phong_colors = false;  ///< The materials are a classic engine's, with its Phong colours.

    const std::string& path_of(const SceneTexture& texture) const { return texture_images[texture.image].wanted[0]; }
    const Model& model() const { return cooked.model->view; }
};

struct PreviewResult {
    std::optional<Preview> preview;  ///< Unless the report says that it failed.
    Report report;
    std::vector<Dependency> dependencies;  ///< Every file that was read or looked for, even after a failure.
    bool only_clips = false;               ///< The file has clips and no mesh. Unless it has markers, the load failed.
};

PreviewResult load_preview(const std::filesystem::path& file, const PreviewOptions& options);

/// Returns the paths in which a change may alter one of the file's dependencies, for a Watcher.
std::vector<std::filesystem::path> paths_to_watch(const std::filesystem::path& file,
                                                  std::span<const Dependency> dependencies);

/// Bakes the clips, unless a bone texture came with the model or there are none. Throws if they are too many.
void add_bone_texture(Preview& preview, Warnings& warnings);

}  // namespace kiln::offline
