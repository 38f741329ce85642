#pragma once

#include <kiln/math.hpp>

#include "game/object.hpp"

/// A camera, or the sun as its shadow map sees the world.
struct View {
    kiln::Float3 eye;
    kiln::Matrix to_clip;  ///< From the world to x, y and z of clip space,
    kiln::Float4 w_row;    ///< and to w.
    float zoom = 1;        ///< 1 / tan(half the vertical field of view).
};

/// Looks at `target` from the side, and with the lens, that the artist gave the level's first perspective camera.
/// `orbit` then swings the view around the target.
View follow_view(const Object& level, const kiln::Float3& target, const kiln::Float4& orbit, float aspect);

/// Returns an orthographic view along `direction`, which holds all of the box.
View sun_view(const kiln::Float3& direction, const kiln::Bounds& box);
