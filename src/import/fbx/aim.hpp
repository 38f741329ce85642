// A light or camera with a look-at target faces that target, whatever its own rotation.
#pragma once

#include "scene/limits.hpp"
#include "scene/scene.hpp"

namespace kiln::offline::fbx {

struct Aim {
    std::uint32_t node = 0;
    std::uint32_t target = 0;
    glm::dvec3 direction{0};  ///< In the node's space, as `up` is.
    glm::dvec3 up{0};
    std::uint32_t up_target = none;  ///< The node that the top leans towards.
    /// In model space, for a node without an up target. Without either, the node turns by the shortest way.
    std::optional<glm::dvec3> up_vector = {};
};

/// Turns each node at rest, and in every clip that moves the node or its targets. `aims` are in the nodes' order.
void aim_nodes(std::span<const Aim> aims, Budget& samples, Scene& scene);

}  // namespace kiln::offline::fbx
