#include "kiln/clip.hpp"

#include "frames.hpp"

namespace kiln {
namespace format {
namespace {

void check_channels(Reader& reader, const Located<ClipRecord>& clip, Records<ChannelRecord> channels,
                    std::uint64_t float_count, std::uint64_t frame_count, std::span<const std::byte> frames) {
    std::uint64_t bits = 0;
    std::uint32_t next = 0;
    for (const auto channel : channels) {
        reader.check(channel.target() >= next && channel.target() < float_count && channel.bits() != 0 &&
                         channel.bits() <= max_channel_bits,
                     channel.place, "a channel does not match the tracks");
        reader.check_finite(channel.step, channel.place);
        next = channel.target() + 1;
        bits += channel.bits();
    }
    reader.check((bits + 7) / 8 == clip.frame_bytes && frames.size() == clip.frame_bytes * frame_count + frame_padding,
                 clip.place, "the frames do not match the channels");
}

void check_events(Reader& reader, Records<EventRecord> events, float duration) {
    float earliest = 0;
    for (const auto event : events) {
        reader.check_string(event.name, event.place);
        reader.check_finite(event.time, event.place);
        reader.check(event.time >= earliest && event.time <= duration, event.place, "an event is out of order");
        earliest = event.time;
    }
}

}  // namespace
}  // namespace format

template <>
Event List<Event>::operator[](std::size_t index) const {
    const auto event = format::read_record<format::EventRecord>(records_, index);
    return {format::string_at(file_, event.name), event.time};
}

template <>
Track List<Track>::operator[](std::size_t index) const {
    return {format::string_at(file_, format::read_record<format::TrackRecord>(records_, index).name)};
}

template <>
WeightTrack List<WeightTrack>::operator[](std::size_t index) const {
    const auto track = format::read_record<format::WeightTrackRecord>(records_, index);
    return {format::string_at(file_, track.name), format::string_at(file_, track.node)};
}

template <>
VisibilityTrack List<VisibilityTrack>::operator[](std::size_t index) const {
    const auto track = format::read_record<format::VisibilityTrackRecord>(records_, index);
    return {format::string_at(file_, track.name), track.starts_visible != 0,
            format::array_at<float>(file_, track.toggles)};
}

Result<Clip> Clip::open(std::span<const std::byte> bytes) {
    using namespace format;
    Reader reader(bytes, Kind::clip,
                  {clip_tag, tracks_tag, weight_tracks_tag, channels_tag, frames_tag, key_times_tag,
                   visibility_tracks_tag, toggles_tag, events_tag});
    const auto info = reader.records<ClipRecord>(clip_tag);
    const auto tracks = reader.records<TrackRecord>(tracks_tag);
    const auto weights = reader.records<WeightTrackRecord>(weight_tracks_tag);
    const auto channels = reader.records<ChannelRecord>(channels_tag);
    const auto frames = reader.array<std::byte>(frames_tag);
    const auto key_times = reader.array<float>(key_times_tag);
    const auto visibilities = reader.records<VisibilityTrackRecord>(visibility_tracks_tag);
    const auto events = reader.records<EventRecord>(events_tag);
    auto toggles = reader.array<float>(toggles_tag);

    reader.check(info.size() == 1, info.first, "the clip has no description");
    if (reader.error()) return *reader.error();

    const auto record = info[0];
    reader.check_string(record.name, record.place);
    reader.check_string(record.take, record.place);
    reader.check_string(record.root_joint, record.place);
    check_events(reader, events, record.timing.duration);
    check_timing(reader, record.timing, record.place);
    reader.check_finite(record.error, record.place);
    reader.check_finite(record.bounds, record.place);
    reader.check_finite(record.root_motion, record.place);
    check_channels(reader, record, channels, (tracks.size() + 1) * transform_floats + weights.size(),
                   key_times.empty() ? record.timing.frame_count : key_times.size(), frames);
    check_times(reader, key_times);
    for (const auto track : tracks) {
        reader.check_string(track.name, track.place);
        reader.check_finite(track.rest_length, track.place);
        reader.check_finite(track.low, track.place);
    }
    for (const auto track : weights) {
        reader.check_string(track.name, track.place);
        reader.check_string(track.node, track.place);
        reader.check_finite(track.low, track.place);
    }
    for (const auto track : visibilities) {
        reader.check_string(track.name, track.place);
        check_times(reader, reader.take(toggles, track.toggles, track.place));
    }
    if (reader.error()) return *reader.error();

    Clip clip;
    clip.name_ = string_at(bytes.data(), record.name);
    clip.take_ = string_at(bytes.data(), record.take);
    clip.root_joint_ = string_at(bytes.data(), record.root_joint);
    clip.loops_ = (record.flags & clip_loops) != 0;
    clip.additive_ = (record.flags & clip_additive) != 0;
    clip.events_ = {bytes.data(), events};
    clip.duration_ = record.timing.duration;
    clip.frame_rate_ = record.timing.frame_rate;
    clip.frame_count_ = record.timing.frame_count;
    clip.frame_bytes_ = record.frame_bytes;
    clip.error_ = record.error;
    clip.bounds_ = record.bounds;
    clip.root_motion_low_ = record.root_motion;
    clip.has_root_motion_ = !channels.empty() && channels[0].target() < transform_floats;
    clip.track_records_ = tracks;
    clip.weight_records_ = weights;
    clip.visibility_records_ = visibilities;
    clip.key_times_ = key_times;
    clip.channels_ = channels;
    clip.frames_ = frames;
    clip.space_ = reader.header().space;
    clip.metres_per_unit_ = reader.header().metres_per_unit;
    clip.tracks_ = {bytes.data(), tracks};
    clip.weight_tracks_ = {bytes.data(), weights};
    clip.visibility_tracks_ = {bytes.data(), visibilities};
    return clip;
}

Transform Clip::root_motion(float from, float to) const {
    using namespace format;
    if (!has_root_motion()) return {};
    const auto at = [&](float time) {
        const FrameReader frames(frames_at({frame_count_, frame_rate_, duration_}, key_times_, time), frame_bytes_,
                                 frames_.data());
        Transform motion = root_motion_low_;
        std::uint32_t bit = 0;
        for (const auto channel : Records<ChannelRecord>{channels_}) {
            if (channel.target() >= transform_floats) break;
            const float added = channel.step * frames.steps(bit, mask_of(channel));
            set_float_at(&motion, channel.target(), float_at(&motion, channel.target()) + added);
            bit += channel.bits();
        }
        return Transform{unit_rotation(motion.rotation), motion.translation};
    };
    return compose_rigid(inverse_rigid(at(from)), at(to));
}

}  // namespace kiln
