#pragma once

#include <cstdint>
#include <string_view>

namespace kiln::offline {

/// What a joint's name says of it. Conventions differ on the meaning of `shoulder`, `hip`, `leg` and `wrist`.
enum class JointWord : std::uint8_t {
    unknown,
    root,
    hips,
    spine,
    neck,
    head,
    twist,
    // The rest count only with a side.
    clavicle,
    shoulder,
    upper_arm,
    forearm,
    wrist,
    hand,
    hip,
    thigh,
    leg,
    shin,
    foot,
    toe,
    thumb,
    index,
    middle,
    ring,
    little,
    count,
};

struct JointName {
    JointWord word = JointWord::unknown;
    std::uint8_t side = 0;  ///< 0 for the left and for no side, 1 for the right.
    bool deforms = false;   ///< It has Rigify's prefix for the joints that skins use.
};

/// Reads any namespace, prefix, letter case and separators: "mixamorig:LeftUpLeg", "thigh_l", "DEF-thigh.L",
/// "Bip01 L Thigh", "J_Bip_L_UpperLeg" and "upperleg.l" are all the left thigh.
JointName read_joint_name(std::string_view name);

}  // namespace kiln::offline
