#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "base/diagnostics.hpp"
#include "cook/options.hpp"

namespace kiln::offline {

class OutputFormat;

/// What an output format has worked out for one source. With the options, it decides all that the job writes.
struct Plan {
    const OutputFormat* format = nullptr;
    CookOptions cook;  ///< The user's, with what the format and the other sources add, such as a skeleton.
    std::string stem;
    std::filesystem::path output = {};         ///< The folder of the model and its clips.
    std::filesystem::path material_file = {};  ///< Image paths start from its folder.
    /// How many folders above that one the folder `textures` lies. A project's models share one such folder.
    std::size_t image_depth = 0;
    bool is_image = false;  ///< The source is an image, and the format plays no part.
    /// The folder that holds the job's record, if the format has a place of its own for outputs.
    std::optional<std::filesystem::path> record_folder = {};
    std::map<std::string, std::string, std::less<>> values = {};  ///< The format's own. The cache key covers them.
};

/// One source to cook.
struct Job {
    /// The plan starts out with the user's cook options and stem.
    Job(std::filesystem::path file, const ConvertOptions& given, const OutputFormat& format)
        : source(std::move(file)),
          options(given),
          plan{&format, given.cook, given.name.empty() ? to_text(source.stem()) : given.name} {}

    std::filesystem::path source;
    ConvertOptions options;  ///< As the user gave them.
    Plan plan;
    std::optional<Diagnostic> fault;  ///< Why the source cannot be cooked.
};

}  // namespace kiln::offline
