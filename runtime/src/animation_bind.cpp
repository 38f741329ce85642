// Matching a clip to a model.
#include <optional>
#include <tuple>
#include <utility>

#include "frames.hpp"
#include "kiln/animation.hpp"
#include "shared/hash.hpp"
#include "shared/names.hpp"
#include "skeleton.hpp"
#include "stored_tracks.hpp"

namespace kiln {
namespace format {
namespace {

template <class Named, class Tracks>
std::vector<std::uint32_t> match_nodes(const Model& model, List<Named> named, const Tracks& tracks) {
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

Error misfit(const char* message, std::string_view joint) {
    return {ErrorCode::mismatch, message, 0, joint};
}

/// Names the first of the tracks that has no match, if so many have none that the clip is for something else.
template <class Named>
std::optional<Error> check_matches(List<Named> named, const std::vector<std::uint32_t>& matches, std::size_t in_model) {
    if (!too_few_match(count_matched(matches), matches.size(), in_model)) return std::nullopt;
    const auto missing = std::find(matches.begin(), matches.end(), unmatched) - matches.begin();
    return misfit("the model lacks most of what the clip moves", named[static_cast<std::size_t>(missing)].name);
}

/// Returns whether the track's bone points another way than the model's.
bool is_misaligned(const Float3& own, const Float3& offset, double length) {
    const double own_length = std::hypot(own.x, own.y, own.z);
    return own.x * offset.x + own.y * offset.y + own.z * offset.z < min_bone_cosine * own_length * length;
}

/// Returns why the clip's skeleton does not match the model's, and a joint that shows it.
std::optional<Error> check_skeleton(const Model& model, List<Track> named, const std::vector<StoredTrack>& tracks,
                                    const std::vector<std::uint32_t>& nodes) {
    const std::vector<std::uint32_t> keys = parent_keys(model, nodes);
    std::vector<std::pair<double, std::size_t>> ratios;
    std::vector<std::size_t> misaligned;
    for (std::size_t i = 0; i < tracks.size(); ++i) {
        if (nodes[i] == unmatched) continue;
        const StoredTrack& track = tracks[i];
        const std::uint32_t key =
            track.parent_distance == 0 ? track.parent_key : parent_key(named[i - track.parent_distance].name);
        // A joint may rest in another pose. A root may not: it is an armature, and would rotate everything below it.
        const std::int32_t parent = model.nodes()[nodes[i]].parent;
        const Node parent_node = model.nodes()[static_cast<std::size_t>(std::max(parent, 0))];
        const bool same_joint = parent >= 0 && parent_node.parent >= 0 && key == parent_key(parent_node.name);
        if (!same_joint && key != keys[nodes[i]]) {
            return misfit("a joint has another parent in the clip than in the model", named[i].name);
        }
        const Float3& offset = model.rest_pose()[nodes[i]].translation;
        const double length = std::hypot(offset.x, offset.y, offset.z);
        if (key != 0 && length > 0 && track.rest_length > 0) {
            ratios.emplace_back(track.rest_length / length, i);
            if (is_misaligned(track.bone, offset, length)) misaligned.push_back(i);
        }
    }
    if (ratios.empty()) return std::nullopt;
    std::sort(ratios.begin(), ratios.end());
    if (const auto [ratio, track] = ratios[ratios.size() / 2]; is_unit_mismatch(ratio)) {
        return misfit(ratio > 1 ? "the clip's bones are over twice as long as the model's"
                                : "the clip's bones are under half as long as the model's",
                      named[track].name);
    }
    if (!has_other_axes(misaligned.size(), ratios.size())) return std::nullopt;
    return misfit("the clip's joints have other axes than the model's", named[misaligned[0]].name);
}

bool any_bits(const StoredTrack& track, std::uint32_t first, std::uint32_t count) {
    const auto floats = std::span(track.floats).subspan(first, count);
    return std::any_of(floats.begin(), floats.end(), [](const StoredFloat& one) { return one.bits != 0; });
}

/// Returns the nodes in fours, and fills the last group with its last node.
std::vector<std::array<std::uint32_t, 4>> groups_of(const std::vector<std::uint32_t>& nodes) {
    std::vector<std::array<std::uint32_t, 4>> groups;
    for (std::size_t first = 0; first < nodes.size(); first += 4) {
        std::array<std::uint32_t, 4>& group = groups.emplace_back();
        for (std::size_t lane = 0; lane < 4; ++lane) group[lane] = nodes[std::min(first + lane, nodes.size() - 1)];
    }
    return groups;
}

}  // namespace
}  // namespace format

/// Builds an animation's tables.
class Animation::Binder {
public:
    Binder(const Model& model, const Clip& clip) : model_(model), clip_(clip), animation_(clip) { read_channels(); }

    Result<Animation> bind() {
        using namespace format;
        const std::vector<std::uint32_t> nodes = match_nodes(model_, clip_.tracks(), tracks_);
        const std::vector<std::uint32_t> morphs = match_morphs(model_, clip_, {clip_.weight_records_});
        const std::vector<std::uint32_t> toggled =
            match_nodes(model_, clip_.visibility_tracks(), Records<VisibilityTrackRecord>{clip_.visibility_records_});
        std::optional<Error> error = !nodes.empty() ? check_matches(clip_.tracks(), nodes, model_.nodes().size())
                                     : !morphs.empty()
                                         ? check_matches(clip_.weight_tracks(), morphs, model_.morphs().size())
                                         : check_matches(clip_.visibility_tracks(), toggled, model_.nodes().size());
        if (!error) error = check_skeleton(model_, clip_.tracks(), tracks_, nodes);
        if (error) return *error;

        animation_.skeleton_ = skeleton_hash(model_);
        animation_.unmatched_ = nodes.size() - count_matched(nodes) + morphs.size() - count_matched(morphs) +
                                toggled.size() - count_matched(toggled);
        bind_transforms(nodes);
        bind_weights(morphs);
        bind_visibility(toggled);
        bind_curves();
        return std::move(animation_);
    }

private:
    using StoredFloat = format::StoredFloat;
    using StoredTrack = format::StoredTrack;

    void read_channels() {
        using namespace format;
        for (const auto track : Records<TrackRecord>{clip_.track_records_}) tracks_.push_back(stored_track(track));
        for (const auto track : Records<WeightTrackRecord>{clip_.weight_records_}) weights_.push_back({track.low});
        const std::size_t first_weight = (clip_.tracks().size() + 1) * transform_floats;
        std::uint32_t next_bit = 0;
        for (const auto channel : Records<ChannelRecord>{clip_.channels_}) {
            const std::uint32_t target = channel.target(), bit = std::exchange(next_bit, next_bit + channel.bits());
            if (target < transform_floats) continue;  // Root motion is not part of the pose.
            StoredFloat& stored = target >= first_weight
                                      ? weights_[target - first_weight]
                                      : tracks_[target / transform_floats - 1].floats[target % transform_floats];
            stored = {stored.low, channel.step, channel.bits(), bit};
        }
        TrackDecoder decoder(clip_.track_codes_, next_bit);
        while (tracks_.size() < clip_.tracks().size()) tracks_.push_back(decoder.next());
    }

    /// The integer is masked where it lies in its word, and the step makes up for the missing shift.
    static void set_lane(Quad& quad, std::size_t lane, const StoredFloat& stored) {
        quad.low[lane] = stored.low;
        if (stored.bits == 0) return;
        quad.offsets[lane] = stored.first_bit / 8;
        quad.masks[lane] = format::mask_of(stored.bits) << stored.first_bit % 8;
        quad.steps[lane] = stored.step / static_cast<float>(1U << stored.first_bit % 8);
    }

    Transform constant_of(const StoredTrack& track) const {
        std::array<float, format::transform_floats> lows{};
        for (std::size_t k = 0; k < lows.size(); ++k) lows[k] = track.floats[k].low;
        auto constant = std::bit_cast<Transform>(lows);
        if (!clip_.version1_) {
            constant.rotation =
                format::unit_rotation(format::between_projections(constant.rotation, constant.rotation, 0));
        }
        // Adding multiplies by the constant scale and then by its change, so only one of the two may differ from 1.
        if (clip_.additive() && format::any_bits(track, format::scale_float, 3)) constant.scale = {1, 1, 1};
        return constant;
    }

    /// The translation's quad starts at the translation, and the scale's quad ends with the scale.
    void add_change(std::uint32_t node, const StoredTrack& track, std::uint32_t first) {
        if (!format::any_bits(track, first, 3)) return;
        const auto constant = std::bit_cast<std::array<float, format::transform_floats>>(animation_.transforms_[node]);
        Change change{node, first == format::scale_float ? first - 1 : first, {}};
        for (std::uint32_t k = first; k < first + 3; ++k) {
            set_lane(change.quad, k - change.first_float, track.floats[k]);
            change.quad.low[k - change.first_float] -= constant[k];
        }
        animation_.changes_.push_back(change);
    }

    void bind_transforms(std::span<const std::uint32_t> nodes) {
        std::vector<Transform>& constants = animation_.transforms_;
        constants.assign(model_.rest_pose().begin(), model_.rest_pose().end());
        if (clip_.additive()) constants.assign(constants.size(), Transform{});
        std::vector<const StoredTrack*> tracks(constants.size(), nullptr);
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            if (nodes[i] != format::unmatched) tracks[nodes[i]] = &tracks_[i];
        }

        std::vector<std::uint32_t> turning, turned, unturned;
        for (std::uint32_t node = 0; node < tracks.size(); ++node) {
            if (tracks[node] != nullptr) {
                constants[node] = constant_of(*tracks[node]);
                add_change(node, *tracks[node], format::translation_float);
                add_change(node, *tracks[node], format::scale_float);
            }
            const auto& [r, t, s] = constants[node];
            const bool turns = tracks[node] != nullptr && format::any_bits(*tracks[node], 0, format::translation_float);
            const bool at_rest = clip_.additive() ? r.x == 0 && r.y == 0 && r.z == 0 : tracks[node] == nullptr;
            (turns ? turning : at_rest ? unturned : turned).push_back(node);
            if (clip_.additive() && (t.x != 0 || t.y != 0 || t.z != 0 || s.x != 1 || s.y != 1 || s.z != 1)) {
                animation_.shifted_.push_back(node);
            }
        }
        animation_.likeness_ = likeness(unturned);
        animation_.turned_still_ = (turned.size() + 3) / 4;
        turned.insert(turned.end(), unturned.begin(), unturned.end());
        bind_still(turned);
        bind_rotations(turning, tracks);
    }

    std::uint64_t likeness(const std::vector<std::uint32_t>& at_rest) const {
        const auto scales = [](const Change& change) { return change.first_float != format::translation_float; };
        if (std::any_of(animation_.changes_.begin(), animation_.changes_.end(), scales)) return 0;
        std::vector<Transform> fixed;
        fixed.reserve(animation_.transforms_.size());
        for (const Transform& constant : animation_.transforms_) fixed.push_back({{0, 0, 0, 0}, {}, constant.scale});
        for (const std::uint32_t node : at_rest) fixed[node].rotation = animation_.transforms_[node].rotation;
        return format::xxh64(std::as_bytes(std::span(fixed)));
    }

    void bind_still(const std::vector<std::uint32_t>& still) {
        for (const std::array<std::uint32_t, 4>& nodes : format::groups_of(still)) {
            Still group{nodes, {}};
            for (std::size_t lane = 0; lane < 4; ++lane) {
                const auto rotation = std::bit_cast<std::array<float, 4>>(animation_.transforms_[nodes[lane]].rotation);
                for (std::size_t k = 0; k < 4; ++k) group.components[k][lane] = rotation[k];
            }
            animation_.still_.push_back(group);
        }
    }

    void bind_rotations(const std::vector<std::uint32_t>& turning, const std::vector<const StoredTrack*>& tracks) {
        for (const std::array<std::uint32_t, 4>& nodes : format::groups_of(turning)) {
            std::array<Quad, 4> quads{};
            for (std::size_t k = 0; k < 4; ++k) {
                for (std::size_t lane = 0; lane < 4; ++lane) set_lane(quads[k], lane, tracks[nodes[lane]]->floats[k]);
            }
            animation_.turning_.push_back({nodes, {quads[0], quads[1], quads[2]}});
            if (clip_.version1_) animation_.fourth_components_.push_back(quads[3]);
        }
    }

    void bind_weights(std::span<const std::uint32_t> morphs) {
        for (const Morph& morph : model_.morphs()) {
            animation_.weights_.push_back(clip_.additive() ? 0 : morph.default_weight);
            animation_.morph_nodes_.push_back(morph.node);
        }
        std::vector<Channel>& channels = animation_.weight_channels_;
        for (std::size_t i = 0; i < morphs.size(); ++i) {
            if (morphs[i] == format::unmatched) continue;
            const auto [low, step, bits, first_bit] = weights_[i];
            animation_.weights_[morphs[i]] = low;
            if (bits != 0) channels.push_back({morphs[i], first_bit, format::mask_of(bits), step});
        }
        std::sort(channels.begin(), channels.end(), [](const auto& a, const auto& b) { return a.target < b.target; });
    }

    void bind_visibility(std::span<const std::uint32_t> nodes) {
        std::vector<std::uint32_t> tracks(model_.nodes().size(), format::unmatched);
        for (std::uint32_t i = 0; i < nodes.size(); ++i) {
            if (nodes[i] != format::unmatched) tracks[nodes[i]] = i;
        }
        for (std::uint32_t i = 0; i < tracks.size(); ++i) {
            // A helper may hold its parent's mesh.
            const Node node = model_.nodes()[i];
            if (tracks[i] == format::unmatched && node.helper && node.parent >= 0) {
                tracks[i] = tracks[static_cast<std::size_t>(node.parent)];
            }
            const VisibilityTrack track = tracks[i] == format::unmatched ? VisibilityTrack{{}, !node.hidden, {}}
                                                                         : clip_.visibility_tracks()[tracks[i]];
            animation_.visible_.push_back(track.starts_visible ? 1 : 0);
            if (!track.toggles.empty()) animation_.toggles_.push_back({i, track.toggles});
        }
    }

    void bind_curves() {
        using namespace format;
        const Records<CurveRecord> records{clip_.curve_records_};
        if (records.empty()) return;
        std::vector<Label> sources, targets;
        std::vector<std::size_t> source_of;
        for (std::size_t i = 0; i < records.size(); ++i) {
            if (i == 0 || records[i].node != records[i - 1].node)
                sources.push_back({clip_.curves()[i].node, {}, records[i].node});
            source_of.push_back(sources.size() - 1);
        }
        for (const Node& node : model_.nodes()) targets.push_back({node.name});
        const std::vector<std::uint32_t> nodes = match_labels(sources, targets);
        std::vector<BoundCurve>& curves = animation_.curves_;
        for (std::size_t i = 0; i < records.size(); ++i) {
            const Curve curve = clip_.curves()[i];
            const std::uint32_t node = nodes[source_of[i]];
            animation_.curve_nodes_.push_back(static_cast<std::int32_t>(node));
            if (node != format::unmatched)
                curves.push_back({node, xxh64(std::as_bytes(std::span(curve.name))), curve.keys});
        }
        animation_.unmatched_ += records.size() - curves.size();
        std::stable_sort(curves.begin(), curves.end(), [](const BoundCurve& a, const BoundCurve& b) {
            return std::tie(a.node, a.name_hash) < std::tie(b.node, b.name_hash);
        });
    }

    const Model& model_;
    const Clip& clip_;
    Animation animation_;
    std::vector<StoredTrack> tracks_;
    std::vector<StoredFloat> weights_;
};

Result<Animation> Animation::bind(const Model& model, const Clip& clip) {
    if (clip.space() != model.space()) {
        return Error{ErrorCode::mismatch, "the clip was cooked for another space than the model"};
    }
    if (std::abs(clip.metres_per_unit() / model.metres_per_unit() - 1) > 1e-4F) {
        return Error{ErrorCode::mismatch, "the clip was cooked for another unit than the model"};
    }
    return Binder(model, clip).bind();
}

}  // namespace kiln
