#pragma once

#include <glm/ext/matrix_double4x4.hpp>
#include <span>
#include <vector>

#include "process/collision.hpp"

namespace kiln::offline {

/// A mesh that is to become colliders, or an empty that is to become one.
struct ColliderOrder {
    std::uint32_t instance = none;  ///< None for an empty.
    std::uint32_t named = 0;        ///< The node whose name asks for it, for messages.
    std::uint32_t node = 0;         ///< The node that it is tied to.
    ColliderShape shape = ColliderShape::hull;
    bool is_drawn = false;    ///< Otherwise the artist modelled the shape itself.
    glm::dmat4 placement{1};  ///< From the mesh's space to the model's.
};

/// Throws if that is more than a model may have.
void check_collider_count(std::size_t count);

/// Decides from the names and the setting what becomes a collider, and of which node.
std::vector<ColliderOrder> plan_colliders(const WeldedScene& scene, std::span<const glm::dmat4> matrices,
                                          Collision setting, Warnings& warnings);

}  // namespace kiln::offline
