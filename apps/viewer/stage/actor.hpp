#pragma once

#include <optional>
#include <vector>

#include "kiln/player.hpp"
#include "pipeline/preview.hpp"
#include "stage/look.hpp"
#include "stage/maths.hpp"

namespace kiln::viewer {

/// One model, posed by the runtime. The preview must outlive it and stay where it is.
class Actor {
public:
    explicit Actor(const offline::Preview& preview);

    const Model& model() const { return preview_->model(); }
    const Pose& pose() const { return pose_; }
    /// With the clip's root motion.
    glm::mat4 to_world() const;

    /// Nothing in the rest pose.
    std::optional<std::size_t> clip_index() const { return clip_; }
    const Clip* clip() const { return clip_ ? &preview_->animations[*clip_].clip() : nullptr; }
    void play(std::optional<std::size_t> clip, float fade_seconds = 0);

    const Player& player() const { return player_; }
    void advance(float seconds);
    /// Clamps the time, as `kiln export` does, and ends any fade.
    void seek(float time);
    /// To a whole frame, this many on from the nearest.
    void step(int frames);
    void set_speed(float speed) { player_.set_speed(speed); }
    Repeat repeat() const { return repeat_; }
    void set_repeat(Repeat repeat);

    /// A weight that is held overrides the clip's.
    std::optional<float> held_weight(std::size_t morph) const { return held_[morph]; }
    void hold_weight(std::size_t morph, std::optional<float> weight);

    /// In the model's space: the box that its file, or its clip's, gives for culling.
    Box stored_bounds() const;
    /// In the model's space: all that the pose may take up, even while it fades from another clip.
    Box reach() const;
    /// In the world, around what is shown just now; or only around a node and those under it.
    Box measure(const Look& look, std::optional<std::uint32_t> node = {}) const;

private:
    void update();

    const offline::Preview* preview_;
    Pose pose_;
    Player player_;
    Repeat repeat_ = Repeat::loop;
    std::optional<std::size_t> clip_;
    Box leaving_;
    std::vector<std::optional<float>> held_;
};

}  // namespace kiln::viewer
