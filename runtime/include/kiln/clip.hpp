#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "kiln/file.hpp"
#include "kiln/list.hpp"
#include "kiln/math.hpp"
#include "kiln/result.hpp"

namespace kiln {

/// The motion of one node.
struct Track {
    std::string_view name;
};

/// The weight of one morph.
struct WeightTrack {
    std::string_view name;
    std::string_view node;  ///< The name of the morph's node.
};

template <>
Track List<Track>::operator[](std::size_t index) const;
template <>
WeightTrack List<WeightTrack>::operator[](std::size_t index) const;

/// A view of a .kclip file, which owns nothing. Animation::bind() joins it to a model.
class Clip {
public:
    /// Checks as Model::open() does, and likewise copies and allocates nothing.
    static Result<Clip> open(std::span<const std::byte> bytes);

    std::string_view name() const;
    /// Its name in the source, which may be as vague as "Take 001".
    std::string_view take() const;
    Space space() const { return space_; }
    float metres_per_unit() const { return metres_per_unit_; }

    /// In seconds, as all times are.
    float duration() const;
    float frame_rate() const;
    /// Both ends count.
    std::uint32_t frame_count() const;
    /// The farthest that compression moves any point of the model on any frame, in the model's units.
    float error() const;
    /// Around the model throughout the clip, without root motion.
    Bounds bounds() const;

    List<Track> tracks() const { return tracks_; }
    List<WeightTrack> weight_tracks() const { return weight_tracks_; }

    /// Whether travel or turning was extracted from it.
    bool has_root_motion() const;
    /// How the model moves between two times, seen from where it is at the first: multiply its world matrix by
    /// this one's. Times are clamped to the clip.
    Transform root_motion(float from, float to) const;

private:
    friend class Animation;
    Clip() = default;

    const std::byte* file_ = nullptr;
    std::span<const std::byte> info_, track_records_, weight_records_, channels_, frames_;
    Space space_ = Space::d3d;
    float metres_per_unit_ = 1;
    List<Track> tracks_;
    List<WeightTrack> weight_tracks_;
};

}  // namespace kiln
