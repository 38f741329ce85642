// What the simplifier learns of the full mesh: its points, their quadrics, and its seams and open edges.
#include <cmath>
#include <numeric>

#include "mesh/first_equal.hpp"
#include "shipping/simplifier.hpp"
#include "shipping/surface_distance.hpp"

namespace kiln::offline {

Simplifier::Simplifier(const CookedMesh& mesh, std::span<const glm::vec3> pose,
                       const std::function<bool(std::uint32_t)>& is_shared)
    : mesh_(mesh),
      triangles_(mesh.corners.size() / 3),
      looks_(triangles_.size()),
      points_(first_equal(
          pose.size(), [&](std::size_t i) { return hash_in(0, pose[i]); },
          [&](std::uint32_t a, std::uint32_t b) {
              return pose[a] == pose[b] && mesh.positions[a] == mesh.positions[b];
          })),
      destinations_(pose.size()),
      positions_(pose.size()),
      first_corners_(pose.size(), none),
      kinds_(pose.size()),
      quadrics_(pose.size()),
      costs_(pose.size()) {
    // Areas are squared, and squared again, so the mesh gets a size at which floats hold the eighth power of a length.
    const double diagonal = diagonal_of(mesh.bounds());
    const double scale = diagonal > 0 ? std::ldexp(1.0, 8 - std::ilogb(diagonal)) : 1;
    diagonal_ = static_cast<float>(diagonal * scale);
    parallel_for(pose.size(), [&](std::size_t i) { positions_[i] = glm::dvec3(pose[i]) * scale; });

    link_corners();
    std::vector<Buffer<std::uint32_t>> seams(block_count(pose.size(), default_grain));
    parallel_for(pose.size(),
                 [&](std::size_t i) { destinations_[i] = first_corners_[points_[i]] == none ? none : points_[i]; });
    parallel_for(pose.size(),
                 [&](std::size_t i) { describe_point(static_cast<std::uint32_t>(i), seams[i / default_grain]); });
    for (const Buffer<std::uint32_t>& block : seams) seams_.append(block);
    crosses_seams_ = hard_edged_ = share_on_seams() > 1.0 / 3;
    pin_open_edges(is_shared);
    if (hard_edged_ && pose.size() <= patch_points) removed_points_.emplace(positions_, triangles_.size(), seams_);
}

void Simplifier::link_corners() {
    std::vector<std::size_t> counts(block_count(triangles_.size(), default_grain), 0);
    parallel_blocks(triangles_.size(), default_grain, [&](std::size_t begin, std::size_t end) {
        std::size_t count = 0;
        for (std::size_t i = begin; i < end; ++i) {
            const std::uint32_t* v = &mesh_.corners[3 * i];
            const std::uint32_t a = points_[v[0]], b = points_[v[1]], c = points_[v[2]];
            const bool has_three = a != b && b != c && c != a;
            triangles_[i].points = {has_three ? a : none, b, c};
            looks_[i] = {{{v[0], v[0]}, {v[1], v[1]}, {v[2], v[2]}}};
            count += has_three ? 1 : 0;
        }
        counts[begin / default_grain] = count;
    });
    triangle_count_ = std::accumulate(counts.begin(), counts.end(), std::size_t{0});
    for (std::uint32_t i = 0; i < triangles_.size(); ++i) {
        Triangle& triangle = triangles_[i];
        if (triangle.points[0] == none) continue;
        for (std::uint32_t k = 0; k < 3; ++k)
            triangle.next[k] = std::exchange(first_corners_[triangle.points[k]], 4 * i + k);
    }
}

std::size_t Simplifier::section_of(std::uint32_t corner) const {
    const auto after = std::ranges::upper_bound(mesh_.sections, corner / 4 * 3, {}, &MeshSection::first_corner);
    return static_cast<std::size_t>(after - mesh_.sections.begin()) - 1;
}

const Look& Simplifier::look_at(std::uint32_t corner, std::uint32_t point) const {
    const auto& points = triangles_[corner / 4].points;
    return looks_[corner / 4][points[0] == point ? 0 : points[1] == point ? 1 : 2];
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
    Quadric& quadric = quadrics_[point] = {};
    Kind& kind = kinds_[point] = read_star(point, star) && !star.empty() ? Kind::plain : Kind::pinned;
    costs_[point] = no_move;
    if (kind == Kind::pinned) return;

    const glm::vec3 origin = positions_[point];
    std::uint64_t unmatched = 0;
    for (const Blade& blade : star) {
        const glm::vec3 normal = glm::cross(positions_[blade.ahead] - origin, positions_[blade.behind] - origin);
        const float area = squared_length(normal);
        if (area > 1e-30F) quadric.add_plane(normal, 1 / area);
        // In a closed star each neighbour is once ahead and once behind.
        unmatched += hash_in(hash_in(0, blade.ahead), 0) - hash_in(hash_in(0, blade.behind), 0);
        if (look(blade.corner) != look(star.begin()->corner)) kind = Kind::seam;
    }
    quadric.weight = static_cast<float>(star.size());
    // A list runs from the last triangle to the first, and sections are ranges of triangles.
    if (unmatched != 0 || section_of(star.begin()->corner) != section_of((star.end() - 1)->corner)) kind = Kind::seam;
    costs_[point] = stale_cost;
    if (kind == Kind::plain) {
        costs_[point] = no_move;
        for (const Blade& blade : star) costs_[point] = std::min(costs_[point], estimate(point, blade.ahead));
    } else {
        hold_seams(point, star, seams);
    }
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
    std::size_t points = 0, on_seams = 0;
    for (std::size_t i = 0; i < kinds_.size(); ++i) {
        if (destinations_[i] != i) continue;
        ++points;
        if (kinds_[i] == Kind::seam || (kinds_[i] != Kind::plain && is_split(static_cast<std::uint32_t>(i))))
            ++on_seams;
    }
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
