#include "kiln/clip.hpp"

#include "frames.hpp"
#include "stored_tracks.hpp"

namespace kiln {
namespace format {
namespace {

/// Returns the bits that the channels take in a frame. `coded_tracks` have no channels of this kind.
std::uint64_t check_channels(Reader& reader, Records<ChannelRecord> channels, std::uint64_t float_count,
                             std::uint64_t coded_tracks) {
    std::uint64_t bits = 0;
    std::uint32_t next = 0;
    for (const auto channel : channels) {
        const std::uint32_t part = channel.target() / transform_floats;
        reader.check(channel.target() >= next && channel.target() < float_count && (part == 0 || part > coded_tracks) &&
                         channel.bits() != 0 && channel.bits() <= max_channel_bits,
                     channel.place, "a channel does not match the tracks");
        reader.check_finite(channel.step, channel.place);
        next = channel.target() + 1;
        bits += channel.bits();
    }
    return bits;
}

/// Returns the bits of a frame, of which the tracks' start at `first_bit`.
std::uint64_t check_coded_tracks(Reader& reader, std::span<const std::uint32_t> names, std::span<const std::byte> codes,
                                 std::uint64_t first_bit) {
    TrackDecoder decoder(codes, first_bit);
    for (std::size_t i = 1; i < names.size() && decoder.valid(); ++i) {
        reader.check(names[i] > names[i - 1] && names[i - 1] != 0, &names[i], "a string is misplaced");
        reader.check_string({names[i - 1], names[i] - names[i - 1] - 1}, &names[i - 1]);
        decoder.next();
    }
    reader.check(decoder.valid() && decoder.at_end(), codes.data(), "the tracks' codes are damaged");
    return decoder.frame_bits();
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

void check_curves(Reader& reader, Records<CurveRecord> curves) {
    auto keys = reader.array<CurveKey>(curve_keys_tag);
    for (const auto curve : curves) {
        reader.check_string(curve.name, curve.place);
        reader.check_string(curve.node_name, curve.place);
        const std::span<const CurveKey> own = reader.take(keys, curve.keys, curve.place);
        reader.check(!own.empty(), curve.place, "a curve has no keys");
        check_times(reader, own, [](const CurveKey& key) { return key.time; });
        for (const CurveKey& key : own) reader.check_finite(key.value, &key);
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
    using namespace format;
    if (extras_.count == 0) return {string_at(file_, read_record<TrackRecord>(records_, index).name)};
    // The records are where the names start, and the extra records are where the next names do.
    const auto start = read_record<std::uint32_t>(records_, index);
    return {string_at(file_, {start, read_record<std::uint32_t>(extras_, index) - start - 1})};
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
                  {clip_tag, tracks_tag, track_names_tag, track_codes_tag, weight_tracks_tag, channels_tag, frames_tag,
                   key_times_tag, visibility_tracks_tag, toggles_tag, events_tag, curves_tag, curve_keys_tag});
    const auto info = reader.records<ClipRecord>(clip_tag);
    const auto tracks = reader.records<TrackRecord>(tracks_tag);
    const auto names = reader.array<std::uint32_t>(track_names_tag);
    const auto codes = reader.array<std::byte>(track_codes_tag);
    const auto weights = reader.records<WeightTrackRecord>(weight_tracks_tag);
    const auto channels = reader.records<ChannelRecord>(channels_tag);
    const auto frames = reader.array<std::byte>(frames_tag);
    const auto key_times = reader.array<float>(key_times_tag);
    const auto visibilities = reader.records<VisibilityTrackRecord>(visibility_tracks_tag);
    const auto events = reader.records<EventRecord>(events_tag);
    const auto curves = reader.records<CurveRecord>(curves_tag);
    auto toggles = reader.array<float>(toggles_tag);

    reader.check(info.size() == 1, info.first, "the clip has no description");
    const bool version1 = reader.header().version == 1;
    const std::size_t coded = names.empty() ? 0 : names.size() - 1;
    reader.check((version1 ? names.empty() : tracks.empty()) && coded < max_clip_floats / transform_floats, info.first,
                 "the tracks do not match the format version");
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
    for (const float figure : {record.distance, record.speed, record.turn}) reader.check_finite(figure, record.place);
    const std::uint64_t float_count = (std::uint64_t{tracks.size()} + coded + 1) * transform_floats + weights.size();
    const std::uint64_t bits =
        check_coded_tracks(reader, names, codes, check_channels(reader, channels, float_count, coded));
    const std::uint64_t stored_frames = key_times.empty() ? record.timing.frame_count : key_times.size();
    reader.check(
        (bits + 7) / 8 == record.frame_bytes && frames.size() == record.frame_bytes * stored_frames + frame_padding,
        record.place, "the frames do not match the channels");
    check_times(reader, key_times);
    check_curves(reader, curves);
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
    clip.travel_ = {record.distance, record.speed, record.turn};
    clip.root_motion_low_ = record.root_motion;
    clip.has_root_motion_ = !channels.empty() && channels[0].target() < transform_floats;
    clip.version1_ = version1;
    clip.track_records_ = tracks;
    clip.track_codes_ = codes;
    clip.weight_records_ = weights;
    clip.visibility_records_ = visibilities;
    clip.key_times_ = key_times;
    clip.channels_ = channels;
    clip.frames_ = frames;
    clip.space_ = reader.header().space;
    clip.metres_per_unit_ = reader.header().metres_per_unit;
    const auto name_starts = [&](std::size_t first) {
        return RecordSpan{std::as_bytes(names.subspan(first)).data(), static_cast<std::uint32_t>(coded),
                          sizeof names[0]};
    };
    clip.tracks_ =
        coded == 0 ? List<Track>(bytes.data(), tracks) : List<Track>(bytes.data(), name_starts(0), name_starts(1));
    clip.weight_tracks_ = {bytes.data(), weights};
    clip.visibility_tracks_ = {bytes.data(), visibilities};
    clip.curve_records_ = curves;
    clip.curves_ = {bytes.data(), curves};
    return clip;
}

Transform Clip::root_motion(float from, float to) const {
    using namespace format;
    if (!has_root_motion()) return {};
    const auto at = [&](float time) {
        const FrameReader frames(frames_at({frame_count_, frame_rate_, duration_}, key_times_, time), frame_bytes_,
                                 frames_.data());
        auto from_floats = std::bit_cast<std::array<float, transform_floats>>(root_motion_low_),
             to_floats = from_floats;
        std::uint32_t bit = 0;
        for (const auto channel : Records<ChannelRecord>{channels_}) {
            if (channel.target() >= transform_floats) break;
            const std::uint32_t mask = mask_of(channel.bits());
            from_floats[channel.target()] += channel.step * FrameReader::read(frames.first(), bit, mask);
            to_floats[channel.target()] += channel.step * FrameReader::read(frames.second(), bit, mask);
            bit += channel.bits();
        }
        const auto a = std::bit_cast<Transform>(from_floats), b = std::bit_cast<Transform>(to_floats);
        const Float4 rotation = version1_ ? lerp(a.rotation, b.rotation, frames.ratio())
                                          : between_projections(a.rotation, b.rotation, frames.ratio());
        return Transform{unit_rotation(rotation), lerp(a.translation, b.translation, frames.ratio())};
    };
    return compose_rigid(inverse_rigid(at(from)), at(to));
}

}  // namespace kiln
