#pragma once

#include <string>

#include "base/buffer.hpp"
#include "kiln/animation.hpp"
#include "scene/packed_clip.hpp"
#include "scene/rig.hpp"

namespace kiln::offline {

/// The bytes of a .kmesh, from a scene that has been through every pass.
Buffer<char> write_model(const Scene& scene);

/// The bytes of a .kclip.
Buffer<char> write_clip(const Clip& clip, const PackedClip& packed, const Rig& rig);

/// The bytes of a .kbones, sampled through the runtime. There must be at least one animation.
Buffer<char> write_bones(const Model& model, std::span<const Animation> animations);

std::string write_material_xml(const Scene& scene);

/// Every instance of a posed model as OBJ triangles, read through the runtime alone. Whatever the model was cooked
/// as, they are in world space and metres, right-handed, Y up and counter-clockwise, with V from the bottom.
std::string write_obj(const Model& model, const Pose& pose, const Matrix& world);

}  // namespace kiln::offline
