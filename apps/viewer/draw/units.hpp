#pragma once

namespace kiln::viewer {

/// OpenGL 3.3 gives a fragment shader 16 textures, and one is the shadow map.
inline constexpr int most_layers = 15;

/// The texture units after those of a material's layers.
enum Unit : int { unit_shadow = most_layers, unit_palette, unit_bones, unit_chosen_joints, unit_morph_deltas };

}  // namespace kiln::viewer
