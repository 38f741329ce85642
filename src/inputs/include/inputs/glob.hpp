#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace kiln::offline {

/// Letter case matters in neither style.
enum class GlobStyle : std::uint8_t {
    /// `*` and `?` stay within a name, and `**` is any number of folders. A glob without a slash matches a name in any
    /// folder, and a glob that matches a folder matches everything in that folder.
    path,
    name,  ///< `*` is any text, and `?` any character.
};

/// Many globs, of which a search tries only those that share a piece of literal text with its subject.
class GlobSet {
public:
    explicit GlobSet(GlobStyle style = GlobStyle::path) : style_(style) {}

    /// Several globs may have one id.
    void add(std::string_view glob, std::size_t id = 0);

    /// Returns the ids of the globs that match, ascending and each once.
    std::vector<std::size_t> find(std::string_view subject) const;
    bool matches(std::string_view subject) const { return !find(subject).empty(); }

private:
    struct Glob {
        std::vector<std::string> parts;
        std::size_t id;
    };

    GlobStyle style_;
    std::vector<Glob> globs_;
    /// Each glob is listed under one piece of its text, which is empty if the glob has only wildcards.
    std::unordered_map<std::string, std::vector<std::size_t>> by_piece_;
    std::uint32_t piece_sizes_ = 0;  ///< A bit for each size in use.
};

}  // namespace kiln::offline
