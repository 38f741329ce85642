#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "scene/cooked_scene.hpp"
#include "shipping/looks.hpp"
#include "shipping/quadric.hpp"
#include "shipping/removed_points.hpp"
#include "shipping/star.hpp"

namespace kiln::offline {

/// Removes triangles by moving one point after another onto a neighbour, the cheapest move first. A point is the first
/// of the vertices that share a position and deform alike, so the surface never tears along a seam.
///
/// Seams and open edges hold their shape as the surface does. Where many points lie on seams, as in hard-edged art, a
/// point may also leave its seam, and the corners that go with it keep their own look.
class Simplifier {
public:
    /// `pose` holds the positions to judge by. `is_shared` tells the vertices at which another mesh meets this one.
    Simplifier(const CookedMesh& mesh, std::span<const glm::vec3> pose,
               const std::function<bool(std::uint32_t vertex)>& is_shared);

    /// Goes down to about `target` triangles, by moves whose estimated error is at most `limit` times the diagonal.
    void simplify(std::size_t target, float limit);

    /// Whether over a third of the full mesh's points lie on seams.
    bool is_hard_edged() const { return hard_edged_; }

    std::size_t triangle_count() const { return triangle_count_; }

    /// Returns the triangles that are left, over points, with their sections but no bounds. Also gives each corner's
    /// look.
    DetailLevel triangles(Buffer<Look>& looks) const;

    /// The point of each vertex.
    std::span<const std::uint32_t> points() const { return points_; }

    /// The point that each vertex has moved to, or none for a vertex that no triangle with three points used.
    std::span<const std::uint32_t> destinations() const { return destinations_; }

    /// The full mesh's open edges and visible seams, each as a triangle that repeats a point.
    std::span<const std::uint32_t> seams() const { return seams_; }

    /// Whether one of the triangles at a vertex's destination is within the root of `squared` of the vertex.
    bool is_near(std::span<const glm::vec3> positions, std::uint32_t vertex, double squared) const;

private:
    static constexpr std::size_t patch_points = std::size_t{1} << 14;
    static constexpr float no_move = std::numeric_limits<float>::infinity();
    static constexpr float stale_cost = -1;

    enum class Kind : std::uint8_t {
        plain,  ///< Amid triangles that agree on its look.
        seam,
        open,  ///< On an open edge.
        pinned,
    };

    /// Each point has a list of its corners, which may hold removed ones.
    struct Triangle {
        std::array<std::uint32_t, 3> points;  ///< The first is none once the triangle is removed.
        std::array<std::uint32_t, 3> next;
    };

    struct Move {
        std::uint32_t to;
        float cost;  ///< A squared distance.
    };

    void link_corners();
    void describe_point(std::uint32_t point, Buffer<std::uint32_t>& seams);
    void hold_seams(std::uint32_t point, const Star& star, Buffer<std::uint32_t>& seams);
    float seam_weight(const Blade& blade, const Blade& next) const;
    void pin_open_edges(const std::function<bool(std::uint32_t)>& is_shared);
    double share_on_seams() const;
    bool is_split(std::uint32_t point) const;

    bool read_star(std::uint32_t point, Star& star);
    float estimate(std::uint32_t point, std::uint32_t to) const;
    float lost_edges(const Star& star, std::uint32_t to) const;
    bool flips(std::uint32_t point, const Star& star, std::uint32_t to) const;
    bool keeps_to_seams(const Star& star, std::uint32_t to) const;
    Move best_move(std::uint32_t point, const Star& star) const;
    Look look_after(std::uint32_t point, const Blade& blade, const Star& removed, std::uint32_t to) const;
    std::size_t collapse(std::uint32_t point, const Star& star, std::uint32_t to);

    void refresh_costs();
    std::uint64_t rank(std::uint32_t point) const;
    std::uint64_t rank_of_cheapest(std::size_t count, float limit) const;
    void run_pass(std::uint64_t last_rank);

    static float squared_length(const glm::vec3& v) { return glm::dot(v, v); }
    std::size_t section_of(std::uint32_t corner) const;
    Look& look(std::uint32_t corner) { return looks_[corner / 4][corner % 4]; }
    const Look& look(std::uint32_t corner) const { return looks_[corner / 4][corner % 4]; }
    /// The look of the corner's triangle at one of its points.
    const Look& look_at(std::uint32_t corner, std::uint32_t point) const;

    const CookedMesh& mesh_;
    Buffer<Triangle> triangles_;
    Buffer<std::array<Look, 3>> looks_;
    std::size_t triangle_count_ = 0;
    Buffer<std::uint32_t> seams_;
    bool hard_edged_ = false;
    bool crosses_seams_ = false;                   ///< Also for a smooth mesh, once little but its seams is left.
    std::optional<RemovedPoints> removed_points_;  ///< Only for a hard-edged mesh that is one patch.

    // For each vertex, though most of these mean something only for a point.
    Buffer<std::uint32_t> points_;
    Buffer<std::uint32_t> destinations_;
    Buffer<glm::vec3> positions_;  ///< Scaled by a power of two.
    float diagonal_ = 0;
    Buffer<std::uint32_t> first_corners_;
    Buffer<Kind> kinds_;
    Buffer<Quadric> quadrics_;
    Buffer<float> costs_;  ///< Of the best move when it was last looked for. Or `stale_cost`.
};

}  // namespace kiln::offline
