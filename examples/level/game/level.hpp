#pragma once

#include <cstdint>
#include <kiln/assets.hpp>
#include <kiln/player.hpp>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "game/object.hpp"

/// A level's model with the props that it refers to, its animation, and the meaning that this game gives to properties:
/// a node with `glow` shines, and one with `hp` can be broken.
class Level {
public:
    Level(const kiln::Assets& assets, std::string_view name);

    const Object& scenery() const { return objects_.front(); }
    /// Returns the scenery, then the props.
    std::span<const Object> objects() const { return objects_; }
    /// Returns the scenery's lights, as they are at this moment.
    std::span<const kiln::Light> lights() const { return lights_; }
    kiln::Matrix marker(std::string_view name) const;

    void advance(float seconds);
    /// Damages whatever has `hp` and is near the point.
    void strike(const kiln::Float3& point);

private:
    void place_props(const kiln::Assets& assets);

    std::vector<Object> objects_;
    kiln::ClipSet clips_;
    kiln::Player ambience_;
    std::vector<kiln::Light> lights_;
    std::vector<kiln::CurveId> intensities_;  ///< For each light.
    std::vector<kiln::CurveId> glows_;
    std::map<std::uint32_t, std::int64_t> hit_points_;  ///< By node.
};
