#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "import/import.hpp"
#include "kiln/file.hpp"
#include "scene/clip.hpp"
#include "scene/vertex_spec.hpp"

namespace kiln::offline {

enum class Units : std::uint8_t { metres, centimetres, source };

enum class Format : std::uint8_t { native, classic, classic_parts };

enum class Textures : std::uint8_t { copy, dds };

/// Whose folders classic output goes into: Resources/Assets|Models|Textures, or _Assets|_Models|_Textures.
enum class Course : std::uint8_t { a, b };

enum class Preset : std::uint8_t { lossless, ship };

/// What only classic output uses.
struct ClassicOptions {
    std::optional<Course> course;
    std::size_t max_bones = 250;
    std::size_t max_frames = 500;

    // plan_jobs() works these out for each source.
    std::filesystem::path material_output;   ///< The folder of the material file and its images.
    bool animated = false;                   ///< Other sources hold clips for it.
    std::vector<std::string> hashed_images;  ///< Image names, in lower case, that other images have as well.
};

/// All that decides what a source cooks to. A new field gets a line in settings.cpp.
struct CookOptions {
    ImportOptions import;
    Format format = Format::native;
    std::optional<Space> space;  ///< Unless given, the skeleton's or else d3d.
    std::optional<Units> units;  ///< Unless given, the skeleton's or else metres; for classic output, the source's.
    double scale = 1;
    std::vector<std::filesystem::path> texture_folders;

    std::size_t influences = 4;
    RootMotion root_motion = RootMotion::keep;
    double clip_error = 0;           ///< In metres; 0 for default_tolerance().
    std::filesystem::path skeleton;  ///< If there is one, only clips are cooked, and for that model.

    Preset preset = Preset::lossless;  ///< Stands in for each of these that is not given.
    std::optional<VertexSpec> vertex;
    std::optional<std::size_t> lods;
    std::optional<bool> compress;
    std::optional<Textures> textures;
    bool meshlets = false;
};

struct ConvertOptions {
    CookOptions cook;
    ClassicOptions classic;
    std::filesystem::path output;
    std::string name;  ///< The outputs' stem; empty for the source's.
    bool mesh = true;
    bool materials = true;
    bool clips = true;
    bool bone_texture = false;
    bool strict = false;  ///< A warning fails the asset.
    bool force = false;
    bool reset_materials = false;  ///< Discards hand edits to the material XML.
    bool list_inputs = false;
};

struct ExportOptions {
    std::filesystem::path output;
    std::string clip;  ///< A file, or the name of a clip or take. Empty for the rest pose.
    float time = 0;
};

}  // namespace kiln::offline
