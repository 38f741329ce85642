// The simplifier's triangles, and the list of corners at each point.
#include <atomic>
#include <numeric>

#include "mesh/gather.hpp"
#include "shipping/simplifier.hpp"

namespace kiln::offline {

void Simplifier::copy_triangles() {
    triangles_.resize(mesh_.corners.size() / 3);
    std::atomic<std::size_t> total = 0;
    parallel_blocks(triangles_.size(), default_grain, [&](std::size_t begin, std::size_t end) {
        std::size_t count = 0;
        for (std::size_t i = begin; i < end; ++i) {
            const std::uint32_t* v = &mesh_.corners[3 * i];
            const std::uint32_t a = points_[v[0]], b = points_[v[1]], c = points_[v[2]];
            const bool has_three = a != b && b != c && c != a;
            triangles_[i].vertices = {has_three ? v[0] : none, v[1], v[2]};
            count += has_three ? 1 : 0;
        }
        total += count;
    });
    triangle_count_ = total;
    for (const MeshSection& section : mesh_.sections)
        section_ends_.push_back((section.first_corner + section.corner_count) / 3);
}

/// Vertices are numbered by first use, so each block of triangles has a range of points nearly to itself. The blocks
/// link those points in parallel, and the few other corners follow.
void Simplifier::link_corners() {
    const std::size_t blocks = block_count(triangles_.size(), default_grain);
    std::vector<std::uint32_t> starts(blocks + 1, static_cast<std::uint32_t>(points_.size()));
    starts[0] = 0;
    for (std::size_t block = 1; block < blocks; ++block) {
        // The median of a sample, since any one corner may be of a far patch.
        std::array<std::uint32_t, 15> sample;
        for (std::size_t i = 0; i < sample.size(); ++i)
            sample[i] = triangles_[block * default_grain - 1 - 16 * i].vertices[2];
        std::nth_element(sample.begin(), sample.begin() + sample.size() / 2, sample.end());
        starts[block] = std::max(starts[block - 1], sample[sample.size() / 2]);
    }
    if (blocks == 0) std::ranges::fill(first_corners_, none);

    struct Corner {
        std::uint32_t number, point;
    };
    std::vector<Buffer<Corner>> others(blocks);
    parallel_blocks(triangles_.size(), default_grain, [&](std::size_t begin, std::size_t end) {
        const std::uint32_t first = starts[begin / default_grain], last = starts[begin / default_grain + 1];
        std::fill(first_corners_.begin() + first, first_corners_.begin() + last, none);
        Buffer<Corner> left;
        for (auto i = static_cast<std::uint32_t>(begin); i < end; ++i) {
            Triangle& triangle = triangles_[i];
            if (triangle.vertices[0] == none) continue;
            for (std::uint32_t k = 0; k < 3; ++k) {
                if (const std::uint32_t point = points_[triangle.vertices[k]]; point - first < last - first) {
                    triangle.next[k] = std::exchange(first_corners_[point], 4 * i + k);
                } else {
                    left.push_back({4 * i + k, point});
                }
            }
        }
        others[begin / default_grain] = std::move(left);
    });
    for (const Buffer<Corner>& corners : others) {
        for (const auto [corner, point] : corners)
            triangles_[corner / 4].next[corner % 4] = std::exchange(first_corners_[point], corner);
    }
}

void Simplifier::drop_removed_triangles() {
    if (triangle_count_ == triangles_.size()) return;
    const auto is_left = [](const Triangle& triangle) { return triangle.vertices[0] != none; };
    std::vector<std::size_t> starts(block_count(triangles_.size(), default_grain) + 1, 0);
    parallel_blocks(triangles_.size(), default_grain, [&](std::size_t begin, std::size_t end) {
        starts[begin / default_grain + 1] =
            static_cast<std::size_t>(std::count_if(triangles_.begin() + begin, triangles_.begin() + end, is_left));
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    Buffer<std::uint32_t> kept(triangle_count_);
    Buffer<Triangle> left(triangle_count_);
    parallel_blocks(triangles_.size(), default_grain, [&](std::size_t begin, std::size_t) {
        const std::size_t last = starts[begin / default_grain + 1];
        for (std::size_t i = begin, at = starts[begin / default_grain]; at < last; ++i) {  // With no branch.
            kept[at] = static_cast<std::uint32_t>(i);
            left[at].vertices = triangles_[i].vertices;
            at += is_left(triangles_[i]) ? 1 : 0;
        }
    });
    triangles_ = std::move(left);
    if (crosses_seams()) looks_ = gather(looks_, kept);
    if (removed_points_) removed_points_->keep_triangles(kept);
    for (std::uint32_t& end : section_ends_)
        end = static_cast<std::uint32_t>(std::ranges::lower_bound(kept, end) - kept.begin());
    link_corners();
}

void Simplifier::start_crossing_seams() {
    looks_.resize(triangles_.size());
    parallel_for(looks_.size(), [&](std::size_t i) {
        const auto [a, b, c] = triangles_[i].vertices;
        looks_[i] = {{{a, a}, {b, b}, {c, c}}};
    });
}

std::size_t Simplifier::section_of(std::uint32_t corner) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(section_ends_, corner / 4) - section_ends_.begin());
}

DetailLevel Simplifier::triangles() const {
    DetailLevel level{Buffer<std::uint32_t>(3 * triangles_.size())};
    parallel_for(triangles_.size(),
                 [&](std::size_t i) { std::ranges::copy(triangles_[i].vertices, &level.corners[3 * i]); });
    std::uint32_t first = 0;
    for (const std::uint32_t end : section_ends_) {
        level.sections.push_back({first, 3 * end - first});
        first = 3 * end;
    }
    return level;
}

}  // namespace kiln::offline
