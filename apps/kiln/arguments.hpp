#pragma once

#include <cstdint>
#include <filesystem>
#include <variant>
#include <vector>

#include "common/commands.hpp"
#include "cook/settings.hpp"

namespace kiln::cli {

enum class Command : std::uint8_t { convert, build, watch, init, clean, pack, info, export_obj, export_glb };

struct Arguments {
    Command command = Command::convert;
    std::vector<std::filesystem::path> files;
    offline::ConvertOptions options;
    std::vector<offline::Assignment> choices;  ///< The settings that were given, in order.
    std::filesystem::path depfile;
    std::filesystem::path trace;
    std::filesystem::path project;  ///< The folder whose kiln.toml convert follows, if any.
    std::filesystem::path bazel_inputs;
    std::vector<std::filesystem::path> bases;
    std::vector<std::string> clips;
    float time = 0;
    unsigned threads = 0;
    bool hermetic = false;
    bool compress_pack = false;
    bool share_clips = false;
    bool json = false;
    bool nodes = false;
    bool explain = false;
    bool quiet = false;
    bool verbose = false;
    bool timings = false;
};

/// Returns the arguments, or the exit status once help, the version or a usage error has been printed.
std::variant<Arguments, int> parse_arguments(int argc, const char* const* argv);

}  // namespace kiln::cli
