#pragma once

#include <optional>

#include "stage/maths.hpp"

namespace kiln::viewer {

/// How one of the model's own cameras is turned, and what it takes in. Lengths are in metres.
struct Lens {
    glm::mat3 axes{1};
    float frustum_height = 1;
    /// Positive only for an orthographic camera, whose eye is this far behind the camera's node. Sorting, shading and
    /// levels of detail can then treat every camera as a perspective one.
    float setback = 0;
    float near_plane = 0;  ///< From the node, as is the far plane.
    float far_plane = 0;   ///< May be infinite.

    bool operator==(const Lens&) const = default;
};

/// An orbit camera. At a yaw and pitch of 0 it faces the model's front, from +Z.
struct Camera {
    glm::vec3 target{0};
    float distance = 4;
    float yaw = 32;  ///< In degrees, as is the pitch.
    float pitch = 18;
    std::optional<Lens> lens = {};  ///< Overrules the yaw and pitch.

    /// Returns the camera's rotation. The columns point right, up, and from the target to the eye.
    glm::mat3 axes() const;
    glm::vec3 eye() const;
    /// Returns the view frustum's height in metres, one metre from the eye.
    float frustum_height() const;
    /// Returns the height of the view at a point, in metres.
    float view_height(const glm::vec3& at) const;
    /// Returns the view-projection matrix. Its depth range covers `scene` and the ground.
    glm::mat4 world_to_clip(float aspect, const Box& scene) const;

    /// Returns an orbit camera at this camera's place or, for an orthographic one, that sees as much.
    Camera freed() const;

    /// Moves the camera as close as possible with the whole box in view. An empty box changes nothing.
    void frame(const Box& box, float aspect);
    void orbit(glm::vec2 degrees);
    /// Moves the target. `offset` is a fraction of the viewport's height, so that the target follows the pointer.
    void pan(glm::vec2 offset);
    void zoom(float factor);

    /// Returns the ground grid's spacing in metres: a power of ten that suits the camera's distance.
    float grid_spacing() const;
    /// Returns the distance from the target at which the ground has faded out.
    float ground_radius() const;

    bool operator==(const Camera&) const = default;
};

}  // namespace kiln::viewer
