#pragma once

#include "scene/scene.hpp"

namespace kiln::offline {

class Memo;

/// Sets Image::green for each normal map whose Green is automatic, unless it is set. An image that does not show the
/// direction follows most of the others, or else has green up, as in glTF. The images must still have their content.
/// `memo` keeps what the texels show for other models.
void examine_normal_maps(SceneBase& scene, Memo* memo = nullptr);

/// Examines the normal maps, and replaces each automatic Green by its image's.
void settle_green(SceneBase& scene, Memo* memo = nullptr);

}  // namespace kiln::offline
