#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "import/import.hpp"
#include "inputs/rules.hpp"
#include "kiln/file.hpp"
#include "kiln/material.hpp"
#include "scene/clip.hpp"
#include "scene/vertex_spec.hpp"

namespace kiln::offline {

enum class Units : std::uint8_t { metres, centimetres, source };

enum class Textures : std::uint8_t { copy, dds, ktx2 };

enum class ImageRole : std::uint8_t { color, data, normal, interface_art, cube };

enum class Effort : std::uint8_t;

enum class Collision : std::uint8_t;

/// What a node's property `source` does. `link` stores the path as written, and looks for no file.
enum class References : std::uint8_t { cook, link, ignore };

/// How images are cooked. An [[image]] rule replaces these one by one; recipe_from() has the defaults.
struct ImageSettings {
    std::optional<Textures> textures;
    std::optional<std::string> codec;
    std::optional<Effort> effort;
    std::optional<bool> zstd;
    std::optional<std::uint32_t> max_size;
    std::optional<bool> mips;
    std::optional<bool> premultiply;

    /// For an image on its own. A material decides these for its images.
    std::optional<ImageRole> role;
    std::optional<Wrap> wrap;
    std::optional<double> cutoff;
};

enum class Preset : std::uint8_t { lossless, ship };

/// All that decides what a source cooks to. A new field gets a line in settings.cpp.
struct CookOptions {
    ImportOptions import;

    std::optional<Space> space;           ///< Unless given, the skeleton's or else d3d.
    std::optional<Units> units;           ///< Unless given, the skeleton's or else `default_units`.
    Units default_units = Units::metres;  ///< The output format's.
    double scale = 1;
    std::vector<std::filesystem::path> texture_folders;

    Collision collision = {};
    References references = References::cook;
    /// Returns the path to store for a reference. Without it, cooked models lie as their sources do.
    /// Not in the cache's key: a record holds the answers.
    std::function<std::string(const SourceReference&)> place_model = {};

    std::optional<std::size_t> influences;  ///< Unless given, as many as each mesh needs.
    RootMotion root_motion = RootMotion::keep;
    double clip_error = 0;           ///< In metres; 0 for default_tolerance().
    std::filesystem::path skeleton;  ///< If there is one, only clips are cooked, and for that model.
    std::map<std::string, std::string> joint_map;

    /// Not in the cache's key: a record holds the answers that its cook got from these.
    Rules rules;
    Rules skeleton_rules;  ///< Those of the skeleton's source, for its own clips.

    Preset preset = Preset::lossless;  ///< Stands in for each of these that is not given.
    std::optional<VertexSpec> vertex;
    std::optional<std::size_t> lods;
    std::optional<bool> compress;
    bool meshlets = false;
    bool holds_lods = true;  ///< Whether the output format does. If not, only the finest authored level is kept.

    ImageSettings images;
};

class AcceptedWarnings;

struct ConvertOptions {
    CookOptions cook;
    std::string format = "native";  ///< One of an OutputFormat's names.
    /// The settings that belong to one output format, by name. A setting at its default is absent.
    std::map<std::string, std::string, std::less<>> format_values;
    std::filesystem::path output;
    std::string name;  ///< The outputs' stem; empty for the source's.
    bool mesh = true;
    bool materials = true;
    bool clips = true;
    bool keeps_other_outputs = true;  ///< Earlier outputs of the kinds that are not asked for stay.
    bool bone_texture = false;
    bool strict = false;  ///< A warning fails the asset.
    std::shared_ptr<const AcceptedWarnings> accepted = {};
    bool force = false;
    bool reset_materials = false;  ///< Discards hand edits to the material XML.
    bool list_inputs = false;
    bool dry_run = false;  ///< Writes nothing. A stale source gets only its Report::reason.
};

}  // namespace kiln::offline
