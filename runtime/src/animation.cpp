// Sampling a bound clip into a pose.
#include "kiln/animation.hpp"

#include <array>

#include "frames.hpp"

namespace kiln {

/// Decodes nodes in order, as many at a time as the caller has room for.
class Animation::Sampler {
public:
    Sampler(const Animation& animation, const format::FrameReader& frames)
        : animation_(animation), frames_(frames), rotations_(animation.rotations_), others_(animation.others_) {}

    void decode(std::size_t first, std::span<Transform> out) {
        std::copy_n(animation_.transforms_.data() + first, out.size(), out.data());
        decode_quads<true>(rotations_, first, out);
        decode_quads<false>(others_, first, out);
    }

private:
    /// Decodes the quads of the nodes in `out`, and removes them from the front of `quads`.
    template <bool Rotation>
    void decode_quads(std::span<const Quad>& quads, std::size_t first, std::span<Transform> out) const {
        using format::Lanes;
        const format::FrameReader frames = frames_;  // A copy, which no store can change.
        const std::size_t begin = first * format::transform_floats;
        const std::size_t end = begin + out.size() * format::transform_floats;
        std::size_t count = 0;
        for (const Quad& quad : std::span(quads)) {
            if (quad.target >= end) break;
            Lanes value = Lanes::load(quad.low) + Lanes::load(quad.steps) * frames.four_steps(quad.offsets, quad.masks);
            if constexpr (Rotation) value = format::unit_rotation(value);
            value.store(reinterpret_cast<std::byte*>(out.data()) + (quad.target - begin) * sizeof(float));
            ++count;
        }
        quads = quads.subspan(count);
    }

    const Animation& animation_;
    format::FrameReader frames_;
    std::span<const Quad> rotations_, others_;
};

namespace format {
namespace {

struct Blend {
    static constexpr bool shows = true;
    Transform operator()(const Transform& a, const Transform& b, float w) const { return w >= 1 ? b : blend(a, b, w); }
    float operator()(float a, float b, float w) const { return w >= 1 ? b : lerp(a, b, w); }
};

struct Accumulate : Blend {
    static constexpr bool shows = false;
    using Blend::operator();
    Transform operator()(const Transform& a, const Transform& b, float w) const {
        const Float4& r = b.rotation;
        return {lerp(a.rotation, dot(a.rotation, r) < 0 ? Float4{-r.x, -r.y, -r.z, -r.w} : r, w),
                lerp(a.translation, b.translation, w), lerp(a.scale, b.scale, w)};
    }
};

struct Add {
    static constexpr bool shows = false;
    Transform operator()(const Transform& a, const Transform& b, float w) const {
        const auto [r, t, s] = blend(Transform{}, b, w);
        return {compose_rigid({.rotation = a.rotation}, {.rotation = r}).rotation,
                {a.translation.x + t.x, a.translation.y + t.y, a.translation.z + t.z},
                {a.scale.x * s.x, a.scale.y * s.y, a.scale.z * s.z}};
    }
    float operator()(float a, float b, float w) const { return a + b * w; }
};

}  // namespace
}  // namespace format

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

template <class Combine>
void Animation::apply(float time, const PoseSpans& pose, float weight, std::span<const float> mask,
                      Combine combine) const {
    const format::FrameReader frames(
        format::frames_at({clip_.frame_count_, clip_.frame_rate_, clip_.duration_}, clip_.key_times_, time),
        clip_.frame_bytes_, clip_.frames_.data());
    const auto share = [&](std::size_t node) { return mask.empty() ? weight : weight * mask[node]; };
    Sampler sampler(*this, frames);
    std::array<Transform, 32> batch;
    for (std::size_t first = 0; first < transforms_.size() && !pose.transforms.empty(); first += batch.size()) {
        const std::size_t count = std::min(batch.size(), transforms_.size() - first);
        sampler.decode(first, std::span(batch).first(count));
        for (std::size_t i = first; i < first + count; ++i) {
            if (share(i) > 0) pose.transforms[i] = combine(pose.transforms[i], batch[i - first], share(i));
        }
    }

    auto channel = weight_channels_.begin();
    for (std::size_t i = 0; i < weights_.size() && !pose.morph_weights.empty(); ++i) {
        float value = weights_[i];
        if (channel != weight_channels_.end() && channel->target == i) {
            value += channel->step * frames.steps(channel->bit, channel->mask);
            ++channel;
        }
        if (const float w = share(morph_nodes_[i]); w > 0)
            pose.morph_weights[i] = combine(pose.morph_weights[i], value, w);
    }

    if (!Combine::shows || pose.visible.empty()) return;
    for (std::size_t i = 0; i < visible_.size(); ++i) {
        if (share(i) > 0.5F) pose.visible[i] = visible_[i];
    }
    for (const auto& [node, times] : toggles_) {
        const auto passed = std::upper_bound(times.begin(), times.end(), time > 0 ? time : 0) - times.begin();
        if (share(node) > 0.5F) pose.visible[node] ^= static_cast<std::uint8_t>(passed % 2);
    }
}

Status Animation::blend(float time, const PoseSpans& pose, float weight, std::span<const float> mask) const {
    if (Status status = check(pose, mask); !status) return status.error();
    apply(time, pose, weight, mask, format::Blend{});
    return {};
}

Status Animation::add(float time, const PoseSpans& pose, float weight, std::span<const float> mask) const {
    if (!clip_.additive()) return Error{ErrorCode::mismatch, "the clip is not additive"};
    if (Status status = check(pose, mask); !status) return status.error();
    apply(time, pose, weight, mask, format::Add{});
    return {};
}

Status Animation::mix(std::span<const Weighted> animations, const PoseSpans& pose) {
    const Weighted* heaviest = nullptr;
    for (const Weighted& one : animations) {
        if (!(one.weight > 0)) continue;
        if (Status status = one.animation->check(pose, {}); !status) return status.error();
        if (heaviest == nullptr || one.weight > heaviest->weight) heaviest = &one;
    }
    if (heaviest == nullptr) return {};
    heaviest->animation->apply(heaviest->time, pose, 1, {}, format::Blend{});
    float total = heaviest->weight;
    for (const Weighted& one : animations) {
        if (!(one.weight > 0) || &one == heaviest) continue;
        total += one.weight;
        one.animation->apply(one.time, pose, one.weight / total, {}, format::Accumulate{});
    }
    for (std::size_t i = 0; i < heaviest->animation->transforms_.size() && !pose.transforms.empty(); ++i) {
        pose.transforms[i].rotation = format::unit_rotation(pose.transforms[i].rotation);
    }
    return {};
}

Status Animation::sample(float time, Pose& pose, float weight) const {
    return blend(time, {pose.transforms_, pose.morph_weights_, pose.visible_, pose.skeleton_}, weight);
}

}  // namespace kiln
