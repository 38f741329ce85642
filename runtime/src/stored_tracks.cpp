#include "stored_tracks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace kiln::format {
namespace {

std::int32_t from_zigzag(std::uint32_t code) {
    return static_cast<std::int32_t>(code >> 1 ^ (0 - (code & 1)));
}

Float3 lows_of(const StoredFloat* floats) {
    return {floats[0].low, floats[1].low, floats[2].low};
}

}  // namespace

std::uint32_t TrackDecoder::peek() const {
    std::uint64_t word = 0;
    const auto first = static_cast<std::size_t>(std::min<std::uint64_t>(bit_ / 8, codes_.size()));
    if (codes_.size() - first >= sizeof word) {
        std::memcpy(&word, codes_.data() + first, sizeof word);
    } else if (first < codes_.size()) {
        std::memcpy(&word, codes_.data() + first, codes_.size() - first);
    }
    return static_cast<std::uint32_t>(word >> bit_ % 8);
}

std::uint32_t TrackDecoder::read(std::uint32_t count) {
    const auto value = static_cast<std::uint32_t>(peek() & ((std::uint64_t{1} << count) - 1));
    bit_ += count;
    return value;
}

std::uint32_t TrackDecoder::read_gamma() {
    const std::uint32_t word = peek();
    valid_ &= word != 0;
    const auto length = static_cast<std::uint32_t>(std::countr_zero(word)) % 32;
    bit_ += length + 1;
    return (1U << length | read(length)) - 1;
}

void TrackDecoder::read_triple(Triple kind, StoredFloat* floats) {
    if (read(1) == 0) {
        for (int k = 0; k < 3; ++k) floats[k].low = kind == Triple::scale ? 1 : 0;
        return;
    }
    auto& [bits, step_code] = states_[static_cast<std::size_t>(kind)];
    for (int k = 0; k < 3; ++k) {
        bits += static_cast<std::uint32_t>(from_zigzag(read_gamma()));
        step_code += static_cast<std::uint32_t>(from_zigzag(read_gamma()));
        const std::uint32_t length = read(low_length_bits);
        const std::int32_t steps = length == 0 ? 0 : from_zigzag(1U << (length - 1) | read(length - 1));
        valid_ &= bits <= (kind == Triple::bone ? 0 : max_channel_bits) && step_code <= max_step_code;
        if (!valid_) return;

        // The test is in doubles, which cannot overflow here, so that it holds under fast-math options too.
        const float step = step_of(step_code);
        const double limit = kind == Triple::rotation ? max_projection : max_track_value;
        const double low = static_cast<double>(step) * steps;
        valid_ &= low >= -limit && low + static_cast<double>(step) * ((1U << bits) - 1) <= limit;
        if (!valid_) return;
        floats[k] = {static_cast<float>(low), step, bits, static_cast<std::uint32_t>(frame_bits_)};
        frame_bits_ += bits;
    }
}

StoredTrack TrackDecoder::next() {
    StoredTrack track;
    track.node = next_node_ + read_gamma();
    next_node_ = track.node + 1;
    track.parent_distance = read_gamma();
    valid_ &= track.parent_distance <= index_++;
    if (track.parent_distance == 0 && read(1) != 0) track.parent_key = read(32);
    read_triple(Triple::rotation, &track.floats[0]);
    read_triple(Triple::translation, &track.floats[translation_float]);
    read_triple(Triple::scale, &track.floats[scale_float]);
    track.bone = lows_of(&track.floats[translation_float]);
    if (read(1) != 0) {
        std::array<StoredFloat, 3> bone;
        read_triple(Triple::bone, bone.data());
        track.bone = lows_of(bone.data());
    }
    track.rest_length = std::hypot(track.bone.x, track.bone.y, track.bone.z);
    return track;
}

StoredTrack stored_track(const TrackRecord& record) {
    StoredTrack track{record.node, 0, record.parent, record.rest_length, {}, {}};
    const auto lows = std::bit_cast<std::array<float, transform_floats>>(record.low);
    for (std::size_t k = 0; k < lows.size(); ++k) track.floats[k].low = lows[k];
    // A translation that differs from the rest length is animated, and says nothing of the joint's axes.
    const Float3& own = record.low.translation;
    if (std::abs(std::hypot(own.x, own.y, own.z) - record.rest_length) < 0.01F * record.rest_length) track.bone = own;
    return track;
}

}  // namespace kiln::format
