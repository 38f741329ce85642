#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "kiln/animation.hpp"

namespace kiln {

/// Clips at places on a line or in a plane, such as speeds or velocities, for a Player to play as one clip. The clips
/// stay in step: all are the same share of the way through their cycle. A blend space never changes, so any number of
/// characters and threads can share it. Its animations must not move or die before it does.
class BlendSpace {
public:
    static constexpr std::size_t max_points = 256;
    /// The second "step" of each clip counts as one event, however many of the clips have a second "step".
    static constexpr std::size_t max_events = 64;

    struct Point {
        Point(const Animation& clip, float x, float y = 0) : animation(&clip), position{x, y} {}
        Point(const Animation&&, float, float = 0) = delete;

        const Animation* animation;
        Float2 position;
    };

    /// The points that play at one position, in ascending order, and their weights, which add up to 1 and may be 0.
    struct Mix {
        std::array<std::uint8_t, 3> points{};
        std::array<float, 3> weights{1, 0, 0};
    };

    /// Joins the points into triangles, or into a line. The two axes may have different units. If `sync_event` names an
    /// event, such as a footfall, each clip that has the event starts its cycle there.
    /// Fails with ErrorCode::mismatch if there are no points or too many, if two share a position, if the clips were
    /// bound to different models, if only some are additive, or if none has `sync_event`. Allocates.
    static Result<BlendSpace> make(std::span<const Point> points, std::string_view sync_event = {});
    static Result<BlendSpace> make(std::initializer_list<Point> points, std::string_view sync_event = {}) {
        return make(std::span(points.begin(), points.size()), sync_event);
    }

    std::span<const Point> points() const { return points_; }

    /// Interpolates linearly between the points around a position. A position outside them all takes the nearest
    /// place on their outline.
    Mix mix(Float2 position) const;
    /// Returns the length of a cycle: the weighted mean of the durations, leaving out clips of one pose.
    float duration(const Mix& mix) const;

private:
    friend class Player;

    /// Where an event lies in the cycle of the heaviest clip that has it, and the weight of all the clips that have it.
    struct Mark {
        float phase = 0;
        float weight = 0;
        const Animation* animation = nullptr;
        std::uint32_t event = 0;  ///< In that clip's list.
    };

    BlendSpace() = default;
    Float2 scaled(Float2 position) const;
    void triangulate();
    Result<void> match_events(std::string_view sync_event);
    Mark mark(std::size_t event, const Mix& mix) const;

    std::vector<Point> points_;
    Float2 origin_, scale_;
    std::vector<Float2> places_;  ///< The positions, scaled to a unit square.
    std::vector<std::array<std::uint8_t, 2>> edges_;
    std::vector<std::array<std::uint8_t, 3>> triangles_;
    std::vector<float> starts_;  ///< The share of each clip that lies before the start of the cycle.
    std::vector<std::vector<Mark>>
        marks_;  ///< By event, then by point; with no animation where a clip lacks the event.
};

}  // namespace kiln
