#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "kiln/player.hpp"
#include "stage/asset.hpp"
#include "stage/camera.hpp"
#include "stage/display_options.hpp"
#include "stage/maths.hpp"

namespace kiln::viewer {

/// A model in the world: the one that was opened, or one that a node stands for.
struct Placement {
    const Asset* asset;
    const Pose* pose;
    glm::mat4 to_world;
    std::optional<std::uint32_t> owner;  ///< For a referenced model, the opened model's node that brings it in.

    const Model& model() const { return pose->model(); }
    glm::mat4 node_to_world(std::uint32_t node) const { return to_world * to_glm(pose->matrices()[node]); }
    /// Returns the opened model's node that is selected by picking one of this model's.
    std::uint32_t selects(std::uint32_t node) const { return owner.value_or(node); }
    Box bounds_of(const Collider& collider) const;
    bool shows(const DisplayOptions& display, std::uint32_t node) const {
        return (display.hidden || pose->visible(node)) && !display.concealed.contains(selects(node));
    }
};

/// One model, posed by the runtime. The asset must outlive the actor, and must not move.
class Actor {
public:
    explicit Actor(const Asset& asset);

    const Model& model() const { return preview_->model(); }
    const Pose& pose() const { return pose_; }
    /// Returns the model-to-world matrix, including the clip's root motion.
    glm::mat4 to_world() const;
    /// Returns the model itself, and then the referenced models that are shown, which are in their rest poses.
    std::vector<Placement> placements(const DisplayOptions& display) const;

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

    /// Returns the value that the clip gives one of a node's numbers, or else `rest`. See kiln::curve_names.
    float curve(std::uint32_t node, std::string_view name, float rest) const;
    Light animated(Light light) const;
    kiln::Camera animated(kiln::Camera camera) const;

    /// Returns the world-space box that holds all placements' meshes, in any pose of the clip.
    Box conservative_bounds(std::span<const Placement> placements) const;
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

    const Asset* asset_;
    const offline::Preview* preview_;
    Pose pose_;
    Player player_;
    Repeat repeat_ = Repeat::loop;
    std::optional<std::size_t> clip_;
    Box fade_out_bounds_;
    std::vector<std::optional<float>> weight_overrides_;
};

}  // namespace kiln::viewer
