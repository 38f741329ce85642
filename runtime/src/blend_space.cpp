#include "kiln/blend_space.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <map>

namespace kiln {
namespace {

/// Triangles thinner than this count as lines, so that points which are meant to be in a row are treated so.
constexpr float sliver_area = 1e-6F;

/// Returns twice the signed area.
float triangle_area(Float2 a, Float2 b, Float2 c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

int side_of_line(Float2 a, Float2 b, Float2 point) {
    const float area = triangle_area(a, b, point);
    return area > sliver_area ? 1 : area < -sliver_area ? -1 : 0;
}

float squared_distance(Float2 a, Float2 b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

/// Returns how far along the line from `a` to `b` the point lies.
float share_along(Float2 a, Float2 b, Float2 point) {
    return ((point.x - a.x) * (b.x - a.x) + (point.y - a.y) * (b.y - a.y)) / squared_distance(a, b);
}

}  // namespace

Result<BlendSpace> BlendSpace::make(std::span<const Point> points, std::string_view sync_event) {
    if (points.empty() || points.size() > max_points) {
        return Error{ErrorCode::mismatch, "a blend space takes from 1 to 256 points"};
    }
    const auto refuse = [](const Point& point, const char* message) {
        return Error{ErrorCode::mismatch, message, 0, point.animation->clip().name()};
    };
    Float2 lower = points[0].position, upper = lower;
    for (const Point& point : points) {
        const auto [x, y] = point.position;
        if (!(std::abs(x) < 1e30F && std::abs(y) < 1e30F)) return refuse(point, "a position is not finite");
        if (point.animation->skeleton() != points[0].animation->skeleton()) {
            return refuse(point, "the clips of a blend space were bound to different models");
        }
        if (point.animation->clip().additive() != points[0].animation->clip().additive()) {
            return refuse(point, "only some clips of a blend space are additive");
        }
        lower = {std::min(lower.x, x), std::min(lower.y, y)};
        upper = {std::max(upper.x, x), std::max(upper.y, y)};
    }

    BlendSpace space;
    const auto scale = [](float extent) { return extent > 1e-30F ? 1 / extent : 0; };
    space.points_.assign(points.begin(), points.end());
    space.origin_ = lower;
    space.scale_ = {scale(upper.x - lower.x), scale(upper.y - lower.y)};
    for (const Point& point : points) {
        const Float2 place = space.scaled(point.position);
        for (const Float2 other : space.places_) {
            if (squared_distance(place, other) < 1e-10F) return refuse(point, "two clips share a position");
        }
        space.places_.push_back(place);
    }
    space.triangulate();
    if (const Result<void> matched = space.match_events(sync_event); !matched) return matched.error();
    return space;
}

Float2 BlendSpace::scaled(Float2 position) const {
    const auto bounded = [](float value) { return std::isnan(value) ? 0 : std::clamp(value, -1e6F, 1e6F); };
    return {bounded((position.x - origin_.x) * scale_.x), bounded((position.y - origin_.y) * scale_.y)};
}

/// The greedy triangulation: shortest edges first, unless they cross. Unlike Delaunay's, it needs no special case for
/// points in a row or on a circle, which is how blend spaces are laid out.
void BlendSpace::triangulate() {
    const std::size_t count = places_.size();
    const auto narrow = [](std::size_t index) { return static_cast<std::uint8_t>(index); };
    std::vector<std::array<std::uint8_t, 2>> pairs;
    for (std::size_t a = 0; a < count; ++a) {
        for (std::size_t b = a + 1; b < count; ++b) pairs.push_back({narrow(a), narrow(b)});
    }
    std::stable_sort(pairs.begin(), pairs.end(), [this](const auto& a, const auto& b) {
        return squared_distance(places_[a[0]], places_[a[1]]) < squared_distance(places_[b[0]], places_[b[1]]);
    });
    std::vector<std::bitset<max_points>> joined(count);
    for (const auto& pair : pairs) {
        const Float2 a = places_[pair[0]], b = places_[pair[1]];
        const auto lies_on = [&](Float2 point) {
            return side_of_line(a, b, point) == 0 && share_along(a, b, point) > 0 && share_along(b, a, point) > 0;
        };
        const auto crosses = [&](const auto& edge) {
            const Float2 c = places_[edge[0]], d = places_[edge[1]];
            return side_of_line(a, b, c) * side_of_line(a, b, d) < 0 &&
                   side_of_line(c, d, a) * side_of_line(c, d, b) < 0;
        };
        if (std::any_of(edges_.begin(), edges_.end(), crosses) ||
            std::any_of(places_.begin(), places_.end(), lies_on)) {
            continue;
        }
        edges_.push_back(pair);
        joined[pair[0]][pair[1]] = true;
    }
    for (const auto& edge : edges_) {
        for (std::size_t third = 0; third < count; ++third) {
            if (!joined[edge[0]][third] || !joined[edge[1]][third]) continue;
            const Float2 a = places_[edge[0]], b = places_[edge[1]], c = places_[third];
            const int side = side_of_line(a, b, c);
            const auto inside = [&](Float2 p) {
                return side_of_line(a, b, p) == side && side_of_line(b, c, p) == side && side_of_line(c, a, p) == side;
            };
            if (side != 0 && std::none_of(places_.begin(), places_.end(), inside)) {
                triangles_.push_back({edge[0], edge[1], narrow(third)});
            }
        }
    }
}

Result<void> BlendSpace::match_events(std::string_view sync_event) {
    std::map<std::pair<std::string_view, std::size_t>, std::size_t> slots;  // By name and occurrence.
    bool synced = sync_event.empty();
    for (std::size_t point = 0; point < points_.size(); ++point) {
        const Animation* animation = points_[point].animation;
        const List<Event> events = animation->clip().events();
        const float duration = animation->clip().duration();
        const auto phase_of = [&](std::size_t event) { return duration > 0 ? events[event].time / duration : 0; };
        std::size_t first = 0;
        while (first < events.size() && (sync_event.empty() || events[first].name != sync_event)) ++first;
        synced = synced || first < events.size();
        const float start = starts_.emplace_back(first < events.size() ? phase_of(first) : 0);

        std::vector<Mark> marks;
        for (std::uint32_t event = 0; event < events.size(); ++event) {
            const float phase = phase_of(event) - start;
            marks.push_back({phase < 0 ? phase + 1 : phase, 0, animation, event});
        }
        std::stable_sort(marks.begin(), marks.end(), [](const Mark& a, const Mark& b) { return a.phase < b.phase; });
        std::map<std::string_view, std::size_t> seen;
        for (const Mark& one : marks) {
            const std::string_view name = events[one.event].name;
            const std::size_t slot = slots.try_emplace({name, seen[name]++}, slots.size()).first->second;
            if (slot == max_events) return Error{ErrorCode::mismatch, "a blend space takes at most 64 events", 0, name};
            if (slot == marks_.size()) marks_.emplace_back(points_.size(), Mark{one.phase});
            marks_[slot][point] = one;
        }
    }
    if (!synced) return Error{ErrorCode::mismatch, "no clip of the blend space has that event", 0, sync_event};
    return {};
}

BlendSpace::Mix BlendSpace::mix(Float2 position) const {
    const Float2 p = scaled(position);
    for (const auto& corners : triangles_) {
        const Float2 a = places_[corners[0]], b = places_[corners[1]], c = places_[corners[2]];
        const float u = triangle_area(p, b, c), v = triangle_area(p, c, a), w = triangle_area(p, a, b);
        const float whole = u + v + w;
        if (u * whole >= 0 && v * whole >= 0 && w * whole >= 0 && whole != 0 && std::abs(p.x) + std::abs(p.y) < 3) {
            return {corners, {u / whole, v / whole, w / whole}};
        }
    }
    Mix nearest;
    double least = HUGE_VAL;
    for (const auto& ends : edges_) {
        const Float2 a = places_[ends[0]], b = places_[ends[1]];
        const double t = std::clamp(share_along(a, b, p), 0.0F, 1.0F);
        // In floats, the edges around a corner would seem equally near.
        const double x = a.x + (double{b.x} - a.x) * t - p.x, y = a.y + (double{b.y} - a.y) * t - p.y;
        if (x * x + y * y >= least) continue;
        least = x * x + y * y;
        nearest = {{ends[0], ends[1], ends[1]}, {static_cast<float>(1 - t), static_cast<float>(t), 0}};
    }
    return nearest;
}

float BlendSpace::duration(const Mix& mix) const {
    float sum = 0, moving = 0;
    for (std::size_t i = 0; i < mix.points.size(); ++i) {
        const float seconds = points_[mix.points[i]].animation->clip().duration();
        sum += mix.weights[i] * seconds;
        moving += seconds > 0 ? mix.weights[i] : 0;
    }
    return moving > 0 ? sum / moving : 0;
}

BlendSpace::Mark BlendSpace::mark(std::size_t event, const Mix& mix) const {
    Mark result{marks_[event][0].phase};
    float total = 0, heaviest = 0;
    for (std::size_t i = 0; i < mix.points.size(); ++i) {
        const Mark& own = marks_[event][mix.points[i]];
        if (own.animation == nullptr) continue;
        total += mix.weights[i];
        if (mix.weights[i] > heaviest) result = own;
        heaviest = std::max(heaviest, mix.weights[i]);
    }
    result.weight = total;
    return result;
}

}  // namespace kiln
