// What a level holds besides meshes. Each thing is tied to a node, and moves with it. Lengths are in the model's unit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "kiln/list.hpp"
#include "kiln/math.hpp"

namespace kiln {

enum class LightType : std::uint8_t { point, spot, directional };

/// A light at its node's origin, with the meaning of glTF's KHR_lights_punctual. The node's scale changes neither its
/// intensity nor its range.
struct Light {
    std::uint32_t node = 0;
    LightType type = LightType::point;
    Float3 color{1, 1, 1};  ///< Linear.
    /// In candela, or lux for a directional light. In any unit of length, a surface d metres from a point or spot light
    /// gets intensity / d^2 lux.
    float intensity = 1;
    float range = 0;       ///< Where the light ends, or 0 if it does not.
    float inner_cone = 0;  ///< In radians from `direction`: a spot light starts to fade here,
    float outer_cone = 0;  ///< and ends here.
    Float3 direction;      ///< The way that the light shines: a unit vector in the node's space.
};

enum class Projection : std::uint8_t { perspective, orthographic };

/// A camera at its node's origin. The node's scale does not change its lengths.
struct Camera {
    std::uint32_t node = 0;
    Projection projection = Projection::perspective;
    float yfov = 0;    ///< A perspective view's whole vertical angle, in radians.
    float height = 0;  ///< An orthographic view's whole height.
    float aspect = 0;  ///< Width over height, or 0 for the viewport's.
    float near_plane = 0;
    float far_plane = 0;  ///< 0 if there is none.
    Float3 direction;     ///< The way that the camera looks: a unit vector in the node's space.
    Float3 up;            ///< The top of the picture: likewise, and at a right angle to `direction`.
};

enum class ColliderShape : std::uint8_t { box, sphere, capsule, hull, mesh };

/// A shape for a physics engine. Such engines take no scale or mirror, so those are in the sizes and vertices already.
struct Collider {
    std::uint32_t node = 0;
    ColliderShape shape = ColliderShape::box;
    Float3 position;              ///< Of the shape's centre, in model space at rest.
    Float4 rotation{0, 0, 0, 1};  ///< Likewise.
    Matrix offset;                ///< Under a pose, the shape's matrix is its node's model-space matrix times this.
    Float3 half_extents;          ///< Of a box.
    float radius = 0;             ///< Of a sphere or capsule.
    float half_height = 0;        ///< From a capsule's centre to the centre of either cap, along Y in every space.

    // Only a hull or a mesh has the rest.
    std::uint32_t geometry = 0;  ///< Colliders with the same number share their arrays, and can share one shape.
    std::span<const Float3> vertices;
    /// Three for each triangle (a, b, c). In every space, cross(b - a, c - a) points outwards.
    std::span<const std::uint32_t> indices;
};

/// A node that stands for another model.
struct Reference {
    std::uint32_t node = 0;
    std::string_view path;  ///< Of the cooked model, relative to this model's file, with forward slashes.
};

template <>
Light List<Light>::operator[](std::size_t index) const;
template <>
Camera List<Camera>::operator[](std::size_t index) const;
template <>
Collider List<Collider>::operator[](std::size_t index) const;
template <>
Reference List<Reference>::operator[](std::size_t index) const;

}  // namespace kiln
