#pragma once

#include <optional>
#include <vector>

#include "kiln/player.hpp"
#include "preview/preview.hpp"
#include "stage/camera.hpp"
#include "stage/display_options.hpp"
#include "stage/maths.hpp"

namespace kiln::viewer {

/// One model, posed by the runtime. The preview must outlive the actor, and must not move.
class Actor {
public:
    explicit Actor(const offline::Preview& preview);

    const Model& model() const { return preview_->model(); }
    const Pose& pose() const { return pose_; }
    /// Returns the model-to-world matrix, including the clip's root motion.
    glm::mat4 to_world() const;

    /// Returns nothing while the model is in its rest pose.
    std::optional<std::size_t> clip_index() const { return clip_; }
    const Clip* clip() const { return clip_ ? &preview_->animations[*clip_].clip() : nullptr; }
    void play(std::optional<std::size_t> clip, float fade_seconds = 0);

    const Player& player() const { return player_; }
    void advance(float seconds);
    /// Clamps the time, as `kiln export` does, and ends any fade.
    void seek(float time);
    /// Seeks to the frame that is `frames` after the nearest one.
    void step(int frames);
    void set_speed(float speed) { player_.set_speed(speed); }
    Repeat repeat() const { return repeat_; }
    void set_repeat(Repeat repeat);

    /// An override replaces the weight that the clip gives a blend shape.
    std::optional<float> weight_override(std::size_t morph) const { return weight_overrides_[morph]; }
    void override_weight(std::size_t morph, std::optional<float> weight);

    /// Returns the culling box, in model space, from the clip's file or else the model's.
    Box stored_bounds() const;
    /// Returns a box in model space that contains the pose, even during a cross-fade.
    Box conservative_bounds() const;
    /// Returns the world-space box around the visible meshes as now posed, or around `node` and its descendants.
    Box posed_bounds(const DisplayOptions& display, std::optional<std::uint32_t> node = {}) const;

    /// Returns the clip on the skeleton of its own file, if `display` asks for that and the clip came from a source.
    const offline::SourceMotion* source(const DisplayOptions& display) const;
    /// Returns that skeleton's joints in world space, to the left of the model as the camera sees it; or none.
    std::vector<glm::vec3> source_joints(const DisplayOptions& display, const Camera& camera) const;
    /// Returns posed_bounds() of the whole model, with those joints.
    Box shown_bounds(const DisplayOptions& display, const Camera& camera) const;

private:
    void update();

    const offline::Preview* preview_;
    Pose pose_;
    Player player_;
    Repeat repeat_ = Repeat::loop;
    std::optional<std::size_t> clip_;
    Box fade_out_bounds_;
    std::vector<std::optional<float>> weight_overrides_;
};

}  // namespace kiln::viewer
