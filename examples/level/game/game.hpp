#pragma once

#include <kiln/assets.hpp>
#include <span>
#include <vector>

#include "game/character.hpp"
#include "game/collision.hpp"
#include "game/level.hpp"

/// The keys that are down: W, A, S, D, Shift, Space, Q and E.
struct Input {
    bool forward = false, left = false, back = false, right = false, run = false, attack = false;
    bool orbit_left = false, orbit_right = false;
};

/// All that happens, and nothing of how it is drawn. Sounds are lines on the standard output.
class Game {
public:
    static constexpr float step_seconds = 1.0F / 60;

    explicit Game(const kiln::Assets& assets);

    void step(const Input& input);

    std::span<const Object* const> objects() const { return objects_; }
    const Level& level() const { return level_; }
    const Character& robot() const { return robot_; }
    /// Returns how far the player has swung the camera around the robot.
    kiln::Float4 orbit() const;

private:
    Level level_;
    Collision collision_;
    Character robot_;
    std::vector<const Object*> objects_;
    float orbit_angle_ = 0;
};
