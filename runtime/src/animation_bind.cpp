// Matching a clip to a model.
#include <utility>

#include "frames.hpp"
#include "kiln/animation.hpp"
#include "shared/names.hpp"
#include "skeleton.hpp"

namespace kiln {
namespace format {
namespace {

template <class Track, class Record>
std::vector<std::uint32_t> match_nodes(const Model& model, List<Track> named, Records<Record> tracks) {
    if (tracks.empty()) return {};
    std::vector<Label> sources, targets;
    for (std::size_t i = 0; i < tracks.size(); ++i) sources.push_back({named[i].name, {}, tracks[i].node});
    for (const Node& node : model.nodes()) targets.push_back({node.name});
    return match_labels(sources, targets);
}

std::vector<std::uint32_t> match_morphs(const Model& model, const Clip& clip, Records<WeightTrackRecord> tracks) {
    std::vector<Label> sources, targets;
    for (std::size_t i = 0; i < tracks.size(); ++i) {
        const WeightTrack track = clip.weight_tracks()[i];
        sources.push_back({track.name, track.node, tracks[i].morph});
    }
    for (const Morph& morph : model.morphs()) targets.push_back({morph.name, model.nodes()[morph.node].name});
    return match_labels(sources, targets);
}

std::size_t count_matched(const std::vector<std::uint32_t>& matches) {
    return matches.size() - static_cast<std::size_t>(std::count(matches.begin(), matches.end(), unmatched));
}

std::vector<std::uint32_t> parent_keys(const Model& model, const std::vector<std::uint32_t>& tracked) {
    std::vector<Ancestor> nodes;
    for (const Node& node : model.nodes()) {
        nodes.push_back({node.name, static_cast<std::uint32_t>(node.parent), model.rest_pose()[nodes.size()]});
    }
    for (const std::uint32_t node : tracked) {
        if (node != unmatched) nodes[node].tracked = true;
    }
    return format::parent_keys(nodes);
}

/// Returns whether the track's bone points another way than the model's. A track whose translation differs from its
/// rest length is animated, and says nothing of the joint's axes.
bool is_misaligned(const TrackRecord& track, const Float3& offset, double length) {
    const Float3& own = track.low.translation;
    const double own_length = std::hypot(own.x, own.y, own.z);
    return std::abs(own_length / track.rest_length - 1) < 0.01 &&
           own.x * offset.x + own.y * offset.y + own.z * offset.z < min_bone_cosine * own_length * length;
}

/// Returns why the clip's skeleton does not match the model's, or null if it matches.
const char* skeleton_mismatch(const Model& model, Records<TrackRecord> tracks,
                              const std::vector<std::uint32_t>& nodes) {
    const std::vector<std::uint32_t> keys = parent_keys(model, nodes);
    std::vector<double> ratios;
    std::size_t misaligned = 0;
    for (std::size_t i = 0; i < tracks.size(); ++i) {
        if (nodes[i] == unmatched) continue;
        // A joint may rest in another pose. A root may not: it is an armature, and would rotate everything below it.
        const std::int32_t parent = model.nodes()[nodes[i]].parent;
        const Node parent_node = model.nodes()[static_cast<std::size_t>(std::max(parent, 0))];
        const bool same_joint =
            parent >= 0 && parent_node.parent >= 0 && tracks[i].parent == parent_key(parent_node.name);
        if (!same_joint && tracks[i].parent != keys[nodes[i]]) {
            return "the clip's joints hang from other parents than the model's";
        }
        const Float3& offset = model.rest_pose()[nodes[i]].translation;
        const double length = std::hypot(offset.x, offset.y, offset.z);
        if (tracks[i].parent != 0 && length > 0 && tracks[i].rest_length > 0) {
            ratios.push_back(tracks[i].rest_length / length);
            if (is_misaligned(tracks[i], offset, length)) ++misaligned;
        }
    }
    std::sort(ratios.begin(), ratios.end());
    if (!ratios.empty() && is_unit_mismatch(ratios[ratios.size() / 2])) {
        return "the clip's bones are of quite another length than the model's";
    }
    return has_other_axes(misaligned, ratios.size()) ? "the clip's joints have other axes than the model's" : nullptr;
}

/// Adds a channel to the last quad, or to a new one. The integer is masked where it lies in its word, and the step
/// makes up for the missing shift.
template <class Quad>
void add_to_quad(std::vector<Quad>& quads, std::uint32_t target, std::uint32_t lane, const std::vector<Transform>& low,
                 std::uint32_t bit, const ChannelRecord& channel) {
    if (quads.empty() || quads.back().target != target) {
        quads.push_back({target, {}, {}, {}, {}});
        for (std::uint32_t i = 0; i < 4; ++i) quads.back().low[i] = float_at(low.data(), target + i);
    }
    quads.back().offsets[lane] = bit / 8;
    quads.back().masks[lane] = mask_of(channel) << bit % 8;
    quads.back().steps[lane] = channel.step / static_cast<float>(1U << bit % 8);
}

}  // namespace
}  // namespace format

void Animation::bind_visibility(const Model& model, std::span<const std::uint32_t> nodes) {
    std::vector<std::uint32_t> tracks(model.nodes().size(), format::unmatched);
    for (std::uint32_t i = 0; i < nodes.size(); ++i) {
        if (nodes[i] != format::unmatched) tracks[nodes[i]] = i;
    }
    for (std::uint32_t i = 0; i < tracks.size(); ++i) {
        // A helper may hold its parent's mesh.
        const Node node = model.nodes()[i];
        if (tracks[i] == format::unmatched && node.helper && node.parent >= 0) {
            tracks[i] = tracks[static_cast<std::size_t>(node.parent)];
        }
        const VisibilityTrack track = tracks[i] == format::unmatched ? VisibilityTrack{{}, !node.hidden, {}}
                                                                     : clip_.visibility_tracks()[tracks[i]];
        visible_.push_back(track.starts_visible ? 1 : 0);
        if (!track.toggles.empty()) toggles_.push_back({i, track.toggles});
    }
}

Result<Animation> Animation::bind(const Model& model, const Clip& clip) {
    using namespace format;
    const Records<TrackRecord> tracks{clip.track_records_};
    const Records<WeightTrackRecord> weights{clip.weight_records_};
    const std::vector<std::uint32_t> nodes = match_nodes(model, clip.tracks(), tracks);
    const std::vector<std::uint32_t> morphs = match_morphs(model, clip, weights);
    const std::vector<std::uint32_t> toggled =
        match_nodes(model, clip.visibility_tracks(), Records<VisibilityTrackRecord>{clip.visibility_records_});

    if (clip.space() != model.space() || std::abs(clip.metres_per_unit() / model.metres_per_unit() - 1) > 1e-4F) {
        return Error{ErrorCode::mismatch, "the clip was cooked for another space or unit than the model"};
    }
    const bool by_morphs = nodes.empty() && !morphs.empty();
    const std::vector<std::uint32_t>& matches = by_morphs ? morphs : nodes.empty() ? toggled : nodes;
    if (too_few_match(count_matched(matches), matches.size(),
                      by_morphs ? model.morphs().size() : model.nodes().size())) {
        return Error{ErrorCode::mismatch, "the model lacks most of what the clip moves"};
    }
    if (const char* reason = skeleton_mismatch(model, tracks, nodes)) return Error{ErrorCode::mismatch, reason};

    Animation animation(clip);
    animation.skeleton_ = skeleton_hash(model);
    animation.unmatched_ = nodes.size() - count_matched(nodes) + morphs.size() - count_matched(morphs) +
                           toggled.size() - count_matched(toggled);
    animation.bind_visibility(model, toggled);
    animation.transforms_.assign(model.rest_pose().begin(), model.rest_pose().end());
    if (clip.additive()) animation.transforms_.assign(model.nodes().size(), Transform{});
    for (const Morph& morph : model.morphs()) {
        animation.weights_.push_back(clip.additive() ? 0 : morph.default_weight);
        animation.morph_nodes_.push_back(morph.node);
    }
    for (std::size_t i = 0; i < tracks.size(); ++i) {
        if (nodes[i] != format::unmatched) animation.transforms_[nodes[i]] = tracks[i].low;
    }
    for (std::size_t i = 0; i < weights.size(); ++i) {
        if (morphs[i] != format::unmatched) animation.weights_[morphs[i]] = weights[i].low;
    }

    std::vector<Quad> scales;
    std::uint32_t next_bit = 0;
    for (const auto channel : Records<ChannelRecord>{clip.channels_}) {
        const std::uint32_t bit = std::exchange(next_bit, next_bit + channel.bits());
        if (channel.target() < transform_floats) continue;  // Root motion is not part of the pose.
        const std::size_t track = channel.target() / transform_floats - 1;
        const std::uint32_t part = channel.target() % transform_floats;
        if (track >= tracks.size()) {
            const std::uint32_t morph = morphs[channel.target() - (tracks.size() + 1) * transform_floats];
            if (morph == format::unmatched) continue;
            animation.weight_channels_.push_back({morph, bit, mask_of(channel), channel.step});
        } else if (nodes[track] != format::unmatched) {
            // The translation and the scale are six floats, so their two quads overlap.
            for (const std::uint32_t first : {0U, 4U, 6U}) {
                if (part < first || part >= first + 4) continue;
                add_to_quad(first == 0   ? animation.rotations_
                            : first == 4 ? animation.others_
                                         : scales,
                            nodes[track] * transform_floats + first, part - first, animation.transforms_, bit, channel);
            }
        }
    }
    animation.others_.insert(animation.others_.end(), scales.begin(), scales.end());
    const auto by_target = [](const auto& a, const auto& b) { return a.target < b.target; };
    std::sort(animation.rotations_.begin(), animation.rotations_.end(), by_target);
    std::sort(animation.others_.begin(), animation.others_.end(), by_target);
    std::sort(animation.weight_channels_.begin(), animation.weight_channels_.end(), by_target);
    return animation;
}

}  // namespace kiln
