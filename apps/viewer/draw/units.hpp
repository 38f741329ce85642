#pragma once

namespace kiln::viewer {

/// OpenGL 3.3 gives a fragment shader 16 textures, and the shadow map takes one of them.
inline constexpr int max_layers = 15;

/// The lights on one mesh. They fill the 16 KiB that OpenGL 3.3 gives a uniform block.
inline constexpr unsigned max_lights = 256;
inline constexpr unsigned lights_binding = 1;

/// The texture units after those of a material's layers.
enum Unit : int {
    unit_shadow = max_layers,
    unit_palette,
    unit_bones,
    unit_selected_joints,
    unit_morph_deltas,
    unit_more_influences
};

}  // namespace kiln::viewer
