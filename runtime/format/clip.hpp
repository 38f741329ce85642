// The records of a .kclip file. A clip is a list of floats: ten for the root motion, ten for each track, and one for
// each weight track. Each float has a lowest value, to which each frame adds a whole number of steps. The tracks are
// described by codes of a few bits each, and the other floats by records.
#pragma once

#include <cstdint>

#include "format/container.hpp"
#include "kiln/curve.hpp"
#include "kiln/math.hpp"

namespace kiln::format {

inline constexpr Tag clip_tag = tag("CLIP");
inline constexpr Tag tracks_tag = tag("TRAK");  ///< Only in version 1.
inline constexpr Tag track_names_tag = tag("TNAM");
inline constexpr Tag track_codes_tag = tag("TCOD");
inline constexpr Tag weight_tracks_tag = tag("WTRK");
inline constexpr Tag channels_tag = tag("CHAN");
inline constexpr Tag frames_tag = tag("FRAM");
inline constexpr Tag key_times_tag = tag("TIME");
inline constexpr Tag visibility_tracks_tag = tag("VTRK");
inline constexpr Tag toggles_tag = tag("VTIM");
inline constexpr Tag events_tag = tag("EVNT");
inline constexpr Tag curves_tag = tag("CURV");
inline constexpr Tag curve_keys_tag = tag("CKEY");

inline constexpr std::uint32_t transform_floats = sizeof(Transform) / sizeof(float);
/// A rotation is stored in the first three floats, as its stereographic projection. Version 1 uses all four.
inline constexpr std::uint32_t translation_float = 4, scale_float = 7;

/// A clip's frame grid. The stored frames lie on the grid, unless a TIME block gives each one a time of its own.
struct Timing {
    std::uint32_t frame_count;
    float frame_rate;
    float duration;
};

struct ClipRecord {
    Range name;
    Range take;
    std::uint32_t frame_bytes;
    Timing timing;
    float error;
    Bounds bounds;
    Transform root_motion;
    std::uint32_t flags = 0;
    Range root_joint{};
    float distance = 0, speed = 0, turn = 0;
};

inline constexpr std::uint32_t clip_loops = 1;
inline constexpr std::uint32_t clip_additive = 2;

struct EventRecord {
    Range name;
    float time;
};

/// What three floats in TCOD stand for.
enum class Triple : std::uint8_t { rotation, translation, scale, bone };
inline constexpr std::size_t triple_kinds = 4;

/// A step is a positive float of which only the exponent and three bits of the mantissa are stored.
inline constexpr std::uint32_t step_code_shift = 20;
inline constexpr std::uint32_t max_step_code = (255 << 3) - 1;

constexpr float step_of(std::uint32_t code) {
    return std::bit_cast<float>(code << step_code_shift);
}

/// The bits and the step of the last float of one kind, from which the next float's are coded as differences.
struct TripleState {
    std::uint32_t bits = 0;
    std::uint32_t step_code = 112 << 3;
};

inline constexpr std::uint32_t low_length_bits = 5;
inline constexpr double max_projection = 16, max_track_value = 1e38;

/// A track of version 1.
struct TrackRecord {
    Range name;
    std::uint32_t node;    ///< The node's index when cooked, which tells nodes of one name apart.
    std::uint32_t parent;  ///< The node's key from parent_keys().
    float rest_length;     ///< The node's distance from its parent at rest.
    Transform low;
};

struct WeightTrackRecord {
    Range name;
    Range node;
    std::uint32_t morph;  ///< The morph's index when cooked.
    float low;
};

struct VisibilityTrackRecord {
    Range name;
    std::uint32_t node;            ///< The node's index when cooked.
    std::uint32_t starts_visible;  ///< 0 or 1.
    Range toggles;
};

/// The curves of one node are adjacent.
struct CurveRecord {
    Range name;
    Range node_name;
    std::uint32_t node;  ///< The node's index when cooked.
    Range keys;
};
static_assert(sizeof(CurveKey) == 8);

inline constexpr std::uint32_t max_channel_bits = 24;
inline constexpr std::uint32_t max_clip_floats = 1 << 27;

/// Each frame holds an unsigned integer for each channel, packed in order from the lowest bit.
struct ChannelRecord {
    std::uint32_t target_and_bits;
    float step;

    std::uint32_t target() const { return target_and_bits >> 5; }
    std::uint32_t bits() const { return target_and_bits & 31; }
};

/// Zeros after the last frame, so that any integer can be fetched with one four-byte read.
inline constexpr std::size_t frame_padding = 4;

}  // namespace kiln::format
