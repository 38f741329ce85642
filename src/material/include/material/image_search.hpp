#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "inputs/confinement.hpp"
#include "inputs/placeholder.hpp"

namespace kiln::offline {

/// Finds the images that one source names. Whatever the names say, the search reads only image files that really lie in
/// the source's folder, a `textures` folder next to that or the extra folders, or that Confinement allows. The search
/// never takes one of kiln's outputs.
class ImageSearch {
public:
    struct Outcome {
        std::filesystem::path path;  ///< Empty if nothing was found.
        Buffer<char> content;
        std::filesystem::path ambiguous_with;    ///< A different image that matches equally well.
        std::filesystem::path not_an_image;      ///< A file that has the name but is not an image.
        std::optional<Placeholder> placeholder;  ///< What that file is instead, if known.
        std::filesystem::path outside;           ///< Where the path leads, if that is outside the searched folders.
    };

    ImageSearch(Inputs& inputs, const std::filesystem::path& source,
                std::span<const std::filesystem::path> extra_folders);

    /// Follows each path from `base`, which is relative to the source's folder. Failing that, takes the file of that
    /// name whose folders match the end of a path best. If no file has the name, does the same with other extensions.
    Outcome find(std::span<const std::string> written, const std::string& base);

    /// Lists the searched folders, for a message.
    std::string describe() const;

    /// Returns the path relative to the source's folder.
    std::string relative(const std::filesystem::path& path) const;

private:
    struct Candidate;
    using Candidates = std::shared_ptr<const std::vector<Candidate>>;

    Candidates candidates_for(std::span<const std::string> written, bool any_extension, bool only_best) const;
    bool take_first(std::span<const Candidate> candidates, Outcome& outcome) const;
    bool is_in_roots(const std::filesystem::path& real) const;
    bool find_named(std::span<const std::string> written, bool any_extension, Outcome& outcome) const;
    bool accept(const std::filesystem::path& path, Outcome& outcome) const;

    Inputs& inputs_;
    Confinement confinement_;
    std::vector<std::filesystem::path> roots_;
};

}  // namespace kiln::offline
