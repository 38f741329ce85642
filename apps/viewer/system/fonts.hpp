#pragma once

#include <filesystem>
#include <span>
#include <vector>

namespace kiln::viewer {

struct FontFile {
    std::filesystem::path path;
    int index = 0;  ///< Of the face in the file.
};

/// The system's best font for an interface, then such others as have the characters that it lacks. None if the system
/// has no fonts.
std::vector<FontFile> find_fonts(std::span<const char32_t> characters);

}  // namespace kiln::viewer
