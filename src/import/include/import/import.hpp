#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/diagnostics.hpp"
#include "base/input.hpp"
#include "base/text.hpp"
#include "scene/scene.hpp"

namespace kiln::offline {

enum class UpAxis : std::uint8_t { y, z };

struct ImportOptions {
    Encoding encoding;
    /// For formats that state neither.
    double source_metres_per_unit = 1;
    UpAxis source_up = UpAxis::y;
    double frame_rate = 0;     ///< To sample clips at, evenly; 0 for the file's own.
    bool even_frames = false;  ///< Samples clips evenly at the file's own rate too, whatever lies between the frames.
    bool clips = true;         ///< False spares sampling them. Nodes are the same either way.
    double assimp_limits = 1;  ///< Multiplies the time and the memory that import_other() allows.
};

class Memo;

/// A file that a source names, such as an OBJ's material library.
struct Companion {
    Input input;
    std::string path;      ///< For messages.
    std::string base;      ///< Its folder, relative to the source's.
    Memo* memo = nullptr;  ///< Where the sources of one run share what they make of it.
};

struct Source {
    Input input;
    std::string stem;  ///< The file's name without its extension.
    /// Finds a file from a path as the source wrote it, whatever its slashes and letter case.
    std::function<std::optional<Companion>(std::string_view path)> find_companion;
    std::string extension = {};       ///< With its dot, in lower case.
    std::filesystem::path path = {};  ///< Empty for a source in memory.
    /// Lists the names in the source's folder that end in this extension, in any letter case.
    std::function<std::vector<std::string>(std::string_view extension)> list_companions = {};
};

/// An importer throws Failure on input that it cannot read correctly, and warns about what it leaves out.
using Importer = Scene (*)(const Source& source, const ImportOptions& options, Warnings& warnings);

Scene import_fbx(const Source& source, const ImportOptions& options, Warnings& warnings);
Scene import_obj(const Source& source, const ImportOptions& options, Warnings& warnings);
Scene import_ply(const Source& source, const ImportOptions& options, Warnings& warnings);
Scene import_gltf(const Source& source, const ImportOptions& options, Warnings& warnings);
Scene import_collada(const Source& source, const ImportOptions& options, Warnings& warnings);
/// Reads a .kmesh, without its clips, or a .kclip, which takes its nodes from a .kmesh beside it.
Scene import_native(const Source& source, const ImportOptions& options, Warnings& warnings);

/// Reads whatever Assimp reads, in a subprocess: kiln-assimp, which must be beside this program.
Scene import_other(const Source& source, const ImportOptions& options, Warnings& warnings);

}  // namespace kiln::offline
