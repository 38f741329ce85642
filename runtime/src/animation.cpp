// Sampling a bound clip into a pose. Rotations are decoded four nodes at a time, and combined with the pose in that
// form. Translations and scales are linear, so the few that change are added to the constant ones.
#include "kiln/animation.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "frames.hpp"
#include "shared/rotation_lanes.hpp"

namespace kiln {
namespace format {
namespace {

/// How a clip's values go into the pose.
enum class Combine : std::uint8_t {
    write,
    blend,
    accumulate,  ///< As blend, but leaves visibility alone and the rotations not normalised.
    add,
};

using FourNodes = std::array<std::uint32_t, 4>;

inline RotationLanes load_rotations(const Transform* transforms, const FourNodes& nodes) {
    RotationLanes q{Lanes::load(transforms + nodes[0]), Lanes::load(transforms + nodes[1]),
                    Lanes::load(transforms + nodes[2]), Lanes::load(transforms + nodes[3])};
    transpose(q.x, q.y, q.z, q.w);
    return q;
}

inline void store_rotations(RotationLanes q, Transform* transforms, const FourNodes& nodes) {
    transpose(q.x, q.y, q.z, q.w);
    q.x.store(transforms + nodes[0]);
    q.y.store(transforms + nodes[1]);
    q.z.store(transforms + nodes[2]);
    q.w.store(transforms + nodes[3]);
}

inline bool same_rotations(const Transform* a, const Transform* b, const FourNodes& nodes) {
    using Words = std::array<std::uint64_t, 2>;
    std::uint64_t differences = 0;
    for (const std::uint32_t node : nodes) {
        const auto own = std::bit_cast<Words>(a[node].rotation), other = std::bit_cast<Words>(b[node].rotation);
        differences |= (own[0] ^ other[0]) | (own[1] ^ other[1]);
    }
    return differences == 0;
}

/// Returns `a` in the lanes where `test` is above 0, and `b` in the others.
inline RotationLanes chosen(Lanes test, const RotationLanes& a, const RotationLanes& b) {
    return {test.choose(a.x, b.x), test.choose(a.y, b.y), test.choose(a.z, b.z), test.choose(a.w, b.w)};
}

/// Interpolates every node's translation, where the scales are equal. A quad includes the first float of the scale.
inline void blend_translations(std::span<const Transform> constants, float weight, Transform* out) {
    const auto blend_node = [&, ratio = Lanes::all(weight)](std::size_t node) {
        const Lanes old = Lanes::load(&out[node].translation);
        (old + (Lanes::load(&constants[node].translation) - old) * ratio).store(&out[node].translation);
    };
    std::size_t node = 0;
    for (; node + 4 <= constants.size(); node += 4) {
        for (std::size_t k = 0; k < 4; ++k) blend_node(node + k);
    }
    for (; node < constants.size(); ++node) blend_node(node);
}

inline std::byte* float_place(Transform* transforms, std::size_t index) {
    return reinterpret_cast<std::byte*>(transforms) + index * sizeof(float);
}

void blend_towards_rest(const Model& model, float weight, const PoseSpans& pose) {
    for (std::size_t i = 0; i < pose.transforms.size(); ++i) {
        pose.transforms[i] = blend(pose.transforms[i], model.rest_pose()[i], weight);
        if (weight > 0.5F) pose.visible[i] = model.nodes()[i].hidden ? 0 : 1;
    }
    for (std::size_t i = 0; i < pose.morph_weights.size(); ++i) {
        pose.morph_weights[i] = lerp(pose.morph_weights[i], model.morphs()[i].default_weight, weight);
    }
}

}  // namespace
}  // namespace format

/// One animation at one time and weight.
class Animation::Sampler {
public:
    using Combine = format::Combine;

    /// If `alike`, the pose holds only animations of the same `likeness_`.
    Sampler(const Animation& animation, float time, float weight, std::span<const float> mask, bool alike = false)
        : animation_(animation),
          frames_(
              format::frames_at({animation.clip_.frame_count_, animation.clip_.frame_rate_, animation.clip_.duration_},
                                animation.clip_.key_times_, time),
              animation.clip_.frame_bytes_, animation.clip_.frames_.data()),
          time_(time),
          weight_(weight),
          mask_(mask),
          alike_(alike) {}

    template <Combine How, bool Masked = false>
    void apply(const PoseSpans& pose) const {
        if (!pose.transforms.empty()) {
            const Sampler self = *this;  // A copy, which no store can change.
            self.apply_constants<How, Masked>(pose.transforms.data());
            self.apply_rotations<How, Masked>(pose.transforms.data());
            self.apply_changes<How, Masked>(pose.transforms.data());
        }
        if (!pose.morph_weights.empty()) apply_weights(How == Combine::add, pose.morph_weights);
        if (How <= Combine::blend && !pose.visible.empty()) apply_visibility(pose.visible);
    }

private:
    using Lanes = format::Lanes;
    using RotationLanes = format::RotationLanes;

    template <bool Masked>
    float share(std::size_t node) const {
        return Masked ? weight_ * mask_[node] : weight_;
    }
    float share_of(std::size_t node) const { return mask_.empty() ? share<false>(node) : share<true>(node); }

    /// Applies the translations and scales without their changes.
    template <Combine How, bool Masked>
    void apply_constants(Transform* out) const {
        const std::span<const Transform> constants = animation_.transforms_;
        if constexpr (How == Combine::write) {
            std::copy(constants.begin(), constants.end(), out);
        } else if constexpr (How == Combine::add) {
            for (const std::uint32_t node : animation_.shifted_) {
                const float weight = share<Masked>(node);
                if (weight > 0) add_constant(constants[node], weight, out[node]);
            }
        } else if (!Masked && alike_) {
            format::blend_translations(constants, weight_, out);
        } else {
            const auto blend_node = [&](std::size_t node) {
                blend_constant(constants[node], share<Masked>(node), out[node]);
            };
            std::size_t node = 0;
            for (; node + 4 <= constants.size(); node += 4) {
                if (Masked && !Lanes::load(&mask_[node]).any_positive()) continue;
                for (std::size_t k = 0; k < 4; ++k) blend_node(node + k);
            }
            for (; node < constants.size(); ++node) blend_node(node);
        }
    }

    /// The six floats of a translation and a scale are two quads that overlap.
    KILN_INLINE static void blend_constant(const Transform& own, float weight, Transform& out) {
        if (weight >= 1) {
            out.translation = own.translation;
            out.scale = own.scale;
        } else if (weight > 0) {
            const Lanes ratio = Lanes::all(weight);
            const Lanes a = Lanes::load(&out.translation), b = Lanes::load(&out.translation.z);
            (a + (Lanes::load(&own.translation) - a) * ratio).store(&out.translation);
            (b + (Lanes::load(&own.translation.z) - b) * ratio).store(&out.translation.z);
        }
    }

    static void add_constant(const Transform& difference, float weight, Transform& out) {
        const Float3& t = difference.translation;
        const Float3 s = format::lerp(Float3{1, 1, 1}, difference.scale, weight);
        out.translation = {out.translation.x + t.x * weight, out.translation.y + t.y * weight,
                           out.translation.z + t.z * weight};
        out.scale = {out.scale.x * s.x, out.scale.y * s.y, out.scale.z * s.z};
    }

    template <Combine How, bool Masked>
    void apply_changes(Transform* out) const {
        for (const Change& change : std::span(animation_.changes_)) {
            const float weight = share<Masked>(change.node);
            if (Masked && !(weight > 0)) continue;
            Lanes added = between_frames(change.quad);
            std::byte* place = format::float_place(out + change.node, change.first_float);
            const Lanes old = Lanes::load(place);
            if (How != Combine::write) added = added * Lanes::all(How == Combine::add || weight < 1 ? weight : 1);
            if (How == Combine::add && change.first_float != format::translation_float) added = added * old;
            (old + added).store(place);
        }
    }

    template <Combine How, bool Masked>
    void apply_rotations(Transform* out) const {
        // Two short loops keep more groups in flight in the processor than one long loop does.
        constexpr std::size_t batch = 8;
        const std::span<const Turning> turning = animation_.turning_;
        const Quad* fourth = animation_.clip_.version1_ ? animation_.fourth_components_.data() : nullptr;
        for (std::size_t next = 0; next < turning.size();) {
            RotationLanes decoded[batch];
            const Turning* groups[batch];
            std::size_t count = 0;
            for (; next < turning.size() && count < batch; ++next) {
                const Turning& group = turning[next];
                if (Masked && !any_share(group.nodes)) continue;
                decoded[count] = fourth == nullptr ? decode(group) : decode_version1(group, fourth[next]);
                groups[count++] = &group;
            }
            for (std::size_t i = 0; i < count; ++i) combine<How, Masked>(decoded[i], groups[i]->nodes, out);
        }
        if (How == Combine::write) return;
        const Transform* constants = animation_.transforms_.data();
        const std::span<const Still> still = animation_.still_;
        const auto apply_still = [&](const Still& group) {
            const auto& [x, y, z, w] = group.components;
            combine<How, Masked, true>({Lanes::load(x), Lanes::load(y), Lanes::load(z), Lanes::load(w)}, group.nodes,
                                       out);
        };
        for (const Still& group : still.first(animation_.turned_still_)) {
            if (!Masked || any_share(group.nodes)) apply_still(group);
        }
        if (How == Combine::add || alike_) return;
        // Clips of one rig leave many of the same nodes at rest.
        for (const Still& group : still.subspan(animation_.turned_still_)) {
            if (Masked && !any_share(group.nodes)) continue;
            if (!format::same_rotations(constants, out, group.nodes)) apply_still(group);
        }
    }

    Lanes shares(const format::FourNodes& nodes) const {
        return Lanes::of(mask_[nodes[0]], mask_[nodes[1]], mask_[nodes[2]], mask_[nodes[3]]) * Lanes::all(weight_);
    }
    bool any_share(const format::FourNodes& nodes) const { return shares(nodes).any_positive(); }

    /// Blends with a normalised lerp along the shorter arc. `own` may have any length, unless it is `Unit`.
    template <Combine How, bool Masked, bool Unit = false>
    KILN_INLINE void combine(const RotationLanes& own, const format::FourNodes& nodes, Transform* out) const {
        if constexpr (How == Combine::write) {
            format::store_rotations(own.normalised(), out, nodes);
        } else {
            const Lanes one = Lanes::all(1), zero = Lanes::all(0);
            Lanes weight = Masked ? shares(nodes) : Lanes::all(weight_);
            const RotationLanes old = format::load_rotations(out, nodes);
            const Lanes length = Unit ? one : own.length();
            RotationLanes result{};
            if constexpr (How == Combine::add) {
                RotationLanes turn = own * weight.times_sign(own.w);
                turn.w = turn.w + length * (one - weight);
                result = (old * turn).normalised();
            } else if constexpr (How == Combine::accumulate) {
                result = old * (one - weight) + own * (Unit ? weight : weight / length).times_sign(old.dot(own));
            } else {
                // What a node held before does not matter at a weight of 1, even if it was no number.
                const RotationLanes from = Masked ? format::chosen(one - weight, old, {zero, zero, zero, zero}) : old;
                result = (from * (length * (one - weight)) + own * weight.times_sign(from.dot(own))).normalised();
            }
            format::store_rotations(Masked ? format::chosen(weight, result, old) : result, out, nodes);
        }
    }

    KILN_INLINE RotationLanes decode(const Turning& group) const {
        const auto& [x, y, z] = group.components;
        const auto at = [](const std::byte* frame, const Quad& quad) {
            return Lanes::load(quad.low) + Lanes::load(quad.steps) * Lanes::fetch(frame, quad.offsets, quad.masks);
        };
        const std::byte *a = frames_.first(), *b = frames_.second();
        return format::unprojected({at(a, x), at(a, y), at(a, z)}, {at(b, x), at(b, y), at(b, z)},
                                   Lanes::all(frames_.ratio()));
    }

    KILN_INLINE RotationLanes decode_version1(const Turning& group, const Quad& w) const {
        const auto& [x, y, z] = group.components;
        return {between_frames(x), between_frames(y), between_frames(z), between_frames(w)};
    }

    KILN_INLINE Lanes between_frames(const Quad& quad) const {
        return Lanes::load(quad.low) + Lanes::load(quad.steps) * frames_.four_steps(quad.offsets, quad.masks);
    }

    void apply_weights(bool add, std::span<float> out) const {
        auto channel = animation_.weight_channels_.begin();
        for (std::size_t i = 0; i < animation_.weights_.size(); ++i) {
            float value = animation_.weights_[i];
            if (channel != animation_.weight_channels_.end() && channel->target == i) {
                value += channel->step * frames_.steps(channel->bit, channel->mask);
                ++channel;
            }
            const float weight = share_of(animation_.morph_nodes_[i]);
            if (!(weight > 0)) continue;
            out[i] = add ? out[i] + value * weight : weight >= 1 ? value : format::lerp(out[i], value, weight);
        }
    }

    void apply_visibility(std::span<std::uint8_t> out) const {
        const std::span<const std::uint8_t> visible = animation_.visible_;
        if (mask_.empty()) {
            if (weight_ > 0.5F) std::copy(visible.begin(), visible.end(), out.begin());
        } else if (!std::equal(visible.begin(), visible.end(), out.begin())) {
            const float* mask = mask_.data();
            const float weight = weight_;
            for (std::size_t i = 0; i < visible.size(); ++i) {
                const std::uint8_t own = visible[i], old = out[i];
                out[i] = weight * mask[i] > 0.5F ? own : old;
            }
        }
        for (const auto& [node, times] : animation_.toggles_) {
            const auto passed = std::upper_bound(times.begin(), times.end(), time_ > 0 ? time_ : 0) - times.begin();
            if (share_of(node) > 0.5F) out[node] ^= static_cast<std::uint8_t>(passed % 2);
        }
    }

    const Animation& animation_;
    format::FrameReader frames_;
    float time_, weight_;
    std::span<const float> mask_;
    bool alike_;
};

Status Animation::check(const PoseSpans& pose, std::span<const float> mask) const {
    if (pose.skeleton != 0 && pose.skeleton != skeleton_) {
        return Error{ErrorCode::mismatch, "the animation was bound to another model than the pose's"};
    }
    const auto fits = [](std::size_t size, std::size_t needed) { return size == 0 || size >= needed; };
    const std::size_t nodes = transforms_.size();
    if (!fits(pose.transforms.size(), nodes) || !fits(pose.visible.size(), nodes) || !fits(mask.size(), nodes) ||
        !fits(pose.morph_weights.size(), weights_.size())) {
        return Error{ErrorCode::no_room, "a span is shorter than the model's nodes or morphs"};
    }
    return {};
}

Status Animation::blend(float time, const PoseSpans& pose, float weight, std::span<const float> mask) const {
    using format::Combine;
    if (Status status = check(pose, mask); !status) return status.error();
    if (!(weight > 0)) return {};
    const Sampler sampler(*this, time, std::min(weight, 1.0F), mask);
    if (!mask.empty()) {
        sampler.apply<Combine::blend, true>(pose);
    } else if (weight < 1) {
        sampler.apply<Combine::blend>(pose);
    } else {
        sampler.apply<Combine::write>(pose);
    }
    return {};
}

Status Animation::add(float time, const PoseSpans& pose, float weight, std::span<const float> mask) const {
    using format::Combine;
    if (!clip_.additive()) return Error{ErrorCode::mismatch, "the clip is not additive"};
    if (Status status = check(pose, mask); !status) return status.error();
    if (!(weight > 0)) return {};
    const Sampler sampler(*this, time, weight, mask);
    mask.empty() ? sampler.apply<Combine::add>(pose) : sampler.apply<Combine::add, true>(pose);
    return {};
}

Status Animation::mix(std::span<const Weighted> animations, const PoseSpans& pose) {
    using format::Combine;
    const Weighted* heaviest = nullptr;
    std::size_t count = 0;
    for (const Weighted& one : animations) {
        if (!(one.weight > 0)) continue;
        if (Status status = one.animation->check(pose, {}); !status) return status.error();
        if (heaviest != nullptr && heaviest->animation->skeleton_ != one.animation->skeleton_) {
            return Error{ErrorCode::mismatch, "the animations were bound to different models"};
        }
        if (heaviest != nullptr && heaviest->animation->clip_.additive() != one.animation->clip_.additive()) {
            return Error{ErrorCode::mismatch, "only some of the mixed clips are additive"};
        }
        if (heaviest == nullptr || one.weight > heaviest->weight) heaviest = &one;
        ++count;
    }
    if (heaviest == nullptr) return {};
    Sampler(*heaviest->animation, heaviest->time, 1, {}).apply<Combine::write>(pose);
    const PoseSpans values{pose.transforms, pose.morph_weights};
    float total = heaviest->weight;
    bool alike = heaviest->animation->likeness_ != 0;
    for (const Weighted& one : animations) {
        if (!(one.weight > 0) || &one == heaviest) continue;
        total += one.weight;
        alike = alike && one.animation->likeness_ == heaviest->animation->likeness_;
        const Sampler sampler(*one.animation, one.time, one.weight / total, {}, alike);
        --count > 1 ? sampler.apply<Combine::accumulate>(values) : sampler.apply<Combine::blend>(values);
    }
    return {};
}

Status Animation::sample(float time, Pose& pose, float weight) const {
    if (!clip_.additive()) return blend(time, pose.spans(), weight);
    if (Status status = check(pose.spans(), {}); !status) return status.error();
    if (weight >= 1) {
        pose.reset();
    } else if (weight > 0) {
        format::blend_towards_rest(pose.model(), weight, pose.spans());
    }
    return add(time, pose.spans(), std::min(weight, 1.0F));
}

}  // namespace kiln
