// Half-edge collapses in passes: Kobbelt, Campagna and Seidel, "A General Framework for Mesh Decimation", 1998.
// Each pass takes the cheapest points of the whole mesh. Vertices with near numbers are near in space, so a range of
// numbers is a patch: moves inside different patches run in parallel, and the rest wait for larger patches.
#include "shipping/simplifier.hpp"

#include <bit>
#include <numeric>

#include "shipping/triangle_distance.hpp"

namespace kiln::offline {

/// Sets the stale costs to the least that a move can cost.
void Simplifier::refresh_costs() {
    parallel_blocks(costs_.size(), patch_points, [&](std::size_t begin, std::size_t end) {
        Star star;
        for (auto point = static_cast<std::uint32_t>(begin); point < end; ++point) {
            if (costs_[point] != stale_cost) continue;
            float cost = no_move;
            if (!read_star(point, star)) star.clear();
            if (removed_points_) {
                cost = best_move(point, star).cost;
            } else {
                for (const Blade& blade : star) {
                    cost = std::min(cost, estimate(point, blade.ahead));
                    if (kinds_[point] == Kind::open) cost = std::min(cost, estimate(point, blade.behind));
                }
            }
            costs_[point] = cost;
        }
    });
}

/// Orders points by cost, and scatters those of one cost over the mesh.
std::uint64_t Simplifier::rank(std::uint32_t point) const {
    return std::uint64_t{std::bit_cast<std::uint32_t>(costs_[point])} << 32 | std::uint32_t{point * 0x9E3779B1U};
}

/// Returns the rank that about `count` points have at most, or 0 if no point costs at most `limit`.
std::uint64_t Simplifier::rank_of_cheapest(std::size_t count, float limit) const {
    const std::size_t step = count / 1024 + 1;
    std::vector<Buffer<std::uint64_t>> blocks(block_count(costs_.size() / step + 1, default_grain));
    parallel_for(block_count(costs_.size(), step), [&](std::size_t i) {
        // Not at even steps, which may miss every point of a mesh whose vertices repeat a pattern.
        const auto point =
            static_cast<std::uint32_t>(i * step + ((std::uint64_t{i} * 0x9E3779B9U & UINT32_MAX) * step >> 32));
        if (point < costs_.size() && costs_[point] <= limit) blocks[i / default_grain].push_back(rank(point));
    });
    Buffer<std::uint64_t> ranks;
    for (const Buffer<std::uint64_t>& block : blocks) ranks.append(block);
    if (ranks.empty() && step == 1) return 0;
    if (ranks.size() < count / step) return std::uint64_t{std::bit_cast<std::uint32_t>(limit)} << 32 | UINT32_MAX;
    std::nth_element(ranks.begin(), ranks.begin() + (count / step - 1), ranks.end());
    return ranks[count / step - 1] | 1;
}

void Simplifier::run_pass(std::uint64_t last_rank) {
    const float limit = std::bit_cast<float>(static_cast<std::uint32_t>(last_rank >> 32));
    std::vector<Buffer<std::uint64_t>> waiting(block_count(costs_.size(), patch_points));
    parallel_blocks(costs_.size(), patch_points, [&](std::size_t begin, std::size_t end) {
        Buffer<std::uint64_t>& queue = waiting[begin / patch_points];
        for (auto point = static_cast<std::uint32_t>(begin); point < end; ++point) {
            if (const std::uint64_t key = rank(point); key <= last_rank) queue.push_back(key >> 32 << 32 | point);
        }
        std::sort(queue.begin(), queue.end());
    });
    for (std::size_t span = 1;; span *= 8) {
        std::vector<std::size_t> removed(block_count(waiting.size(), span), 0);
        parallel_blocks(waiting.size(), span, [&](std::size_t begin, std::size_t end) {
            const auto is_inside = [&](const Blade& blade) {
                return std::min(blade.ahead, blade.behind) >= begin * patch_points &&
                       std::max(blade.ahead, blade.behind) < end * patch_points;
            };
            Star star;
            std::size_t count = 0;
            for (std::size_t patch = begin; patch < end; ++patch) {
                for (const std::uint64_t key : std::exchange(waiting[patch], {})) {
                    const auto point = static_cast<std::uint32_t>(key);
                    if (!read_star(point, star)) {
                        costs_[point] = no_move;
                    } else if (!std::ranges::all_of(star, is_inside)) {
                        waiting[patch].push_back(key);
                    } else if (const Move move = best_move(point, star); move.cost <= limit) {
                        count += collapse(point, star, move.to);
                    } else {
                        costs_[point] = move.cost;
                    }
                }
            }
            removed[begin / span] = count;
        });
        triangle_count_ -= std::accumulate(removed.begin(), removed.end(), std::size_t{0});
        if (removed.size() == 1) return;
    }
}

void Simplifier::simplify(std::size_t target, float limit) {
    if (!crosses_seams_ && share_on_seams() > 2.0 / 3) {
        crosses_seams_ = true;
        for (std::size_t i = 0; i < costs_.size(); ++i) {
            if (kinds_[i] != Kind::pinned && destinations_[i] == i) costs_[i] = stale_cost;
        }
    }
    const float most_cost = limit * diagonal_ * limit * diagonal_;
    constexpr int max_passes = 96;  // Ordinary meshes take a quarter of these.
    for (int pass = 0; pass < max_passes && triangle_count_ > target + target / 256; ++pass) {
        refresh_costs();
        // A move removes two triangles. Each move on hard-edged art matters, so its passes are shorter.
        const std::size_t moves = (triangle_count_ - target) / (crosses_seams_ ? 4 : 2);
        const std::uint64_t last_rank = rank_of_cheapest(std::max<std::size_t>(moves, 1), most_cost);
        if (last_rank == 0) break;
        run_pass(last_rank);
    }
    Buffer<std::uint32_t> ends(destinations_.size());
    parallel_for(ends.size(), [&](std::size_t i) {
        std::uint32_t point = destinations_[i];
        while (point != none && destinations_[point] != point) point = destinations_[point];
        ends[i] = point;
    });
    destinations_ = std::move(ends);
}

DetailLevel Simplifier::triangles(Buffer<Look>& looks) const {
    std::vector<std::uint32_t> starts(block_count(triangles_.size(), default_grain) + 1, 0);
    const auto corners_in = [&](std::size_t begin, std::size_t end) {
        const auto is_left = [](const Triangle& triangle) { return triangle.points[0] != none; };
        return 3 *
               static_cast<std::uint32_t>(std::count_if(triangles_.begin() + begin, triangles_.begin() + end, is_left));
    };
    parallel_blocks(triangles_.size(), default_grain, [&](std::size_t begin, std::size_t end) {
        starts[begin / default_grain + 1] = corners_in(begin, end);
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());

    DetailLevel level{Buffer<std::uint32_t>(starts.back())};
    looks.resize(starts.back());
    parallel_blocks(triangles_.size(), default_grain, [&](std::size_t begin, std::size_t end) {
        std::size_t at = starts[begin / default_grain];
        for (std::size_t i = begin; i < end; ++i) {
            if (triangles_[i].points[0] == none) continue;
            std::ranges::copy(triangles_[i].points, &level.corners[at]);
            std::ranges::copy(looks_[i], &looks[at]);
            at += 3;
        }
    });
    std::uint32_t first = 0;
    for (const MeshSection& section : mesh_.sections) {
        const std::size_t begin = section.first_corner / 3, end = begin + section.corner_count / 3;
        const std::size_t block = end / default_grain;
        const std::uint32_t last = block == begin / default_grain
                                       ? first + corners_in(begin, end)
                                       : starts[block] + corners_in(block * default_grain, end);
        level.sections.push_back({first, last - first});
        first = last;
    }
    return level;
}

bool Simplifier::is_near(std::span<const glm::vec3> positions, std::uint32_t vertex, double squared) const {
    if (points_[vertex] != vertex || destinations_[vertex] == none) return true;
    std::uint32_t corner = first_corners_[destinations_[vertex]];
    for (std::size_t steps = 0; corner != none && steps < max_star_triangles; ++steps) {
        const Triangle& triangle = triangles_[corner / 4];
        const auto [a, b, c] = triangle.points;
        if (a != none && (destinations_[vertex] == vertex ||
                          squared_distance_to_triangle(positions[vertex], positions[a], positions[b], positions[c],
                                                       squared) <= squared)) {
            return true;
        }
        corner = triangle.next[corner % 4];
    }
    return false;
}

}  // namespace kiln::offline
