#include "base/spelling.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "base/text.hpp"

namespace kiln::offline {
namespace {

std::size_t edit_distance(const std::string& a, const std::string& b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), std::size_t{0});
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 0; j < b.size(); ++j) {
            const std::size_t best = std::min({row[j] + 1, row[j + 1] + 1, diagonal + (letter == b[j] ? 0 : 1)});
            diagonal = std::exchange(row[j + 1], best);
        }
    }
    return row.back();
}

}  // namespace

Nearest nearest_word(std::string_view typed, std::span<const std::string_view> known) {
    Nearest nearest{"", SIZE_MAX};
    for (const std::string_view word : known) {
        const std::size_t distance = edit_distance(to_lower(typed), to_lower(word));
        if (distance < nearest.distance) nearest = {word, distance};
    }
    return nearest;
}

}  // namespace kiln::offline
