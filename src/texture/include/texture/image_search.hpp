#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/buffer.hpp"

namespace kiln::offline {

/// Finds the images that one source names. Whatever the names say, it reads only image files that really lie in
/// the source's folder, a `textures` folder next to that, or the extra folders, and never one of kiln's outputs.
class ImageSearch {
public:
    struct Outcome {
        std::filesystem::path path;  ///< Empty if nothing was found.
        Buffer<char> content;
        std::filesystem::path rival;     ///< A different image that fits just as well.
        std::filesystem::path no_image;  ///< A file that has the name but is no image.
        std::filesystem::path outside;   ///< Where the path leads, if that is outside the searched folders.
    };

    /// `output` may be empty.
    ImageSearch(const std::filesystem::path& source_folder, std::span<const std::filesystem::path> extra_folders,
                const std::filesystem::path& output);

    /// Follows each path from `base`, which is relative to the source's folder. Failing that, takes the file of that
    /// name whose folders match the end of a path best.
    Outcome find(std::span<const std::string> written, const std::string& base);

    /// The searched folders, for a message.
    std::string describe() const;

    /// From the source's folder.
    std::string relative(const std::filesystem::path& path) const;

private:
    bool accept(const std::filesystem::path& path, Outcome& outcome) const;
    void index_folders();

    std::vector<std::filesystem::path> roots_;
    std::filesystem::path output_;
    /// By folded file name, in the order of the roots, then of depth, then of name.
    std::optional<std::map<std::string, std::vector<std::pair<std::size_t, std::filesystem::path>>>> index_;
};

}  // namespace kiln::offline
