#pragma once

#include "stage/actor.hpp"

namespace kiln::viewer {

/// Returns the camera of a node, or nothing.
std::optional<kiln::Camera> camera_at(const Model& model, std::uint32_t node);

/// Returns the camera's right, up and back in world space, whatever its node's scale.
glm::mat3 camera_axes(const glm::mat4& node_to_world, const kiln::Camera& camera);

/// Returns the view through one of the model's cameras, as the actor is posed. All that the camera takes in is in view,
/// so a viewport of another aspect ratio shows more.
Camera look_through(const Actor& actor, const kiln::Camera& stored, float aspect, const DisplayOptions& display);

}  // namespace kiln::viewer
