// Finding and reading the two frames around a time.
#pragma once

#include <algorithm>
#include <cstring>
#include <functional>

#include "format/clip.hpp"
#include "reader.hpp"
#include "shared/rotation_lanes.hpp"
#include "transforms.hpp"

namespace kiln::format {

struct FramePair {
    std::uint32_t first = 0;
    std::uint32_t second = 0;
    float ratio = 0;
};

inline FramePair frames_at(const Timing& timing, float time) {
    if (timing.frame_count < 2) return {};
    const double end = double{timing.duration} * timing.frame_rate;
    const double at = time > 0 ? std::min(double{time} * timing.frame_rate, end) : 0;
    const std::uint32_t last_step = timing.frame_count - 2;
    const std::uint32_t first = at < last_step ? static_cast<std::uint32_t>(at) : last_step;
    const double length = first == last_step ? end - first : 1;  // The last step may be short.
    return {first, first + 1, length > 0 ? static_cast<float>((at - first) / length) : 0};
}

/// Finds the two of the ascending, non-empty `keys` around a time.
template <class Key, class TimeOf = std::identity>
FramePair keys_at(std::span<const Key> keys, float time, TimeOf time_of = {}) {
    const auto later = [&](float wanted, const Key& key) { return wanted < time_of(key); };
    const auto next = static_cast<std::uint32_t>(
        std::upper_bound(keys.begin(), keys.end(), time > 0 ? time : 0, later) - keys.begin());
    if (next == 0) return {};
    if (next == keys.size()) return {next - 1, next - 1, 0};
    const double from = time_of(keys[next - 1]);
    return {next - 1, next, time > from ? static_cast<float>((time - from) / (time_of(keys[next]) - from)) : 0};
}

/// As frames_at(), for a clip that may have `key_times`.
inline FramePair frames_at(const Timing& timing, std::span<const float> key_times, float time) {
    return key_times.empty() ? frames_at(timing, time) : keys_at(key_times, time);
}

template <class Key, class TimeOf = std::identity>
void check_times(Reader& reader, std::span<const Key> keys, TimeOf time_of = {}) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
        const float time = time_of(keys[i]);
        reader.check_finite(time, &keys[i]);
        reader.check(i == 0 ? time >= 0 : time > time_of(keys[i - 1]), &keys[i], "times do not ascend");
    }
}

inline void check_timing(Reader& reader, const Timing& timing, const void* place) {
    reader.check_finite(timing, place, offsetof(Timing, frame_rate));
    reader.check(timing.frame_count > 0 && timing.frame_rate > 0 && timing.duration >= 0, place,
                 "a clip has no frames or no rate");
}

/// Reads the quantised values of the two frames around a time.
class FrameReader {
public:
    FrameReader(const FramePair& pair, std::uint32_t frame_bytes, const std::byte* frames) {
        first_ = frames + std::size_t{pair.first} * frame_bytes;
        second_ = frames + std::size_t{pair.second} * frame_bytes;
        ratio_ = pair.ratio;
    }

    const std::byte* first() const { return first_; }
    const std::byte* second() const { return second_; }
    float ratio() const { return ratio_; }

    /// Returns a channel's integer, interpolated between the two frames.
    float steps(std::uint32_t bit, std::uint32_t mask) const {
        return lerp(read(first_, bit, mask), read(second_, bit, mask), ratio_);
    }

    /// As steps(), for four channels, whose integers are masked but not shifted.
    KILN_INLINE Lanes four_steps(const std::uint32_t* offsets, const std::uint32_t* masks) const {
        const Lanes first = Lanes::fetch(first_, offsets, masks);
        return first + (Lanes::fetch(second_, offsets, masks) - first) * Lanes::all(ratio_);
    }

    /// Returns a channel's integer on one frame.
    static float read(const std::byte* frame, std::uint32_t bit, std::uint32_t mask) {
        std::uint32_t word = 0;
        std::memcpy(&word, frame + bit / 8, sizeof word);
        return static_cast<float>(static_cast<std::int32_t>(word >> bit % 8 & mask));
    }

private:
    const std::byte* first_;
    const std::byte* second_;
    float ratio_;
};

/// As unprojected(), for one rotation.
inline Float4 between_projections(const Float4& from, const Float4& to, float ratio) {
    const auto lanes = [](const Float4& p) { return VectorLanes{Lanes::all(p.x), Lanes::all(p.y), Lanes::all(p.z)}; };
    const RotationLanes q = unprojected(lanes(from), lanes(to), Lanes::all(ratio));
    return {q.x.first(), q.y.first(), q.z.first(), q.w.first()};
}

inline std::uint32_t mask_of(std::uint32_t bits) {
    return (1U << bits) - 1;
}

}  // namespace kiln::format
