// Cignoni, Rocchini and Scopigno, "Metro: Measuring Error on Simplified Surfaces", 1998.
#include "shipping/surface_distance.hpp"

#include <array>
#include <glm/common.hpp>
#include <glm/vector_relational.hpp>
#include <limits>
#include <tuple>
#include <vector>

#include "base/buffer.hpp"
#include "base/parallel.hpp"
#include "scene/box.hpp"
#include "shipping/triangle_distance.hpp"

namespace kiln::offline {
namespace {

// Distances in this file are squared.

double to_box(const glm::dvec3& p, const Box& box) {
    const glm::dvec3 outside = p - glm::min(glm::max(p, glm::dvec3(box.lower)), glm::dvec3(box.upper));
    return glm::dot(outside, outside);
}

/// A balanced tree of boxes. Node n has the children 2n and 2n + 1, which halve its leaves. A leaf is a run of
/// triangles that touch, so a mesh in the order of the vertex cache leaves little to sort.
class TriangleTree {
public:
    struct Search {
        double enough = 0;  ///< Once a triangle is this near, no nearer one is looked for.
        std::size_t triangle = 0;
        glm::dvec3 point{0};
        double distance = 0;
    };

    TriangleTree(std::span<const glm::vec3> positions, std::span<const std::uint32_t> corners)
        : positions_(positions), corners_(corners) {
        std::vector<Buffer<Leaf>> blocks(block_count(corners.size() / 3, default_grain));
        parallel_blocks(corners.size() / 3, default_grain,
                        [&](std::size_t begin, std::size_t end) { blocks[begin / default_grain] = runs(begin, end); });
        for (const Buffer<Leaf>& block : blocks) leaves_.append(block);
        boxes_.resize(4 * leaves_.size());
        build(1, 0, leaves_.size());
    }

    /// Raises search.enough to the point's distance. Starts with the triangle of the last search, which is often near.
    void cover(const glm::dvec3& point, Search& search) const {
        search.point = point;
        search.distance = distance(point, search.triangle, HUGE_VAL);
        visit(1, 0, leaves_.size(), search);
        search.enough = std::max(search.enough, search.distance);
    }

    double distance(const glm::dvec3& point, std::size_t triangle, double limit) const {
        const std::uint32_t* v = &corners_[3 * triangle];
        return squared_distance_to_triangle(point, positions_[v[0]], positions_[v[1]], positions_[v[2]], limit);
    }

private:
    struct Leaf {
        Box box;
        std::uint32_t first, count;
    };

    Buffer<Leaf> runs(std::size_t begin, std::size_t end) const {
        constexpr std::uint32_t leaf_size = 8;
        Buffer<Leaf> leaves;
        for (std::size_t i = begin; i < end; ++i) {
            Box box;
            for (const std::uint32_t vertex : corners_.subspan(3 * i, 3)) box.add(positions_[vertex]);
            if (leaves.empty() || leaves.back().count == leaf_size ||
                glm::any(glm::lessThan(box.upper, leaves.back().box.lower)) ||
                glm::any(glm::lessThan(leaves.back().box.upper, box.lower))) {
                leaves.push_back({box, static_cast<std::uint32_t>(i), 0});
            }
            leaves.back().box.add(box);
            ++leaves.back().count;
        }
        return leaves;
    }

    // NOLINTNEXTLINE(misc-no-recursion): at most 30 deep.
    void build(std::size_t node, std::size_t begin, std::size_t end) {
        if (end - begin == 1) {
            boxes_[node] = leaves_[begin].box;
            return;
        }
        const auto middle = [](const Leaf& leaf) { return leaf.box.lower / 4.0F + leaf.box.upper / 4.0F; };
        Box spread;
        for (std::size_t i = begin; i < end; i += (end - begin) / 64 + 1) spread.add(middle(leaves_[i]));
        const glm::vec3 size = spread.upper - spread.lower;
        const int axis = size.x >= std::max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
        const std::array cuts{begin, (begin + end) / 2, end};
        std::nth_element(leaves_.begin() + begin, leaves_.begin() + cuts[1], leaves_.begin() + end,
                         [&](const Leaf& a, const Leaf& b) { return middle(a)[axis] < middle(b)[axis]; });
        if (end - begin > default_grain / 4) {
            parallel_tasks(2, [&](std::size_t half) { build(2 * node + half, cuts[half], cuts[half + 1]); });
        } else {
            for (std::size_t half = 0; half < 2; ++half) build(2 * node + half, cuts[half], cuts[half + 1]);
        }
        boxes_[node] = boxes_[2 * node];
        boxes_[node].add(boxes_[2 * node + 1]);
    }

    // NOLINTNEXTLINE(misc-no-recursion): at most 30 deep.
    void visit(std::size_t node, std::size_t begin, std::size_t end, Search& search) const {
        if (search.distance <= search.enough) return;
        if (end - begin == 1) {
            const Leaf& leaf = leaves_[begin];
            for (std::size_t i = leaf.first; i < leaf.first + leaf.count && search.distance > search.enough; ++i) {
                const double candidate = distance(search.point, i, search.distance);
                if (candidate < search.distance) std::tie(search.distance, search.triangle) = std::pair(candidate, i);
            }
            return;
        }
        const std::array cuts{begin, (begin + end) / 2, end};
        const std::array least{to_box(search.point, boxes_[2 * node]), to_box(search.point, boxes_[2 * node + 1])};
        const std::size_t nearer = least[1] < least[0] ? 1 : 0;
        for (const std::size_t half : {nearer, 1 - nearer}) {
            if (least[half] < search.distance) visit(2 * node + half, cuts[half], cuts[half + 1], search);
        }
    }

    std::span<const glm::vec3> positions_;
    std::span<const std::uint32_t> corners_;
    Buffer<Leaf> leaves_;
    Buffer<Box> boxes_;
};

using TrianglePoints = std::array<glm::dvec3, 3>;

/// Turns the triangle so that its longest edge comes first, and returns that edge's length.
double longest_edge_first(TrianglePoints& t) {
    const auto length = [&](std::size_t i) { return glm::dot(t[(i + 1) % 3] - t[i], t[(i + 1) % 3] - t[i]); };
    const std::array lengths{length(0), length(1), length(2)};
    const auto longest = std::ranges::max_element(lengths);
    std::rotate(t.begin(), t.begin() + (longest - lengths.begin()), t.end());
    return *longest;
}

// NOLINTNEXTLINE(misc-no-recursion): every second step shortens the edges, down to the spacing.
void cover_inside(TrianglePoints t, double spacing, const TriangleTree& tree, TriangleTree::Search& search) {
    if (longest_edge_first(t) <= spacing) return;
    const glm::dvec3 middle = (t[0] + t[1]) / 2.0;
    tree.cover(middle, search);
    // The distance to one triangle is convex, so it is greatest at a corner.
    const auto is_near = [&](const glm::dvec3& p) {
        return tree.distance(p, search.triangle, search.enough) <= search.enough;
    };
    if (std::ranges::all_of(t, is_near)) return;
    if (t[2] == t[0] || t[2] == t[1]) t[2] = middle;  // A segment's halves are segments.
    cover_inside({t[0], middle, t[2]}, spacing, tree, search);
    cover_inside({middle, t[1], t[2]}, spacing, tree, search);
}

/// Calls cover(i, search) for each i below `count`, and returns the greatest distance found.
template <class Cover>
double greatest_of(std::size_t count, std::size_t grain, double at_least, const Cover& cover) {
    std::vector<double> greatest(block_count(count, grain) + 1, at_least);
    parallel_blocks(count, grain, [&](std::size_t begin, std::size_t end) {
        TriangleTree::Search search{at_least};
        for (std::size_t i = begin; i < end; ++i) cover(i, search);
        greatest[begin / grain] = search.enough;
    });
    return std::ranges::max(greatest);
}

double spacing_of(const SurfacePair& pair) {
    return pair.diagonal * pair.diagonal / (32 * 32);
}

TrianglePoints corners_at(const SurfacePair& pair, const std::uint32_t* v) {
    return {pair.positions[v[0]], pair.positions[v[1]], pair.positions[v[2]]};
}

/// Returns the corners of the triangles that are larger than the spacing.
Buffer<std::uint32_t> large_triangles(const SurfacePair& pair, std::span<const std::uint32_t> corners) {
    std::vector<Buffer<std::uint32_t>> blocks(block_count(corners.size() / 3, default_grain));
    parallel_for(corners.size() / 3, [&](std::size_t i) {
        const glm::vec3 &a = pair.positions[corners[3 * i]], &b = pair.positions[corners[3 * i + 1]],
                        &c = pair.positions[corners[3 * i + 2]];
        const float longest = std::max({glm::dot(a - b, a - b), glm::dot(b - c, b - c), glm::dot(c - a, c - a)});
        if (longest > spacing_of(pair)) blocks[i / default_grain].append(corners.subspan(3 * i, 3));
    });
    Buffer<std::uint32_t> large;
    for (const Buffer<std::uint32_t>& block : blocks) large.append(block);
    return large;
}

double farthest_inside(const SurfacePair& pair, std::span<const std::uint32_t> large, const TriangleTree& tree,
                       double at_least) {
    const double spacing = spacing_of(pair);
    return greatest_of(large.size() / 3, 2048, at_least, [&](std::size_t i, TriangleTree::Search& search) {
        cover_inside(corners_at(pair, &large[3 * i]), spacing, tree, search);
    });
}

double farthest_corner(const SurfacePair& pair, std::span<const std::uint32_t> corners, const TriangleTree& tree,
                       double at_least) {
    Buffer<std::uint8_t> used(pair.positions.size(), pair.is_near ? 1 : 0);
    if (!pair.is_near) {
        for (const std::uint32_t vertex : corners) used[vertex] = 1;
    }
    return greatest_of(used.size(), default_grain, at_least, [&](std::size_t i, TriangleTree::Search& search) {
        if (used[i] != 0 && !(pair.is_near && pair.is_near(static_cast<std::uint32_t>(i), search.enough)))
            tree.cover(pair.positions[i], search);
    });
}

}  // namespace

float hausdorff_distance(const SurfacePair& pair, float at_least) {
    if (pair.fine.empty() || pair.coarse.empty()) return at_least;
    const TriangleTree coarse(pair.positions, pair.coarse);
    double greatest = farthest_corner(pair, pair.fine, coarse, double{at_least} * at_least);
    greatest = farthest_inside(pair, large_triangles(pair, pair.fine), coarse, greatest);

    if (const Buffer<std::uint32_t> large = large_triangles(pair, pair.coarse); !large.empty() || !pair.is_near) {
        const TriangleTree fine(pair.positions, pair.fine);
        if (!pair.is_near) greatest = farthest_corner(pair, pair.coarse, fine, greatest);
        greatest = farthest_inside(pair, large, fine, greatest);
    }
    return static_cast<float>(std::min(std::sqrt(greatest), double{std::numeric_limits<float>::max()}));
}

}  // namespace kiln::offline
