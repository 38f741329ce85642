// What the importers share in reading lights and cameras.
#pragma once

#include "base/diagnostics.hpp"
#include "scene/scene.hpp"

namespace kiln::offline {

/// Blender's glTF exporter converts watts at this rate. A strength of 1 without a unit counts as a watt per steradian,
/// or per square metre for a directional light, as in Arnold and Cycles.
inline constexpr double lumens_per_watt = 683;

/// Returns the candela or lux for each unit of a Blender light's power.
double intensity_per_blender_watt(LightType type);

/// Returns the whole angle, in radians, whose half has this tangent.
double view_angle(double half_tangent);
double half_tangent_of(double degrees);

/// Both add to the scene, unless the values mean nothing. In that case they warn and return false.
bool add_light(SceneLight light, SceneBase& scene, Warnings& warnings);
bool add_camera(const SceneCamera& camera, SceneBase& scene, Warnings& warnings);

/// Counts a light of a kind that a scene cannot hold.
void skip_light(Warnings& warnings);
void skip_lens_shift(Warnings& warnings);

/// For a light or camera that cannot sit on its own node. Returns a new child of that node.
std::uint32_t add_mount(std::string name, std::uint32_t parent, const glm::vec3& position, SceneBase& scene);

}  // namespace kiln::offline
