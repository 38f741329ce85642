#pragma once

#include "fbx/shapes.hpp"
#include "fbx/space.hpp"
#include "fbx/timeline.hpp"

namespace kiln::offline::fbx {

/// Whether any frame of any take scales this model by different amounts along its axes.
bool is_ever_stretched(const Objects& objects, std::span<const Take> takes, std::span<const Timeline> timelines,
                       ObjectIndex model);

/// What takes can move.
struct Rig {
    const Objects& objects;
    const Hierarchy& hierarchy;
    const SpaceChange& space;
    std::span<const Slider> sliders;  ///< One for each morph.
};

/// A clip for each take that has a curve for a node's transform or a morph's weight.
std::vector<Clip> make_clips(const Rig& rig, std::span<const Take> takes, std::span<const Timeline> timelines,
                             Warnings& warnings);

}  // namespace kiln::offline::fbx
