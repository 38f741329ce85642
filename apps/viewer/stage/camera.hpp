#pragma once

#include "stage/maths.hpp"

namespace kiln::viewer {

/// Circles a target. At a yaw and pitch of 0 it faces the model's front, from +Z.
struct Camera {
    glm::vec3 target{0};
    float distance = 4;
    float yaw = 32;  ///< In degrees, as is the pitch.
    float pitch = 18;

    /// Its columns point right, up and back from the target to the eye.
    glm::mat3 axes() const;
    glm::vec3 eye() const;
    /// How many metres the picture's height spans, one metre from the eye.
    static float span();
    /// The depth range takes in `scene` and the ground.
    glm::mat4 world_to_clip(float aspect, const Box& scene) const;

    /// Moves as near as it can while all of the box stays in the picture. An empty box changes nothing.
    void frame(const Box& box, float aspect);
    void orbit(glm::vec2 degrees);
    /// By this share of the picture's height, so that what is at the target follows the pointer.
    void pan(glm::vec2 share);
    void zoom(float factor);

    /// The power of ten that suits the ground's grid from here, in metres.
    float grid_spacing() const;
    /// How far from the target the ground fades out.
    float ground_reach() const;

    bool operator==(const Camera&) const = default;
};

}  // namespace kiln::viewer
