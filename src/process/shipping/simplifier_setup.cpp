// What the simplifier learns of the full mesh: its points, their quadrics, and its seams and open edges.
#include <atomic>
#include <cmath>

#include "mesh/first_equal.hpp"
#include "mesh/gather.hpp"
#include "shipping/simplifier.hpp"
#include "shipping/surface_distance.hpp"

namespace kiln::offline {

Simplifier::Simplifier(const CookedMesh& mesh, std::span<const glm::vec3> pose,
                       const std::function<bool(std::uint32_t)>& is_shared)
    : mesh_(mesh),
      points_(first_equal(
          pose.size(), [&](std::size_t i) { return hash_in(0, pose[i]); },
          [&](std::uint32_t a, std::uint32_t b) {
              return pose[a] == pose[b] && mesh.positions[a] == mesh.positions[b];
          })),
      followers_(pose.size()),
      positions_(pose.size()),
      first_corners_(pose.size()),
      kinds_(pose.size()),
      quadrics_(pose.size()),
      costs_(pose.size()) {
    // Areas are squared, and squared again, so the mesh gets a size at which floats hold the eighth power of a length.
    const double diagonal = diagonal_of(mesh.bounds());
    scale_ = diagonal > 0 ? std::ldexp(1.0, 8 - std::ilogb(diagonal)) : 1;
    diagonal_ = static_cast<float>(diagonal * scale_);
    parallel_for(pose.size(), [&](std::size_t i) {
        positions_[i] = glm::dvec3(pose[i]) * scale_;
        followers_[i] = static_cast<std::uint32_t>(i);
    });

    copy_triangles();
    link_corners();
    seams_ = find_in_blocks(pose.size(), [&](std::size_t begin, std::size_t end, Buffer<std::uint32_t>& seams) {
        for (auto point = static_cast<std::uint32_t>(begin); point < end; ++point) describe_point(point, seams);
    });
    hard_edged_ = share_on_seams() > 1.0 / 3;
    pin_open_edges(is_shared);
    if (hard_edged_) start_crossing_seams();
    if (hard_edged_ && pose.size() <= patch_points) removed_points_.emplace(positions_, triangles_.size(), seams_);
}

/// How much it shows, from 0 to 1, if the edge between two blades shifts. A soft crease shows less than a change of
/// paint.
float Simplifier::seam_weight(const Blade& blade, const Blade& next) const {
    if (section_of(blade.corner) != section_of(next.corner)) return 1;
    const auto between = [&](const Look& a, const Look& b) {
        if (!same_paint(mesh_, a.paint, b.paint)) return 1.0F;
        return std::min(1.0F, 4 * squared_length(mesh_.normals.values[a.shading] - mesh_.normals.values[b.shading]));
    };
    return std::max(between(look(blade.corner), look(next.corner)),
                    between(look_at(blade.corner, blade.ahead), look_at(next.corner, blade.ahead)));
}

void Simplifier::describe_point(std::uint32_t point, Buffer<std::uint32_t>& seams) {
    Star star;
    using format::Lanes;
    Quadric& quadric = quadrics_[point] = {};
    Kind& kind = kinds_[point] = !read_star(point, star) ? Kind::pinned : star.empty() ? Kind::gone : Kind::plain;
    costs_[point] = no_move;
    if (kind != Kind::plain) return;

    const auto vertex_of = [&](const Blade& blade) { return triangles_[blade.triangle()].vertices[blade.corner % 4]; };
    std::uint64_t unmatched = 0;
    std::uint32_t first = none, last = 0;
    for (const Blade& blade : star) {
        // In a closed star each neighbour is once ahead and once behind.
        unmatched += hash_in(hash_in(0, blade.ahead), 0) - hash_in(hash_in(0, blade.behind), 0);
        if (vertex_of(blade) != vertex_of(star[0])) kind = Kind::seam;
        first = std::min(first, blade.corner);
        last = std::max(last, blade.corner);
    }
    if (unmatched != 0 || last / 4 >= section_ends_[section_of(first)]) kind = Kind::seam;

    const FourVectors origin = FourVectors::all(positions_[point]);
    FourVectors squares = FourVectors::all(glm::vec3(0)), products = squares;
    for (std::size_t i = 0; i < star.size(); i += 4) {
        const FourVectors normal = (ends_of(star, i, &Blade::ahead, positions_) - origin)
                                       .cross(ends_of(star, i, &Blade::behind, positions_) - origin);
        const Lanes area = normal.dot(normal), least = Lanes::all(1e-30F);
        const Lanes in_star = Lanes::all(static_cast<float>(star.size() - i)) - Lanes::of(0, 1, 2, 3);
        const FourVectors scaled =
            normal * in_star.lesser(area - least).choose(Lanes::all(1) / area.greater(least), Lanes::all(0));
        squares = squares + FourVectors{scaled.x * normal.x, scaled.y * normal.y, scaled.z * normal.z};
        products = products + FourVectors{scaled.x * normal.y, scaled.y * normal.z, scaled.z * normal.x};
    }
    quadric = {.squares = squares.sum(), .products = products.sum(), .weight = static_cast<float>(star.size())};
    if (kind != Kind::plain) hold_seams(point, star, seams);
    costs_[point] = least_estimate(point, star);
}

/// Adds the point's seams and open edges to its quadric, and lists those that show.
void Simplifier::hold_seams(std::uint32_t point, const Star& star, Buffer<std::uint32_t>& seams) {
    constexpr float seam_stiffness = 3;  // In triangles.
    Quadric& quadric = quadrics_[point];
    int sharp = 0;
    const auto hold_edge = [&](std::uint32_t end, float weight, bool listed) {
        if (weight == 1) ++sharp;
        // The distance to a line is that to two planes through it.
        const glm::vec3 edge = positions_[end] - positions_[point];
        const float length = squared_length(edge);
        if (length > 1e-30F) {
            quadric.squares += weight * seam_stiffness;
            quadric.add_plane(edge, -weight * seam_stiffness / length);
        }
        if (listed) seams.append({{point, end, end}});
    };
    for (const Blade& blade : star) {
        const Blade* next = star.after(blade);
        const bool starts_star = star.starts_at(blade);
        if (starts_star) hold_edge(blade.behind, 1, false);
        if (next == nullptr) {
            hold_edge(blade.ahead, 1, true);
        } else if (const float weight = seam_weight(blade, *next); weight > 0) {
            hold_edge(blade.ahead, weight, weight == 1 && point < blade.ahead);
        }
        if (starts_star || next == nullptr) kinds_[point] = Kind::open;
    }
    if (sharp == 1) quadric.squares += seam_stiffness;  // A seam's end must not slide along it either.
}

double Simplifier::share_on_seams() const {
    std::atomic<std::size_t> points = 0, on_seams = 0;
    parallel_blocks(kinds_.size(), default_grain, [&](std::size_t begin, std::size_t end) {
        const auto count_of = [&](Kind kind) {
            return static_cast<std::size_t>(std::count(kinds_.begin() + begin, kinds_.begin() + end, kind));
        };
        points += end - begin - count_of(Kind::gone);
        std::size_t count = count_of(Kind::seam);
        for (auto i = static_cast<std::uint32_t>(begin); i < end; ++i) {
            if ((kinds_[i] == Kind::open || kinds_[i] == Kind::pinned) && is_split(i)) ++count;
        }
        on_seams += count;
    });
    return points == 0 ? 0 : static_cast<double>(on_seams) / static_cast<double>(points);
}

bool Simplifier::is_split(std::uint32_t point) const {
    const std::uint32_t first = first_corners_[point];
    for (std::uint32_t corner = first; corner != none; corner = triangles_[corner / 4].next[corner % 4]) {
        if (look(corner) != look(first)) return true;
    }
    return false;
}

/// Another mesh or model may meet an open edge. Hard-edged art, though, is built of open parts that are sunk into each
/// other, so there only the edges stay that another mesh does meet, or that lie in a side of the box, as a tile's do.
void Simplifier::pin_open_edges(const std::function<bool(std::uint32_t)>& is_shared) {
    const Box box = mesh_.bounds();
    const glm::vec3 margin = (box.upper - box.lower) * 1e-4F;
    const auto sides = [&](std::uint32_t point) {
        unsigned bits = 0;
        for (int axis = 0; axis < 3; ++axis) {
            const float at = mesh_.positions[point][axis];
            bits = bits << 2 | (at <= box.lower[axis] + margin[axis] ? 2U : 0U) |
                   (at >= box.upper[axis] - margin[axis] ? 1U : 0U);
        }
        return bits;
    };
    parallel_for(kinds_.size(), [&](std::size_t i) {
        if (kinds_[i] != Kind::open) return;
        const auto point = static_cast<std::uint32_t>(i);
        Star star;
        read_star(point, star);
        const auto runs_along_side = [&](const Blade& blade) {
            return ((sides(point) & sides(blade.ahead)) != 0 && star.after(blade) == nullptr) ||
                   ((sides(point) & sides(blade.behind)) != 0 && star.starts_at(blade));
        };
        if (hard_edged_ && !is_shared(point) && std::ranges::none_of(star, runs_along_side)) return;
        kinds_[i] = Kind::pinned;
        costs_[i] = no_move;
    });
}

}  // namespace kiln::offline
