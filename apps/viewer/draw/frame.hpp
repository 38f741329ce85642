#pragma once

#include <algorithm>
#include <glm/packing.hpp>
#include <vector>

#include "stage/actor.hpp"
#include "stage/camera.hpp"
#include "stage/crowd.hpp"

namespace kiln::viewer {

/// Everything that the renderer needs to draw one frame of a model.
struct FrameInput {
    FrameInput(const Actor& shown, const CrowdInView* copies, const Camera& view, const DisplayOptions& options)
        : actor(shown), crowd(copies), camera(view), display(options), placements(actor.placements(display)) {
        if (!crowd) return;
        // The members play other clips than the actor, so only what is hidden at rest is left out for all of them.
        placements = {{placements[0].asset, &placements[0].asset->rest_pose, crowd->crowd->to_world, {}}};
    }

    bool lacks_meshes() const {
        return std::ranges::all_of(placements, [](const Placement& one) { return one.model().instances().empty(); });
    }
    bool shows_collision() const { return !crowd && (display.collision || lacks_meshes()); }

    const Actor& actor;
    const CrowdInView* crowd;  ///< Null to draw the actor alone.
    const Camera& camera;
    const DisplayOptions& display;
    std::vector<Placement> placements;
};

/// The uniform block of glsl/frame.glsl.
struct FrameBlock {
    glm::mat4 world_to_clip{1};
    glm::mat4 world_to_shadow{1};
    glm::vec4 eye{0};
    glm::vec4 target{0};
    glm::vec4 key{0};
    glm::vec4 fill{0};
};

/// The sRGB colours of a model's X, Y and Z axes.
inline constexpr std::array<glm::vec3, 3> axis_colors{
    {{0.93F, 0.36F, 0.36F}, {0.47F, 0.8F, 0.36F}, {0.33F, 0.58F, 0.98F}}};

/// Returns the colour whose bytes are a node's index plus one, for picking.
inline glm::vec4 identity_color(std::uint32_t node) {
    return glm::unpackUnorm4x8(node + 1);
}

inline glm::vec3 to_linear(const glm::vec3& color) {
    return glm::pow((color + 0.055F) / 1.055F, glm::vec3(2.4F));
}

}  // namespace kiln::viewer
