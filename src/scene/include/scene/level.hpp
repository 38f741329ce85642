// What a level holds besides meshes. The members mean what those in kiln/level.hpp do, and lengths are in the scene's
// unit. change_basis() restates all of it.
#pragma once

#include <cstdint>
#include <glm/ext/matrix_float4x4.hpp>
#include <glm/ext/vector_float3.hpp>
#include <optional>
#include <string>
#include <vector>

#include "kiln/level.hpp"

namespace kiln::offline {

/// A node has at most one.
struct SceneLight {
    std::uint32_t node = 0;
    LightType type = LightType::point;
    glm::vec3 color{1};
    float intensity = 1;  ///< In candela, or lux for a directional light.
    float range = 0;
    float inner_cone = 0;
    float outer_cone = 0.785398163F;
    glm::vec3 direction{0, 0, -1};  ///< In the node's space, of any length but 0.
};

/// A node has at most one.
struct SceneCamera {
    std::uint32_t node = 0;
    Projection projection = Projection::perspective;
    float yfov = 0;
    float height = 0;
    float aspect = 0;
    float near_plane = 0;
    float far_plane = 0;
    glm::vec3 direction{0, 0, -1};  ///< In the node's space, of any length but 0.
    glm::vec3 up{0, 1, 0};          ///< Likewise, and not along `direction`.
};

/// The welded triangles of a hull or mesh, which any number of colliders may share.
struct CollisionMesh {
    std::vector<glm::vec3> vertices;
    std::vector<std::uint32_t> indices;  ///< For each triangle (a, b, c), cross(b - a, c - a) points outwards.
};

struct SceneCollider {
    std::uint32_t node = 0;
    ColliderShape shape = ColliderShape::box;
    /// From the shape's space to the node's. At rest, the node's model matrix times this only turns and moves.
    glm::mat4 offset{1};
    glm::vec3 half_extents{0};
    float radius = 0;
    float half_height = 0;       ///< Along Y, without the caps.
    std::uint32_t geometry = 0;  ///< For a hull or mesh, in SceneBase::collision_meshes.

    bool has_geometry() const { return shape == ColliderShape::hull || shape == ColliderShape::mesh; }
};

/// A node has at most one.
struct SceneReference {
    std::uint32_t node = 0;
    std::string path;  ///< Of the cooked model, relative to this one: UTF-8, with forward slashes.
};

/// Levels of detail that the artist made, as an importer finds them. They are not written: a pass turns them into the
/// levels of meshes.
struct LodGroup {
    struct Level {
        std::uint32_t node = 0;              ///< The level is what this node and the nodes below it show.
        std::optional<float> distance = {};  ///< The level is used from this distance on.
        /// The level is used once the group covers less than this share of the screen, from 0 to 1.
        std::optional<float> coverage = {};
    };

    std::uint32_t node = 0;     ///< The levels' parent, or the finest level's own node.
    std::vector<Level> levels;  ///< The finest first.
};

}  // namespace kiln::offline
