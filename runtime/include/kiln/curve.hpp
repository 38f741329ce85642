// Animated values of lights, cameras and properties.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "kiln/list.hpp"

namespace kiln {

/// The names of the curves of a Light's and a Camera's members. A property's curve has the property's name, after those
/// of the tables, lists and vectors around it, as in "open", "stats.hp" and "tint.0".
namespace curve_names {
inline constexpr std::string_view light_red = "light.color.r";
inline constexpr std::string_view light_green = "light.color.g";
inline constexpr std::string_view light_blue = "light.color.b";
inline constexpr std::string_view light_intensity = "light.intensity";
inline constexpr std::string_view light_range = "light.range";
inline constexpr std::string_view light_inner_cone = "light.inner_cone";
inline constexpr std::string_view light_outer_cone = "light.outer_cone";
inline constexpr std::string_view camera_yfov = "camera.yfov";
inline constexpr std::string_view camera_height = "camera.height";
inline constexpr std::string_view camera_aspect = "camera.aspect";
inline constexpr std::string_view camera_near_plane = "camera.near_plane";
inline constexpr std::string_view camera_far_plane = "camera.far_plane";
}  // namespace curve_names

struct CurveKey {
    float time = 0;
    float value = 0;
};

/// One number of one node, over a clip. An additive clip's curve holds differences.
struct Curve {
    std::string_view name;
    std::string_view node;           ///< The node's name.
    std::span<const CurveKey> keys;  ///< At least one, in order of time. A step is two keys with no float between them.

    /// Interpolates linearly, and holds the first and last values outside the keys.
    float at(float time) const;
};

template <>
Curve List<Curve>::operator[](std::size_t index) const;

/// Stands for one number of one node in all clips of a model. Model::find_curve() makes it.
struct CurveId {
    std::uint32_t node = 0;
    float rest = 0;  ///< The value where no clip has the curve.
    std::uint64_t name_hash = 0;
};

}  // namespace kiln
