#include "stage/actor.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::viewer {
namespace {

/// Returns the box around an instance as it is posed, in its model's space.
Box instance_bounds(const Pose& pose, const Instance& instance) {
    const Mesh mesh = pose.model().meshes()[instance.mesh];
    if (!instance.skinned && mesh.targets.empty())
        return apply(to_glm(pose.palette()[instance.joint]), to_box(mesh.bounds));
    std::vector<PosedVertex> vertices(mesh.vertex_count);
    pose.deform(instance, vertices);
    Box box;
    for (const PosedVertex& vertex : vertices) box.add(to_glm(vertex.position));
    return box;
}

}  // namespace

Box Placement::bounds_of(const Collider& collider) const {
    const glm::vec3 half = to_glm(collider.half_extents) + collider.radius + glm::vec3(0, collider.half_height, 0);
    Box box = collider.vertices.empty() ? Box{-half, half} : Box{};
    for (const Float3& vertex : collider.vertices) box.add(to_glm(vertex));
    return apply(node_to_world(collider.node) * to_glm(collider.offset), box);
}

Actor::Actor(const Asset& asset)
    : asset_(&asset), preview_(&asset.preview), pose_(asset.rest_pose), weight_overrides_(model().morphs().size()) {}

glm::mat4 Actor::to_world() const {
    return model_to_world(model()) * to_glm(to_matrix(clip_ ? clip()->root_motion(0, player_.time()) : Transform{}));
}

std::vector<Placement> Actor::placements(const DisplayOptions& display) const {
    std::vector<Placement> all{{asset_, &pose_, to_world(), {}}};
    for (std::size_t i = 0; i < all.size(); ++i) {
        const Placement outer = all[i];
        const glm::mat4 from_world = glm::inverse(model_to_world(outer.model()));
        for (const auto& [node, asset] : outer.asset->props) {
            if (!outer.shows(display, node)) continue;
            // The two models may have been cooked for different spaces or units.
            const glm::mat4 matrix = outer.node_to_world(node) * from_world * model_to_world(asset->preview.model());
            all.push_back({asset, &asset->rest_pose, matrix, outer.selects(node)});
        }
    }
    return all;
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

float Actor::curve(std::uint32_t node, std::string_view name, float rest) const {
    const std::optional<CurveId> id = clip_ ? model().find_curve(node, name) : std::nullopt;
    return id ? player_.curve(*id) : rest;
}

Light Actor::animated(Light light) const {
    using namespace curve_names;
    for (const auto& [name, value] : {std::pair{light_red, &light.color.x},
                                      {light_green, &light.color.y},
                                      {light_blue, &light.color.z},
                                      {light_intensity, &light.intensity},
                                      {light_range, &light.range},
                                      {light_inner_cone, &light.inner_cone},
                                      {light_outer_cone, &light.outer_cone}})
        *value = curve(light.node, name, *value);
    return light;
}

kiln::Camera Actor::animated(kiln::Camera camera) const {
    using namespace curve_names;
    for (const auto& [name, value] : {std::pair{camera_yfov, &camera.yfov},
                                      {camera_height, &camera.height},
                                      {camera_aspect, &camera.aspect},
                                      {camera_near_plane, &camera.near_plane},
                                      {camera_far_plane, &camera.far_plane}})
        *value = curve(camera.node, name, *value);
    return camera;
}

Box Actor::conservative_bounds(std::span<const Placement> placements) const {
    Box box;
    for (const Placement& placement : placements) {
        if (placement.model().instances().empty()) continue;
        box.add(
            apply(placement.to_world, placement.owner ? to_box(placement.model().bounds()) : conservative_bounds()));
    }
    return box;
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
    const std::vector<bool> selected = node ? subtree(model(), *node) : std::vector(model().nodes().size(), true);
    const std::vector<Placement> all = placements(display);
    Box box;
    for (const Placement& placement : all) {
        for (const Instance& instance : placement.model().instances()) {
            if (selected[placement.selects(instance.node)] && placement.shows(display, instance.node))
                box.add(apply(placement.to_world, instance_bounds(*placement.pose, instance)));
        }
    }
    if (!box.empty()) return box;
    const Box stored = apply(to_world(), stored_bounds());
    if (!node && !model().instances().empty()) return stored;

    // There is no mesh. Joints and markers have no size, so the box gets a margin.
    for (std::uint32_t i = 0; i < selected.size(); ++i) {
        if (selected[i]) box.add(glm::vec3(all[0].node_to_world(i)[3]));
    }
    for (const Collider& collider : model().colliders()) {
        if (selected[collider.node]) box.add(all[0].bounds_of(collider));
    }
    if (box.empty()) return stored;
    const float margin =
        model().instances().empty() ? 0.5F + glm::length(box.size()) / 10 : glm::length(stored.size()) / 20;
    return {box.lower - margin, box.upper + margin};
}

}  // namespace kiln::viewer
