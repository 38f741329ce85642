// All that it takes to draw a model, from a cooked file or a source. Nothing is written: a source cooks in memory.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/disk.hpp"
#include "pipeline/cooked.hpp"
#include "pipeline/options.hpp"
#include "pipeline/report.hpp"

namespace kiln::offline {

struct PreviewOptions {
    CookOptions cook;
    std::vector<std::string> clips;  ///< Each as ExportOptions::clip.
    bool clips_beside = false;       ///< Also take the clip files in the model's folder that fit it.
};

/// A material as the next cook will leave it.
struct PreviewMaterial {
    kiln::Material values;
    std::vector<kiln::Texture> textures;  ///< In place of those in `values`.
};

struct Preview {
    Cooked cooked;                      ///< It has a model. The model's own clips come before separate ones.
    std::vector<Animation> animations;  ///< One for each clip.
    std::vector<std::size_t> asked;     ///< The clip that each of PreviewOptions::clips names.
    std::vector<PreviewMaterial> materials;
    std::map<std::string, Buffer<char>, std::less<>> images;  ///< The files that could be read, by Texture::path.
    std::set<std::string> edited_paths;                       ///< What the paths of textures from an XML file point to.
    std::filesystem::path material_file;  ///< Where edits to the materials belong. It need not exist.

    const Model& model() const { return cooked.model->view; }
};

struct PreviewResult {
    std::optional<Preview> preview;  ///< Unless the report says that it failed.
    Report report;
    std::vector<Fact> facts;  ///< All that was read or looked for, whether it failed or not.
    bool only_clips = false;  ///< It failed because the file has no model.
};

PreviewResult load_preview(const std::filesystem::path& file, const PreviewOptions& options);

/// For a Watcher: where a change may overturn one of the facts about this file.
std::vector<std::filesystem::path> paths_to_watch(const std::filesystem::path& file, const std::vector<Fact>& facts);

/// Whether loading again would give the same.
bool still_hold(const std::vector<Fact>& facts);

/// Bakes the clips, unless a bone texture came with the model or there are none. Throws if they are too many.
void add_bone_texture(Preview& preview, Warnings& warnings);

}  // namespace kiln::offline
