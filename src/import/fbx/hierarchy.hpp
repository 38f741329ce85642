#pragma once

#include <vector>

#include "common/visibility.hpp"
#include "fbx/node_maths.hpp"
#include "fbx/objects.hpp"
#include "scene/scene.hpp"

namespace kiln::offline::fbx {

/// A Scene node while it is still in the file's axes and unit.
struct SourceNode {
    std::string name;
    std::uint32_t parent = none;
    Trs transform = {};
    ObjectIndex model = none;  ///< None for a helper.
    bool hidden = false;

    NodeValues values = {};
    /// The node whose scale this one divides out: the parent of a model that does not inherit the whole matrix, or of
    /// an "$unscale" helper.
    std::uint32_t scale_source = none;
    bool scale_is_compensated = false;  ///< This node is another node's scale_source.
    ScaleState scale = {};
    VisibilityRule visibility = {};

    /// Computes the local transform from the property values and the scale of the scale_source. With e that
    /// effective scale, a model is S(1/e) T(t e) R S(s'). Unless e is uniform, S(1/e) needs a helper of its own.
    /// `rotation` is the local_rotation() of `now`.
    Trs evaluate(const NodeValues& now, const glm::dquat& rotation, const ScaleState& source) const {
        if (model == none) return {.scale = 1.0 / source.effective};
        Trs placed = local_transform(now, rotation);
        placed.scale = propagate_scale(now.scaling, now.inherit, source, scale_is_compensated).effective;
        if (scale_source == parent) {
            placed.scale /= source.effective;
        } else {
            placed.translation *= source.effective;
        }
        return placed;
    }
};

struct Hierarchy {
    /// Parents first, and numbered as they will be in the Scene.
    std::vector<SourceNode> nodes;
    /// Each object's node. None unless the object is a Model that was kept.
    std::vector<std::uint32_t> node_of;

    std::uint32_t add(SourceNode node) {
        nodes.push_back(std::move(node));
        return static_cast<std::uint32_t>(nodes.size() - 1);
    }
};

struct NodeProperty {
    std::string_view name;
    glm::dvec3 NodeValues::*member;
};

/// The properties that make up a model's transform, all of which a take may drive.
std::span<const NodeProperty> node_properties(bool with_rotation_space);

/// Reads the geometric transform, which moves a model's mesh but not its children.
Trs read_geometric_transform(const Properties& model);

/// `has_non_uniform_scale` tests a model against all takes. Throws if a model is its own ancestor.
Hierarchy read_hierarchy(const Objects& objects, const std::function<bool(ObjectIndex)>& has_non_uniform_scale);

}  // namespace kiln::offline::fbx
