// Klein, Liebich and Strasser, "Mesh Reduction with Error Control", 1996.
#include "shipping/removed_points.hpp"

#include "mesh/gather.hpp"
#include "scene/mesh.hpp"
#include "shipping/triangle_distance.hpp"

namespace kiln::offline {

RemovedPoints::RemovedPoints(std::span<const glm::vec3> positions, std::size_t triangle_count,
                             std::span<const std::uint32_t> seams)
    : positions_(positions),
      seams_(positions.size()),
      on_seam_(positions.size(), false),
      firsts_(triangle_count, none),
      nexts_(positions.size()),
      drifts_(positions.size()) {
    for (std::size_t i = 0; i < seams.size(); i += 3) add_seam(seams[i], seams[i + 1]);
}

void RemovedPoints::add_seam(std::uint32_t a, std::uint32_t b) {
    on_seam_[a] = on_seam_[b] = true;
    if (seams_[a].size() > seams_[b].size()) std::swap(a, b);
    if (a == b || std::ranges::count(seams_[a], b) > 0) return;
    seams_[a].push_back(b);
    seams_[b].push_back(a);
}

/// Among the triangles that the move leaves. Stops at one that is near enough.
RemovedPoints::Nearest RemovedPoints::nearest_triangle(std::uint32_t point, const Move& move, double enough) const {
    const glm::dvec3 p = positions_[point], to = positions_[move.to];
    Nearest nearest{none, HUGE_VAL};
    for (const Blade& blade : move.star) {
        if (blade.has(move.to)) continue;
        const double squared =
            squared_distance_to_triangle(p, to, positions_[blade.ahead], positions_[blade.behind], nearest.squared);
        if (squared < nearest.squared) nearest = {blade.triangle(), squared};
        if (squared <= enough) break;
    }
    if (nearest.triangle != none) return nearest;
    for (const Blade& blade : move.star) {
        const glm::dvec3 edge = glm::dvec3(positions_[blade.ahead == move.to ? blade.behind : blade.ahead]) - to;
        nearest.squared = std::min(nearest.squared, squared_distance_to_segment(p - to, edge));
    }
    return nearest;
}

/// To the seams of the point that moves, with that point at `start`.
float RemovedPoints::to_seams(std::uint32_t point, std::uint32_t start, const Move& move) const {
    const glm::vec3 offset = positions_[point] - positions_[start];
    double least = glm::dot(offset, offset);
    for (const std::uint32_t end : seams_[move.from])
        least = std::min(least, squared_distance_to_segment(offset, positions_[end] - positions_[start]));
    return static_cast<float>(least);
}

/// Whether the point's seam is one of those that move.
bool RemovedPoints::follows(std::uint32_t point, const Move& move) const {
    return drifts_[point] >= 0 && on_seam_[move.from] &&
           to_seams(point, move.from, move) <= 1.01F * drifts_[point] + 1e-6F;
}

float RemovedPoints::error_of(const Move& move, float limit) const {
    double error = 0;
    const glm::vec3 &from = positions_[move.from], &to = positions_[move.to];
    for (const std::uint32_t end : seams_[move.from]) {
        if (end != move.to) error = std::max(error, squared_distance_to_segment(from - to, positions_[end] - to));
    }
    if (on_seam_[move.from])
        error = std::max<double>({error, to_seams(move.to, move.from, move), to_seams(move.from, move.to, move)});
    if (error < limit) error = std::max(error, nearest_triangle(move.from, move, error).squared);
    for (const Blade& blade : move.star) {
        for (std::uint32_t point = firsts_[blade.triangle()]; point != none && error < limit; point = nexts_[point]) {
            if (follows(point, move)) error = std::max<double>(error, to_seams(point, move.to, move));
            error = std::max(error, nearest_triangle(point, move, error).squared);
        }
    }
    return static_cast<float>(error);
}

void RemovedPoints::apply(const Move& move) {
    ShortList<std::uint32_t, max_star_triangles + 1> lists;
    for (const Blade& blade : move.star) lists.push_back(std::exchange(firsts_[blade.triangle()], none));
    lists.push_back(move.from);
    nexts_[move.from] = none;
    drifts_[move.from] = on_seam_[move.from] ? 0.0F : -1.0F;
    if (on_seam_[move.from]) on_seam_[move.to] = true;
    for (std::uint32_t next : lists) {
        while (next != none) {
            const std::uint32_t point = std::exchange(next, nexts_[next]);
            if (follows(point, move)) drifts_[point] = to_seams(point, move.to, move);
            if (const std::uint32_t triangle = nearest_triangle(point, move, 0).triangle; triangle != none)
                nexts_[point] = std::exchange(firsts_[triangle], point);
        }
    }
    for (const std::uint32_t end : std::exchange(seams_[move.from], {})) {
        std::erase(seams_[end], move.from);
        add_seam(end, move.to);
    }
}

void RemovedPoints::keep_triangles(std::span<const std::uint32_t> kept) {
    firsts_ = gather(firsts_, kept);
}

}  // namespace kiln::offline
