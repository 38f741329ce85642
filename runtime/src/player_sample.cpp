// Turning a player and its layers into a pose.
#include <algorithm>

#include "kiln/player.hpp"

namespace kiln {

/// The clips that a player shows at this moment, the oldest first.
class Player::Mixture {
public:
    Mixture(const Player& player, std::uint64_t skeleton) {
        for (std::size_t i = player.count_; i-- > 0;) {
            const Playback& playback = player.playbacks_[i];
            const float faded = player.fading() ? static_cast<float>(player.weight_at(i, player.fade_elapsed_)) : 1;
            const float weight = faded * playback.envelope();
            const Animation* any = playback.any_animation();
            // A character that has changed its model cannot show the old clip, and the fade is then a cut.
            if (any != nullptr && any->skeleton() != skeleton) continue;
            if (faded > 0 && (any == nullptr || any->clip().additive() || weight < faded)) covers_ = false;
            if (any != nullptr) gather(playback, weight);
        }
        if (count_ != 0 || !covers_) return;
        gather(player.playbacks_[0], 1);
        covers_ = count_ != 0 && !is_additive(0);
    }

    void write(Pose& pose) const {
        if (covers_ && count_ == 1) {
            clips_[0].animation->sample(clips_[0].time, pose.spans());
        } else if (covers_) {
            Animation::mix({clips_.data(), count_}, pose.spans());
        } else {
            pose.reset();
            overlay(pose, 1, {});
        }
    }

    void overlay(Pose& pose, float weight, std::span<const float> mask) const {
        if (!(weight > 0)) return;
        weight = std::min(weight, 1.0F);
        if (covers_ && weight == 1 && mask.empty()) return write(pose);
        for (std::size_t i = 0; i < count_; ++i) {
            if (!is_additive(i)) replace(pose, i, weight, mask);
        }
        for (std::size_t i = 0; i < count_; ++i) {
            if (is_additive(i)) clips_[i].animation->add(clips_[i].time, pose.spans(), weight * clips_[i].weight, mask);
        }
    }

    /// Returns a curve's value with these clips on top of the value `beneath`.
    float curve(const CurveId& id, float beneath, float weight) const {
        if (!(weight > 0)) return beneath;
        double kept = 1, sum = 0;
        for (std::size_t i = 0; i < count_; ++i) {
            const std::optional<float> value = clips_[i].animation->curve(id, clips_[i].time);
            if (!value) continue;
            const double share = double{std::min(weight, 1.0F)} * clips_[i].weight;
            sum += share * *value;
            if (!is_additive(i)) kept -= share;
        }
        return static_cast<float>(kept * beneath + sum);
    }

private:
    bool is_additive(std::size_t i) const { return clips_[i].animation->clip().additive(); }

    void gather(const Playback& playback, float weight) {
        if (!(weight > 0)) return;
        const BlendSpace* space = playback.clip.space_;
        if (playback.clip.animation_ != nullptr) {
            clips_[count_++] = {playback.clip.animation_, static_cast<float>(playback.time), weight};
        }
        for (std::size_t i = 0; space != nullptr && i < playback.mix.points.size(); ++i) {
            if (!(playback.mix.weights[i] > 0)) continue;
            const Animation* animation = space->points_[playback.mix.points[i]].animation;
            const double phase = playback.time + space->starts_[playback.mix.points[i]];
            const double time = (phase > 1 ? phase - 1 : phase) * animation->clip().duration();
            clips_[count_++] = {animation, static_cast<float>(time), weight * playback.mix.weights[i]};
        }
    }

    /// Blends one clip in, by so much that it has its own weight once the later clips have taken theirs.
    void replace(Pose& pose, std::size_t index, float weight, std::span<const float> mask) const {
        float later = 0;
        for (std::size_t i = index + 1; i < count_; ++i) later += is_additive(i) ? 0 : clips_[i].weight;
        const Animation::Weighted& clip = clips_[index];
        const auto share = [&](float whole) {
            return whole * clip.weight / std::max({1 - whole * later, whole * clip.weight, 1e-20F});
        };
        if (later == 0 || mask.empty()) {
            clip.animation->blend(clip.time, pose.spans(), share(weight), mask);
        } else {
            for (std::size_t i = 0; i < mask.size(); ++i) pose.scratch_[i] = share(weight * mask[i]);
            clip.animation->blend(clip.time, pose.spans(), 1, pose.scratch_);
        }
    }

    std::array<Animation::Weighted, 3 * (max_mixed + 1)> clips_;
    std::size_t count_ = 0;
    bool covers_ = true;  ///< The clips leave nothing of the pose beneath them.
};

bool Player::fits(const Pose& pose) const {
    const Animation* animation = playbacks_[0].any_animation();
    return animation == nullptr || animation->skeleton() == pose.skeleton();
}

bool Layer::fits(const Pose& pose) const {
    return Player::fits(pose) && (mask_.empty() || mask_.size() == pose.transforms().size());
}

constexpr Error layer_of_another_model{ErrorCode::mismatch, "a layer's clip or mask belongs to another model"};

Status Player::sample(Pose& pose, std::span<const Layer* const> layers) const {
    if (const Status status = apply(pose, layers); !status) {
        return playbacks_[0].any_animation() == nullptr ? Status::ignorable(status.error()) : status.error();
    }
    pose.update();
    return {};
}

Status Player::apply(Pose& pose, std::span<const Layer* const> layers) const {
    if (playbacks_[0].any_animation() == nullptr) {
        return Status::ignorable({ErrorCode::mismatch, "no animation is playing"});
    }
    if (!fits(pose)) return Error{ErrorCode::mismatch, "the animation was bound to another model than the pose's"};
    for (const Layer* layer : layers) {
        if (!layer->fits(pose)) return layer_of_another_model;
    }
    Mixture(*this, pose.skeleton()).write(pose);
    for (const Layer* layer : layers) Mixture(*layer, pose.skeleton()).overlay(pose, layer->weight_, layer->mask_);
    return {};
}

float Player::curve(const CurveId& id, std::span<const Layer* const> layers) const {
    const Animation* current = playbacks_[0].any_animation();
    if (current == nullptr) return id.rest;
    float value = Mixture(*this, current->skeleton()).curve(id, id.rest, 1);
    for (const Layer* layer : layers) {
        const float mask = layer->mask_.empty() ? 1 : id.node < layer->mask_.size() ? layer->mask_[id.node] : 0;
        value = Mixture(*layer, current->skeleton()).curve(id, value, std::min(layer->weight_, 1.0F) * mask);
    }
    return value;
}

Status Layer::apply(Pose& pose) const {
    if (!fits(pose)) return layer_of_another_model;
    Mixture(*this, pose.skeleton()).overlay(pose, weight_, mask_);
    return {};
}

}  // namespace kiln
