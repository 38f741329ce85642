// Most keys state no slopes, only a rule by which to find them from the keys on either side.
#pragma once

#include <array>

#include "fbx/curve.hpp"

namespace kiln::offline::fbx {

/// The bits of KeyAttrFlags, from FbxAnimCurveDef.
namespace key_flag {
inline constexpr std::uint32_t constant = 0x2;
inline constexpr std::uint32_t linear = 0x4;
inline constexpr std::uint32_t cubic = 0x8;
inline constexpr std::uint32_t constant_next = 0x100;
inline constexpr std::uint32_t automatic = 0x100;
inline constexpr std::uint32_t tcb = 0x200;
inline constexpr std::uint32_t user = 0x400;
inline constexpr std::uint32_t clamp = 0x1000;
inline constexpr std::uint32_t time_independent = 0x2000;
inline constexpr std::uint32_t progressive = 0x4000;
inline constexpr std::uint32_t weighted_right = 0x1000000;
inline constexpr std::uint32_t weighted_next_left = 0x2000000;
}  // namespace key_flag

/// What a file says of a key besides its time and value.
struct KeyStyle {
    std::uint32_t flags = key_flag::linear;
    /// Its right slope and the next key's left slope. Where that key's tangent is automatic, each is a bias in per
    /// cent instead. A TCB key has tension, continuity and bias.
    std::array<double, 3> data = {};
    double right_weight = Handle().weight;
    double next_left_weight = Handle().weight;
};

/// Fills in the curve's segments from one style for each of its keys.
void make_segments(Curve& curve, std::span<const KeyStyle> styles);

}  // namespace kiln::offline::fbx
