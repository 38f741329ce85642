#pragma once

#include <kiln/math.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "game/object.hpp"

/// The objects' colliders as static bodies of Bullet, and the two questions that a walker asks of them.
class Collision {
public:
    static constexpr float step_height = 0.35F;  ///< Anything lower is ground, and anything higher a wall.

    struct Ground {
        float height;
        std::string_view sound;  ///< The property `footstep` of a material on the collider's node, or empty.
    };

    /// The objects' models must outlive this.
    explicit Collision(std::span<const Object> objects);
    ~Collision();

    /// Moves a walker's feet sideways until its body is in no wall.
    kiln::Float3 push_out(kiln::Float3 feet) const;
    /// Returns the ground within a step above or below the feet.
    std::optional<Ground> ground(const kiln::Float3& feet) const;

private:
    struct Bullet;
    std::unique_ptr<Bullet> bullet_;
};
