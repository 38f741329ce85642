// The model's own lights, and the exposure that suits them.
#pragma once

#include <span>
#include <vector>

#include "stage/actor.hpp"

namespace kiln::viewer {

/// A light in world space, laid out as the KilnLight of shaders/kiln_material.glsl.
struct WorldLight {
    glm::vec3 position;
    float range;
    glm::vec3 direction;
    std::int32_t type;
    glm::vec3 color;
    float intensity;
    float cos_inner, cos_outer;
    glm::vec2 padding{0};

    bool directional() const { return type == static_cast<std::int32_t>(LightType::directional); }
    float strength() const { return intensity * std::max({color.r, color.g, color.b}); }
    /// Returns the lux of the brightest channel on a surface that faces the light.
    float illuminance(const glm::vec3& at) const;
};

WorldLight to_world(const Placement& placement, const Light& light);

/// Returns the lights that shine now, with the strongest directional one first.
std::vector<WorldLight> shining_lights(const Actor& actor, std::span<const Placement> placements,
                                       const DisplayOptions& display);

/// Returns the factor from luminance to pixel values under which nine tenths of the lit area, if it were white, would
/// stay below 1. It depends on neither the camera nor the time. Returns 0 if the asset has no light that ever shines.
float metered_exposure(const Asset& asset);

}  // namespace kiln::viewer
