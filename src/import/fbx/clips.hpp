#pragma once

#include "common/driven_values.hpp"
#include "fbx/shapes.hpp"
#include "fbx/space.hpp"
#include "fbx/timeline.hpp"

namespace kiln::offline::fbx {

/// Returns whether any frame or key of any take gives the model a non-uniform scale.
bool has_non_uniform_scale(const Objects& objects, std::span<const Take> takes, std::span<const Timeline> timelines,
                           ObjectIndex model, Budget& samples);

/// The nodes, morphs and other values that takes can animate.
struct ClipContext {
    const Objects& objects;
    const Hierarchy& hierarchy;
    const SpaceChange& space;
    std::span<const WeightProperty> weight_properties;  ///< One for each morph.
    std::span<const DrivenValue<Target>> values;
};

/// Builds a clip for each take that has a curve for a node's transform or visibility, or for a morph's weight,
/// or that changes one of the other values.
std::vector<RawClip> make_clips(const ClipContext& context, std::span<const Take> takes,
                                std::span<const Timeline> timelines, Warnings& warnings);

}  // namespace kiln::offline::fbx
