// Half-edge collapses in passes: Kobbelt, Campagna and Seidel, "A General Framework for Mesh Decimation", 1998.
// Each pass takes the cheapest points of the whole mesh. Vertices with near numbers are near in space, so a range of
// numbers is a patch: moves inside different patches run in parallel, and the rest wait for larger patches.
#include "shipping/simplifier.hpp"

#include <bit>
#include <numeric>
#include <utility>

namespace kiln::offline {
namespace {

float cost_in(std::uint64_t rank) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(rank >> 32));
}

std::uint64_t last_rank_with(float cost) {
    return std::uint64_t{std::bit_cast<std::uint32_t>(cost)} << 32 | UINT32_MAX;
}

// Without `always_inline`, GCC drops the call as having no effect.
KILN_INLINE void prefetch([[maybe_unused]] const void* address) {
#if defined(__GNUC__)
    __builtin_prefetch(address);
#elif defined(KILN_SSE2_LANES)
    _mm_prefetch(static_cast<const char*>(address), _MM_HINT_T0);
#endif
}

}  // namespace

/// Sets the stale costs to the least that a move can cost.
void Simplifier::refresh_costs() {
    parallel_blocks(costs_.size(), patch_points, [&](std::size_t begin, std::size_t end) {
        Star star;
        for (auto point = static_cast<std::uint32_t>(begin); point < end; ++point) {
            if (costs_[point] != stale_cost) continue;
            if (!read_star(point, star)) star.clear();
            costs_[point] = removed_points_ ? best_move(point, star, no_move).cost : least_estimate(point, star);
        }
    });
}

/// Orders points by cost, and scatters those of one cost over the mesh.
std::uint64_t Simplifier::rank(std::uint32_t point) const {
    return std::uint64_t{std::bit_cast<std::uint32_t>(costs_[point])} << 32 | std::uint32_t{point * 0x9E3779B1U};
}

/// Returns the rank up to which a pass tries points to make about this many moves, or 0 if no point costs at most
/// `limit`.
std::uint64_t Simplifier::last_rank_for(std::size_t moves, float limit) const {
    const std::size_t step = std::min(moves / 16, costs_.size() / 4096) + 1;
    Buffer<std::uint64_t> ranks;
    for (std::size_t i = 0; i * step < costs_.size(); ++i) {
        // Not at even steps, which may miss every point of a mesh whose vertices repeat a pattern.
        const auto point =
            static_cast<std::uint32_t>(i * step + ((std::uint64_t{i} * 0x9E3779B9U & UINT32_MAX) * step >> 32));
        if (point < costs_.size() && costs_[point] <= limit) ranks.push_back(rank(point));
    }
    if (ranks.empty() && step == 1) return 0;
    const auto rank_of_cheapest = [&](std::size_t count) {
        if (ranks.size() < count / step) return last_rank_with(limit);
        std::nth_element(ranks.begin(), ranks.begin() + (count / step - 1), ranks.end());
        return ranks[count / step - 1] | 1;
    };
    const std::uint64_t least = rank_of_cheapest(moves);
    if (careful_) return least;
    // About half of the points turn out dearer than noted. More are tried, which saves passes, if they cost little
    // more.
    return std::min(rank_of_cheapest(2 * moves), last_rank_with(1.5F * cost_in(least)));
}

/// Returns, for each patch, its points up to a rank.
std::vector<Buffer<std::uint32_t>> Simplifier::queue_points(std::uint64_t last_rank) const {
    std::vector<Buffer<std::uint32_t>> queues(block_count(costs_.size(), patch_points));
    parallel_blocks(costs_.size(), patch_points, [&, last_rank](std::size_t begin, std::size_t end) {
        Buffer<std::uint32_t> points(end - begin);
        std::size_t count = 0;
        for (auto point = static_cast<std::uint32_t>(begin); point < end; ++point) {  // With no branch.
            points[count] = point;
            count += rank(point) <= last_rank ? 1 : 0;
        }
        points.resize(count);
        if (careful_)
            std::ranges::sort(points, {}, [&](std::uint32_t point) { return std::pair(costs_[point], point); });
        queues[begin / patch_points] = Buffer<std::uint32_t>::copy_of(points);
    });
    return queues;
}

/// Starts to load what later points of the queue will need, since each step along a list waits for the last.
KILN_INLINE void Simplifier::fetch_ahead(std::span<const std::uint32_t> queue) const {
    constexpr std::size_t to_point = 12, to_triangle = 8;
    if (queue.size() <= to_point) return;
    const std::uint32_t point = queue[to_point];
    prefetch(&first_corners_[point]);
    prefetch(&quadrics_[point].squares);
    prefetch(&quadrics_[point].weight);
    prefetch(&positions_[point]);
    prefetch(&points_[point]);
    prefetch(&followers_[point]);
    prefetch(&kinds_[point]);
    if (const std::uint32_t corner = first_corners_[queue[to_triangle]]; corner != none && corner / 4 >= 2) {
        prefetch(&triangles_[corner / 4].next[2]);
        prefetch(&triangles_[corner / 4 - 2]);
    }
}

/// Makes no more than about `moves` moves, of which each patch has a share by the length of its queue.
void Simplifier::run_pass(std::uint64_t last_rank, std::size_t moves) {
    const float limit = cost_in(last_rank);
    std::vector<Buffer<std::uint32_t>> waiting = queue_points(last_rank);
    std::size_t queued = 0;
    for (const Buffer<std::uint32_t>& queue : waiting) queued += queue.size();
    std::vector<std::size_t> allowances;
    allowances.reserve(waiting.size());
    for (const Buffer<std::uint32_t>& queue : waiting)
        allowances.push_back(block_count(queue.size() * moves, queued + 1));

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
                const Buffer<std::uint32_t> queue = std::exchange(waiting[patch], {});
                std::size_t allowance = allowances[patch];
                for (std::size_t i = 0; i < queue.size() && allowance > 0; ++i) {
                    fetch_ahead(std::span(queue).subspan(i));
                    const std::uint32_t point = queue[i];
                    if (!read_star(point, star)) {
                        costs_[point] = no_move;
                    } else if (!std::ranges::all_of(star, is_inside)) {
                        waiting[patch].push_back(point);
                    } else if (const Move move = best_move(point, star, limit); move.cost <= limit) {
                        count += collapse(point, star, move.to);
                        --allowance;
                    } else {
                        costs_[point] = move.cost;
                    }
                }
                allowances[patch] = allowance;
            }
            removed[begin / span] = count;
        });
        triangle_count_ -= std::accumulate(removed.begin(), removed.end(), std::size_t{0});
        if (removed.size() == 1) return;
    }
}

void Simplifier::simplify(std::size_t target, float limit) {
    if (!crosses_seams() && share_on_seams() > 2.0 / 3) start_crossing_seams();
    const bool was_careful = std::exchange(careful_, crosses_seams() || triangle_count_ <= 2 * patch_points);
    // A stale cost passes for a low one but ranks above all others, so a pass up to its rank would try pinned points.
    if (was_careful && !careful_) refresh_costs();
    const auto mark_stale = [&] {
        parallel_for(costs_.size(),
                     [&](std::size_t i) { costs_[i] = kinds_[i] < Kind::pinned ? stale_cost : no_move; });
    };
    if (careful_) mark_stale();
    const float most_cost = limit * diagonal_ * limit * diagonal_;
    constexpr int max_passes = 96;  // Ordinary meshes take a quarter of these.
    for (int pass = 0; pass < max_passes && triangle_count_ > target + target / 256; ++pass) {
        if (careful_) refresh_costs();
        // A move removes two triangles. Each move on hard-edged art matters, so its passes are shorter.
        const std::size_t moves = std::max<std::size_t>((triangle_count_ - target) / (crosses_seams() ? 4 : 2), 1);
        const std::uint64_t last_rank = last_rank_for(moves, most_cost);
        if (!careful_ && (last_rank == 0 || cost_in(last_rank) == most_cost || pass == max_passes / 4)) {
            careful_ = true;  // Points are running out, and some that had no move may have one by now.
            mark_stale();
        } else if (last_rank == 0) {
            break;
        } else {
            run_pass(last_rank, moves);
        }
    }
    drop_removed_triangles();
}

}  // namespace kiln::offline
