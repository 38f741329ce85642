// Reading a clip's tracks one after another: from their codes, or from the records of format version 1.
#pragma once

#include <array>

#include "format/clip.hpp"
#include "reader.hpp"

namespace kiln::format {

/// One float on every frame: low + step * the integer of `bits` bits that starts at `first_bit` of the frame.
struct StoredFloat {
    float low = 0, step = 0;
    std::uint32_t bits = 0, first_bit = 0;
};

struct StoredTrack {
    std::uint32_t node = 0;  ///< The node's index when cooked.
    /// How many tracks earlier the parent's track is. If 0, `parent_key` identifies the parent.
    std::uint32_t parent_distance = 0;
    std::uint32_t parent_key = 0;
    float rest_length = 0;  ///< The node's distance from its parent at rest.
    Float3 bone;            ///< The node's translation at rest, or zero if that is not known.
    std::array<StoredFloat, transform_floats> floats;
};

/// Decodes a TCOD block. Any bytes are safe to read.
class TrackDecoder {
public:
    /// The tracks' integers start at `first_bit` of a frame.
    TrackDecoder(std::span<const std::byte> codes, std::uint64_t first_bit) : codes_(codes), frame_bits_(first_bit) {}

    StoredTrack next();

    /// Returns whether every track so far was valid.
    bool valid() const { return valid_ && bit_ <= 8 * std::uint64_t{codes_.size()}; }
    bool at_end() const { return (bit_ + 7) / 8 == codes_.size(); }
    /// Returns the bit of a frame that follows the integers of the tracks so far.
    std::uint64_t frame_bits() const { return frame_bits_; }

private:
    std::uint32_t peek() const;
    std::uint32_t read(std::uint32_t count);
    std::uint32_t read_gamma();
    void read_triple(Triple kind, StoredFloat* floats);

    std::span<const std::byte> codes_;
    std::uint64_t bit_ = 0, frame_bits_;
    std::uint32_t index_ = 0, next_node_ = 0;
    std::array<TripleState, triple_kinds> states_{};
    bool valid_ = true;
};

/// Converts a record of version 1, whose channels the caller adds.
StoredTrack stored_track(const TrackRecord& record);

}  // namespace kiln::format
