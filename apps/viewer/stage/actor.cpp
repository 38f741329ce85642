#include "stage/actor.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::viewer {

Actor::Actor(const offline::Preview& preview)
    : preview_(&preview), pose_(preview.model()), weight_overrides_(preview.model().morphs().size()) {}

glm::mat4 Actor::to_world() const {
    return model_to_world(model()) * to_glm(to_matrix(clip_ ? clip()->root_motion(0, player_.time()) : Transform{}));
}

void Actor::play(std::optional<std::size_t> clip, float fade_seconds) {
    fade_out_bounds_ = conservative_bounds();
    if (clip) player_.fade_to(preview_->animations[*clip], clip_ ? fade_seconds : 0, repeat_);
    clip_ = clip;
    update();
}

void Actor::advance(float seconds) {
    player_.advance(seconds);
    update();
}

void Actor::seek(float time) {
    if (!clip_) return;
    player_.play(preview_->animations[*clip_], repeat_);
    player_.seek(std::clamp(time, 0.0F, clip()->duration()));
    update();
}

void Actor::step(int frames) {
    if (!clip_) return;
    const long count = clip()->frame_count();
    const bool at_end = player_.time() == clip()->duration();  // The last frame interval may be shorter.
    const long frame = (at_end ? count - 1 : std::lround(player_.time() * clip()->frame_rate())) + frames;
    seek(static_cast<float>(repeat_ == Repeat::loop ? (frame % count + count) % count : frame) / clip()->frame_rate());
}

void Actor::set_repeat(Repeat repeat) {
    repeat_ = repeat;
    seek(player_.time());
}

void Actor::override_weight(std::size_t morph, std::optional<float> weight) {
    weight_overrides_[morph] = weight;
    update();
}

void Actor::update() {
    if (!clip_ || !player_.sample(pose_)) pose_ = Pose(model());
    for (std::size_t i = 0; i < weight_overrides_.size(); ++i)
        pose_.morph_weights()[i] = weight_overrides_[i].value_or(pose_.morph_weights()[i]);
}

Box Actor::stored_bounds() const {
    Box box = to_box(clip_ ? clip()->bounds() : model().bounds());
    // An additive clip's box is measured on top of its base, and the clip is shown on top of the rest pose.
    if (clip_ && clip()->additive()) box.add(to_box(model().bounds()));
    return box;
}

Box Actor::conservative_bounds() const {
    Box box = stored_bounds();
    if (clip_ && player_.fade() > 0) box.add(fade_out_bounds_);
    return box;
}

const offline::SourceMotion* Actor::source(const DisplayOptions& display) const {
    const auto found = clip_ && display.source ? preview_->sources.find(*clip_) : preview_->sources.end();
    return found == preview_->sources.end() ? nullptr : &found->second;
}

std::vector<glm::vec3> Actor::source_joints(const DisplayOptions& display, const Camera& camera) const {
    const offline::SourceMotion* motion = source(display);
    if (!motion) return {};
    const glm::mat4 matrix = model_to_world(model());
    const glm::vec3 size = apply(matrix, to_box(model().bounds())).size();
    const glm::vec3 aside = camera.axes()[0] * -0.7F * std::max({size.x, size.y, size.z});
    std::vector<glm::vec3> joints = motion->positions_at(player_.time());
    for (glm::vec3& joint : joints) joint = apply(matrix, joint) + aside;
    return joints;
}

Box Actor::shown_bounds(const DisplayOptions& display, const Camera& camera) const {
    Box box = posed_bounds(display);
    for (const glm::vec3& joint : source_joints(display, camera)) box.add(joint);
    return box;
}

Box Actor::posed_bounds(const DisplayOptions& display, std::optional<std::uint32_t> node) const {
    Box box;
    std::vector<bool> selected(model().nodes().size(), !node);
    for (std::size_t i = node.value_or(selected.size()); i < selected.size(); ++i) {
        const std::int32_t parent = model().nodes()[i].parent;
        selected[i] = i == node || (parent >= 0 && selected[static_cast<std::size_t>(parent)]);
    }
    std::vector<PosedVertex> vertices;
    for (const Instance& instance : model().instances()) {
        if (!selected[instance.node] || !display.shows(pose_, instance)) continue;
        const Mesh mesh = model().meshes()[instance.mesh];
        if (!instance.skinned && mesh.targets.empty()) {
            box.add(apply(to_glm(pose_.palette()[instance.joint]), to_box(mesh.bounds)));
            continue;
        }
        vertices.resize(mesh.vertex_count);
        pose_.deform(instance, vertices);
        for (const PosedVertex& vertex : vertices) box.add(to_glm(vertex.position));
    }
    if (!box.empty() || !node) return apply(to_world(), box.empty() ? stored_bounds() : box);

    // The selection has only joints, which have no size, so each gets a small box.
    const float margin = glm::length(stored_bounds().size()) / 20;
    for (std::size_t i = 0; i < selected.size(); ++i) {
        const glm::vec3 origin = to_glm(pose_.matrices()[i])[3];
        if (selected[i]) box.add(Box{origin - margin, origin + margin});
    }
    return apply(to_world(), box);
}

}  // namespace kiln::viewer
