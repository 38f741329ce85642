// One half-edge collapse: what it costs, whether it is allowed, and making it.
#include <cmath>

#include "shipping/simplifier.hpp"

namespace kiln::offline {

/// Also takes removed triangles out of the point's list. Fails if the point has too many triangles.
bool Simplifier::read_star(std::uint32_t point, Star& star) {
    star.clear();
    for (std::uint32_t* link = &first_corners_[point]; *link != none;) {
        const std::uint32_t corner = *link, k = corner % 4;
        Triangle& triangle = triangles_[corner / 4];
        if (triangle.points[0] == none) {
            *link = triangle.next[k];
            continue;
        }
        if (star.size() == max_star_triangles) return false;
        star.push_back({corner, triangle.points[k == 2 ? 0 : k + 1], triangle.points[k == 0 ? 2 : k - 1]});
        link = &triangle.next[k];
    }
    return true;
}

float Simplifier::estimate(std::uint32_t point, std::uint32_t to) const {
    const Quadric& quadric = quadrics_[point];
    const glm::vec3 offset = positions_[to] - positions_[point];
    // Dividing by the whole weight would give the mean, which hides a spike, and not dividing would overstate fine
    // detail. On flat ground the shortest edge goes first, which keeps stars small.
    return std::abs(quadric.at(offset)) / std::sqrt(quadric.weight) + 1e-7F * squared_length(offset);
}

/// A thin bar or strip lies in its own planes to the last, so the edges that a move leaves without a triangle count
/// too.
float Simplifier::lost_edges(const Star& star, std::uint32_t to) const {
    float cost = 0;
    for (const Blade& blade : star) {
        if (!blade.has(to)) continue;
        const std::uint32_t third = blade.ahead == to ? blade.behind : blade.ahead;
        const auto keeps = [&](const Blade& other) { return !other.has(to) && other.has(third); };
        if (std::ranges::any_of(star, keeps)) continue;
        bool kept = false;
        std::uint32_t corner = first_corners_[third];
        for (std::size_t steps = 0; corner != none && !kept && steps < max_star_triangles; ++steps) {
            const Triangle& triangle = triangles_[corner / 4];
            const auto is_own = [&](const Blade& own) { return own.corner / 4 == corner / 4; };
            kept = triangle.points[0] != none && std::ranges::count(triangle.points, to) > 0 &&
                   std::ranges::none_of(star, is_own);
            corner = triangle.next[corner % 4];
        }
        if (!kept) cost = std::max(cost, squared_length(positions_[third] - positions_[to]) / 2);
    }
    return cost;
}

bool Simplifier::flips(std::uint32_t point, const Star& star, std::uint32_t to) const {
    constexpr float least_cosine = 0.25F;
    return std::ranges::any_of(star, [&](const Blade& blade) {
        if (blade.has(to)) return false;
        const glm::vec3 &a = positions_[blade.ahead], edge = positions_[blade.behind] - a;
        const glm::vec3 before = glm::cross(edge, positions_[point] - a), after = glm::cross(edge, positions_[to] - a);
        const float agreement = glm::dot(before, after), area = squared_length(before);
        return area > 0 &&
               agreement * std::abs(agreement) <= least_cosine * least_cosine * area * squared_length(after);
    });
}

/// Whether each corner that moves finds a vertex of its own side of every seam at the other end of the edge.
bool Simplifier::keeps_to_seams(const Star& star, std::uint32_t to) const {
    return std::ranges::all_of(star, [&](const Blade& blade) {
        return std::ranges::any_of(star, [&](const Blade& other) {
            return other.has(to) && look(other.corner) == look(blade.corner) &&
                   section_of(other.corner) == section_of(blade.corner);
        });
    });
}

/// Reads the lists of the point's neighbours, but changes none.
Simplifier::Move Simplifier::best_move(std::uint32_t point, const Star& star) const {
    const Kind kind = kinds_[point];
    ShortList<Move, 2 * max_star_triangles> moves;
    for (const Blade& blade : star) {
        moves.push_back({blade.ahead, estimate(point, blade.ahead)});
        if (kind == Kind::open && star.starts_at(blade)) moves.push_back({blade.behind, estimate(point, blade.behind)});
    }
    Move best{none, no_move};
    while (!moves.empty()) {
        Move move = moves.take(*std::ranges::min_element(moves, {}, &Move::cost));
        if (removed_points_) move.cost *= 0.1F;  // The quadric then only breaks ties, and holds soft creases.
        if (!(move.cost < best.cost)) break;
        if (flips(point, star, move.to)) continue;
        if (kind != Kind::plain && !crosses_seams_ && !keeps_to_seams(star, move.to)) continue;
        if (removed_points_) move.cost += removed_points_->error_of({point, move.to, star}, best.cost - move.cost);
        if (kind != Kind::plain || star.size() < 3) move.cost = std::max(move.cost, lost_edges(star, move.to));
        if (move.cost < best.cost) best = move;
    }
    return best;
}

/// The normal and the paint each follow the edge if a triangle on the edge shares them, and else stay as they are.
Look Simplifier::look_after(std::uint32_t point, const Blade& blade, const Star& removed, std::uint32_t to) const {
    const Look before = look(blade.corner);
    const Buffer<glm::vec3>& normals = mesh_.normals.values;
    Look after = before;
    for (const Blade& other : removed) {
        if (section_of(other.corner) != section_of(blade.corner)) continue;
        const Look &here = look(other.corner), &there = look_at(other.corner, to);
        if (normals[here.shading] == normals[before.shading]) after.shading = there.shading;
        if (same_paint(mesh_, here.paint, before.paint)) after.paint = there.paint;
        if (here == before) break;
    }
    if (!crosses_seams_ || glm::dot(normals[before.shading], normals[after.shading]) > 0.97F) return after;
    // A wide face that swallows a rounded edge must not take on the edge's normal.
    const glm::vec3 &a = positions_[blade.ahead], edge = positions_[blade.behind] - a;
    const float area = squared_length(glm::cross(edge, positions_[point] - a));
    if (4 * squared_length(positions_[to] - positions_[point]) * squared_length(edge) < area)
        after.shading = before.shading;
    return after;
}

/// Returns how many triangles it removed.
std::size_t Simplifier::collapse(std::uint32_t point, const Star& star, std::uint32_t to) {
    if (removed_points_) removed_points_->apply({point, to, star});
    Star removed;
    for (const Blade& blade : star) {
        if (blade.has(to)) removed.push_back(blade);
    }
    const bool simple = kinds_[point] == Kind::plain && !crosses_seams_;
    const Look arrival = look_at(removed.begin()->corner, to);
    Kind kind = kinds_[point];
    for (const Blade& blade : star) {
        for (const std::uint32_t other : {blade.ahead, blade.behind}) {
            if (kinds_[other] != Kind::pinned) costs_[other] = stale_cost;
        }
        if (blade.has(to)) continue;
        const Look after = look(blade.corner) = simple ? arrival : look_after(point, blade, removed, to);
        if (after != arrival) kind = std::max(kind, Kind::seam);
        Triangle& triangle = triangles_[blade.corner / 4];
        triangle.points[blade.corner % 4] = to;
        triangle.next[blade.corner % 4] = std::exchange(first_corners_[to], blade.corner);
    }
    for (const Blade& blade : removed) triangles_[blade.corner / 4].points[0] = none;

    quadrics_[to].add(quadrics_[point], positions_[to] - positions_[point]);
    kinds_[to] = std::max(kinds_[to], kind);
    first_corners_[point] = none;
    destinations_[point] = to;
    costs_[point] = no_move;
    return removed.size();
}

}  // namespace kiln::offline
