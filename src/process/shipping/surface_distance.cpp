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
#include "mesh/gather.hpp"
#include "mesh/vertices.hpp"
#include "scene/box.hpp"
#include "shared/lanes.hpp"
#include "shipping/triangle_distance.hpp"

namespace kiln::offline {
namespace {

// Distances in this file are squared.

double to_box(const glm::dvec3& p, const Box& box) {
    const glm::dvec3 outside = p - glm::min(glm::max(p, glm::dvec3(box.lower)), glm::dvec3(box.upper));
    return glm::dot(outside, outside);
}

}  // namespace

/// A balanced tree of boxes. Node n has the children 2n and 2n + 1, which halve its leaves. A leaf is a run of
/// triangles that touch, so a mesh in the order of the vertex cache leaves little to sort.
class TriangleTree {
public:
    /// In triangles. A leaf ends at a triangle that does not touch it, once it has the least.
    struct LeafSize {
        std::size_t least, most;
    };

    struct Search {
        double enough = 0;  ///< Once a triangle is this near, no nearer one is looked for.
        std::size_t triangle = 0;
        glm::dvec3 point{0};
        double distance = 0;
    };

    TriangleTree(std::span<const glm::vec3> positions, std::span<const std::uint32_t> corners, LeafSize leaf_size)
        : positions_(positions), corners_(corners) {
        std::vector<Buffer<Leaf>> blocks(block_count(corners.size() / 3, default_grain));
        parallel_blocks(corners.size() / 3, default_grain, [&](std::size_t begin, std::size_t end) {
            blocks[begin / default_grain] = runs(begin, end, leaf_size);
        });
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

    Buffer<Leaf> runs(std::size_t begin, std::size_t end, LeafSize leaf_size) const {
        using format::Lanes;
        const auto corner = [&](std::size_t i) {
            const glm::vec3& position = positions_[corners_[i]];
            return Lanes::of(position.x, position.y, position.z, 0);
        };
        const auto vector = [](Lanes lanes) {
            std::array<float, 4> values;
            lanes.store(values.data());
            return glm::vec3(values[0], values[1], values[2]);
        };
        Buffer<Leaf> leaves;
        for (std::size_t first = begin, i = begin; first < end; first = i) {
            Lanes lower = corner(3 * i), upper = lower;
            for (; i < std::min(end, first + leaf_size.most); ++i) {
                const Lanes a = corner(3 * i), b = corner(3 * i + 1), c = corner(3 * i + 2);
                const Lanes least = a.lesser(b).lesser(c), most = a.greater(b).greater(c);
                const bool apart = (lower - most).greater(least - upper).any_positive();
                if (apart && i - first >= leaf_size.least) break;
                lower = lower.lesser(least);
                upper = upper.greater(most);
            }
            leaves.push_back({{vector(lower), vector(upper)},
                              static_cast<std::uint32_t>(first),
                              static_cast<std::uint32_t>(i - first)});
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

namespace {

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

/// Calls cover(begin, end, search) on blocks of the numbers below `count`, and returns the greatest distance found.
template <class Cover>
double greatest_of(std::size_t count, std::size_t grain, double at_least, const Cover& cover) {
    std::vector<double> greatest(block_count(count, grain) + 1, at_least);
    parallel_blocks(count, grain, [&](std::size_t begin, std::size_t end) {
        TriangleTree::Search search{at_least};
        cover(begin, end, search);
        greatest[begin / grain] = search.enough;
    });
    return std::ranges::max(greatest);
}

using Positions = std::span<const glm::vec3>;
using Corners = std::span<const std::uint32_t>;

/// Returns the corners of the triangles that are larger than the spacing.
Buffer<std::uint32_t> large_triangles(Positions positions, Corners corners, double spacing) {
    return find_in_blocks(corners.size() / 3, [&](std::size_t begin, std::size_t end, Buffer<std::uint32_t>& large) {
        for (std::size_t i = 3 * begin; i < 3 * end; i += 3) {
            const glm::vec3 &a = positions[corners[i]], &b = positions[corners[i + 1]], &c = positions[corners[i + 2]];
            const float longest =
                std::max(std::max(glm::dot(a - b, a - b), glm::dot(b - c, b - c)), glm::dot(c - a, c - a));
            if (longest > spacing) large.append(corners.subspan(i, 3));
        }
    });
}

double farthest_inside(Positions positions, Corners large, double spacing, const TriangleTree& tree, double at_least) {
    return greatest_of(large.size() / 3, 2048, at_least, [&](std::size_t begin, std::size_t end, auto& search) {
        for (std::size_t i = 3 * begin; i < 3 * end; i += 3)
            cover_inside({positions[large[i]], positions[large[i + 1]], positions[large[i + 2]]}, spacing, tree,
                         search);
    });
}

double farthest_corner(Positions positions, Corners corners, const TriangleTree& tree, double at_least) {
    Renumbering used(positions.size());
    for (const std::uint32_t vertex : corners) used(vertex);
    return greatest_of(used.seen().size(), 4096, at_least, [&](std::size_t begin, std::size_t end, auto& search) {
        for (std::size_t i = begin; i < end; ++i) tree.cover(positions[used.seen()[i]], search);
    });
}

double farthest_sifted(Positions positions, const Surface::Sift& sift, const TriangleTree& tree, double at_least) {
    return greatest_of(positions.size(), default_grain, at_least,
                       [&](std::size_t begin, std::size_t end, auto& search) {
                           sift(begin, end, search.enough, [&](std::uint32_t vertex) {
                               tree.cover(positions[vertex], search);
                               return search.enough;
                           });
                       });
}

}  // namespace

Surface::Surface(Positions positions, Corners corners, double diagonal)
    : positions_(positions),
      corners_(corners),
      spacing_(diagonal * diagonal / (32 * 32)),
      large_(large_triangles(positions, corners, spacing_)) {}

Surface::~Surface() = default;

float Surface::distance_to(Corners coarse, float at_least, const Sift& sift) {
    if (corners_.empty() || coarse.empty()) return at_least;
    // A tree that is seldom searched is better quick to build.
    constexpr TriangleTree::LeafSize small_leaf{1, 8}, large_leaf{24, 64};
    const bool few_searches = sift && 256 * large_.size() < coarse.size();
    const TriangleTree tree(positions_, coarse, few_searches ? large_leaf : small_leaf);
    double greatest = double{at_least} * at_least;
    greatest = sift ? farthest_sifted(positions_, sift, tree, greatest)
                    : farthest_corner(positions_, corners_, tree, greatest);
    greatest = farthest_inside(positions_, large_, spacing_, tree, greatest);

    if (const Buffer<std::uint32_t> large = large_triangles(positions_, coarse, spacing_); !large.empty() || !sift) {
        if (!tree_) tree_ = std::make_unique<TriangleTree>(positions_, corners_, small_leaf);
        if (!sift) greatest = farthest_corner(positions_, coarse, *tree_, greatest);
        greatest = farthest_inside(positions_, large, spacing_, *tree_, greatest);
    }
    return static_cast<float>(std::min(std::sqrt(greatest), double{std::numeric_limits<float>::max()}));
}

}  // namespace kiln::offline
