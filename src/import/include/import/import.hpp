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
    double frame_rate = 0;     ///< To sample clips at; 0 for the file's own.
    bool clips = true;         ///< False spares sampling them. Nodes are the same either way.
    double assimp_limits = 1;  ///< Multiplies the time and the memory that import_other() allows.
};

/// A file that a source names, such as an OBJ's material library.
struct Companion {
    Input input;
    std::string path;  ///< For messages.
    std::string base;  ///< Its folder, relative to the source's.
};

struct Source {
    Input input;
    std::string stem;  ///< The file's name without its extension.
    /// Finds a file from a path as the source wrote it, whatever its slashes and letter case.
    std::function<std::optional<Companion>(std::string_view path)> find_companion;
    std::string extension = {};  ///< With its dot, in lower case.
};

/// Each throws Failure on input that it cannot read rightly, and warns about what it leaves out.
Scene import_fbx(const Source& source, const ImportOptions& options, Warnings& warnings);
Scene import_obj(const Source& source, const ImportOptions& options, Warnings& warnings);
Scene import_gltf(const Source& source, const ImportOptions& options, Warnings& warnings);
/// Whatever Assimp reads, in the process of another program: kiln-assimp, which must be beside this one.
Scene import_other(const Source& source, const ImportOptions& options, Warnings& warnings);

}  // namespace kiln::offline
