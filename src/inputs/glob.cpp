#include "inputs/glob.hpp"

#include <algorithm>

#include "base/paths.hpp"
#include "base/text.hpp"
#include "inputs/source_path.hpp"

namespace kiln::offline {
namespace {

constexpr std::size_t longest_piece = 8;

/// A `star` matches any run of items. Each other part of the pattern matches one item, if `matches_item` says so.
template <class Pattern, class Items, class Star, class Matches>
bool matches_runs(const Pattern& pattern, const Items& items, const Star& star, const Matches& matches_item) {
    std::size_t p = 0, after_star = 0, resume = 0;
    for (std::size_t i = 0; i < items.size();) {
        if (p < pattern.size() && pattern[p] == star) {
            after_star = ++p;
            resume = i;
        } else if (p < pattern.size() && matches_item(pattern[p], items[i])) {
            ++p;
            ++i;
        } else if (after_star != 0) {
            p = after_star;
            i = ++resume;
        } else {
            return false;
        }
    }
    while (p < pattern.size() && pattern[p] == star) ++p;
    return p == pattern.size();
}

bool part_matches(const std::string& glob, const std::string& name) {
    if (glob.find_first_of("*?") == std::string::npos) return glob == name;
    return matches_runs(to_path(glob).u32string(), to_path(name).u32string(), U'*',
                        [](char32_t wanted, char32_t letter) { return wanted == U'?' || wanted == letter; });
}

std::vector<std::string> folded_parts(std::string_view text, GlobStyle style) {
    const std::string folded = printable(folded_name(text));
    return style == GlobStyle::path ? path_parts(folded) : std::vector{folded};
}

}  // namespace

void GlobSet::add(std::string_view glob, std::size_t id) {
    std::vector<std::string> parts = folded_parts(glob, style_);

    // The piece that the fewest other globs are listed under, and of those the longest.
    std::string best;
    std::size_t fewest = SIZE_MAX;
    for (const std::string& part : parts) {
        for (std::size_t start = 0; start < part.size();) {
            const std::size_t end = std::min(part.find_first_of("*?", start), part.size());
            const std::size_t size = std::min(end - start, longest_piece);
            for (; size != 0 && start + size <= end; ++start) {
                std::string piece = part.substr(start, size);
                const auto listed = by_piece_.find(piece);
                const std::size_t count = listed == by_piece_.end() ? 0 : listed->second.size();
                if (count > fewest || (count == fewest && size < best.size())) continue;
                fewest = count;
                best = std::move(piece);
            }
            start = end + 1;
        }
    }
    piece_sizes_ |= 1U << best.size();
    by_piece_[best].push_back(globs_.size());

    if (style_ == GlobStyle::path) {
        if (glob.find_first_of("/\\") == std::string_view::npos) parts.insert(parts.begin(), "**");
        parts.emplace_back("**");
    }
    globs_.push_back({std::move(parts), id});
}

std::vector<std::size_t> GlobSet::find(std::string_view subject) const {
    if (globs_.empty()) return {};
    const std::vector<std::string> parts = folded_parts(subject, style_);
    std::vector<std::size_t> tried;
    const auto try_piece = [&](const std::string& piece) {
        const auto listed = by_piece_.find(piece);
        if (listed != by_piece_.end()) tried.insert(tried.end(), listed->second.begin(), listed->second.end());
    };
    const auto sort_unique = [](std::vector<std::size_t>& numbers) {
        std::ranges::sort(numbers);
        numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
    };
    try_piece("");
    for (std::size_t size = 1; size <= longest_piece; ++size) {
        if ((piece_sizes_ >> size & 1U) == 0) continue;
        for (const std::string& part : parts) {
            for (std::size_t start = 0; start + size <= part.size(); ++start) try_piece(part.substr(start, size));
        }
    }
    sort_unique(tried);

    std::vector<std::size_t> ids;
    for (const std::size_t index : tried) {
        const Glob& glob = globs_[index];
        if (matches_runs(glob.parts, parts, "**", part_matches)) ids.push_back(glob.id);
    }
    sort_unique(ids);
    return ids;
}

}  // namespace kiln::offline
