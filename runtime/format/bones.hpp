// The records of a .kbones file.
#pragma once

#include <cstdint>

#include "format/clip.hpp"

namespace kiln::format {

inline constexpr Tag bones_tag = tag("BONE");
inline constexpr Tag baked_clips_tag = tag("BCLP");
inline constexpr Tag baked_keys_tag = tag("BKEY");
inline constexpr Tag texels_tag = tag("TEXL");

/// Direct3D 11's limits.
inline constexpr std::uint32_t max_texture_size = 16384;
inline constexpr std::uint32_t max_layers = 2048;

struct BonesRecord {
    std::uint64_t joints_hash;
    std::uint32_t joint_count;
    std::uint32_t height;
    std::uint32_t layers;
    std::uint32_t reserved;
};

/// A joint's three texels in the texture's last row, from which a shader fades the joint relative to its parent.
/// Shaders tell the row by its mark, because format version 1 has none.
struct JointLink {
    static constexpr float link_mark = -0x1p127F;

    Float3 pivot;       ///< The point that the joint turns about, before its palette entry is applied.
    float parent = -1;  ///< The palette entry of the nearest ancestor that has one.
    float mark = link_mark;
    float depth = 0;  ///< The number of parents above.
    float reserved[6] = {};
};
static_assert(sizeof(JointLink) == sizeof(Matrix));

struct BakedClipRecord {
    Range name;
    std::uint32_t first_row;
    Timing timing;
    Bounds bounds;
    Range keys = {};
};

}  // namespace kiln::format
