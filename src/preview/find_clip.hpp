#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cook/options.hpp"
#include "import/cooked.hpp"
#include "scene/joint_match.hpp"

namespace kiln::offline {

using Clips = std::vector<Opened<Clip>>;

/// Opens a cooked clip, or cooks the clips of a source as --skeleton would.
Clips clips_in(const std::filesystem::path& file, const Model& model, CookOptions options, JointMatch* match = nullptr);

/// A value of --clip that is FILE, or FILE@CLIP for one of a source's clips.
struct ClipInFile {
    std::filesystem::path file;  ///< Empty if the value names no file.
    std::string clip = {};       ///< Empty for the first.
};
ClipInFile clip_in_file(const std::string& name);

/// Resolves --clip for the model in `file`. `loaded` keeps the bytes of a clip that is not among those of `cooked`.
Clip find_clip(const Cooked& cooked, const std::filesystem::path& file, const CookOptions& options,
               const std::string& name, Clips& loaded, JointMatch* match = nullptr);

/// Throws if the clip does not match the model.
Animation bind_clip(const Model& model, const Clip& clip);

}  // namespace kiln::offline
