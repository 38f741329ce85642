// Poses, and the clips and solvers that write them.
#include <vector>

#include "bridge.hpp"
#include "kiln/ik.hpp"

struct kiln_two_bone_ik {
    kiln::TwoBoneIk solver;
};

struct kiln_aim_ik {
    kiln::AimIk solver;
};

using namespace kiln;
using namespace kiln::bridge;

namespace {

template <class To, class From>
std::optional<To> optional_twin(const From* value) {
    return value == nullptr ? std::nullopt : std::optional(twin<To>(*value));
}

}  // namespace

kiln_pose* kiln_pose_create(const kiln_model* model) {
    return new kiln_pose{model->asset.owner, Pose(model->asset.model)};
}

void kiln_pose_destroy(kiln_pose* pose) {
    delete pose;
}

void kiln_pose_get_arrays(kiln_pose* pose, kiln_pose_arrays* out) {
    const PoseSpans spans = pose->pose.spans();
    *out = {.transforms = twins<kiln_transform>(spans.transforms.data()),
            .morph_weights = spans.morph_weights.data(),
            .visible = spans.visible.data(),
            .matrices = twins<const kiln_matrix>(pose->pose.matrices().data()),
            .palette = twins<const kiln_matrix>(pose->pose.palette().data()),
            .node_count = count_of(spans.transforms),
            .morph_count = count_of(spans.morph_weights),
            .joint_count = count_of(pose->pose.palette())};
}

void kiln_pose_reset(kiln_pose* pose) {
    pose->pose.reset();
}

void kiln_pose_update(kiln_pose* pose) {
    pose->pose.update();
}

kiln_status kiln_pose_mirrored(const kiln_pose* pose, uint32_t instance, uint32_t* mirrored) {
    return with_element(pose->pose.model().instances(), instance,
                        [=](const Instance& found) { *mirrored = pose->pose.mirrored(found); });
}

kiln_status kiln_pose_target_weights(const kiln_pose* pose, uint32_t mesh, float* factors, size_t capacity) {
    return with_element(pose->pose.model().meshes(), mesh, [=](const Mesh& found) {
        return status_of(found.target_weights(pose->pose.morph_weights(), {factors, capacity}));
    });
}

kiln_status kiln_pose_deform(const kiln_pose* pose, uint32_t instance, kiln_posed_vertex* vertices, size_t capacity) {
    return with_element(pose->pose.model().instances(), instance, [=](const Instance& found) {
        return status_of(pose->pose.deform(found, {twins<PosedVertex>(vertices), capacity}));
    });
}

kiln_clip_set* kiln_clip_set_create(const kiln_model* model) {
    return new kiln_clip_set{model->asset, ClipSet(model->asset.model)};
}

void kiln_clip_set_destroy(kiln_clip_set* clips) {
    delete clips;
}

kiln_status kiln_clip_set_add(kiln_clip_set* clips, const void* bytes, size_t size, kiln_error* error) {
    return status_of(clips->set.add(bytes_of(bytes, size)), error);
}

uint32_t kiln_clip_set_count(const kiln_clip_set* clips) {
    return count_of(clips->set.animations());
}

const kiln_animation* kiln_clip_set_get(const kiln_clip_set* clips, uint32_t index) {
    return index < clips->set.animations().size() ? handle_of(&clips->set.animations()[index]) : nullptr;
}

const kiln_animation* kiln_clip_set_find(const kiln_clip_set* clips, const char* name) {
    return handle_of(clips->set.find(name));
}

kiln_status kiln_animation_get_info(const kiln_animation* animation, kiln_clip_info* out) {
    if (animation == nullptr) return KILN_ERROR_NOT_FOUND;
    const Clip& clip = animation_of(animation)->clip();
    *out = {.name = c_text(clip.name()),
            .duration = clip.duration(),
            .frame_rate = clip.frame_rate(),
            .error = clip.error(),
            .distance = clip.travel().distance,
            .speed = clip.travel().speed,
            .turn = clip.travel().turn,
            .loops = clip.loops(),
            .additive = clip.additive(),
            .has_root_motion = clip.has_root_motion(),
            .event_count = count_of(clip.events()),
            .bounds = twin<kiln_bounds>(clip.bounds())};
    return KILN_OK;
}

kiln_status kiln_animation_get_event(const kiln_animation* animation, uint32_t index, kiln_event* out) {
    if (animation == nullptr) return KILN_ERROR_NOT_FOUND;
    return with_element(animation_of(animation)->clip().events(), index, [out](const Event& event) {
        *out = {c_text(event.name), event.time};
    });
}

kiln_status kiln_animation_sample(const kiln_animation* animation, float time, float weight, kiln_pose* pose) {
    if (animation == nullptr) return KILN_ERROR_NOT_FOUND;
    return status_of(animation_of(animation)->sample(time, pose->pose, weight));
}

kiln_two_bone_ik* kiln_two_bone_ik_create(const kiln_model* model, const char* upper, const char* middle,
                                          const char* end, kiln_error* error) {
    return make_handle<kiln_two_bone_ik>(TwoBoneIk::bind(model->asset.model, upper, middle, end), error);
}

void kiln_two_bone_ik_destroy(kiln_two_bone_ik* ik) {
    delete ik;
}

kiln_status kiln_two_bone_ik_solve(const kiln_two_bone_ik* ik, kiln_pose* pose, const kiln_float3* target,
                                   const kiln_float3* pole, const kiln_float4* rotation, float weight, float softness) {
    const TwoBoneIk::Goal goal{twin<Float3>(*target), weight, optional_twin<Float3>(pole),
                               optional_twin<Float4>(rotation), softness};
    return status_of(ik->solver.solve(pose->pose, goal));
}

kiln_aim_ik* kiln_aim_ik_create(const kiln_model* model, const char* const* joints, uint32_t count,
                                const kiln_float3* forward, kiln_error* error) {
    const std::vector<std::string_view> names(joints, joints + count);
    return make_handle<kiln_aim_ik>(AimIk::bind(model->asset.model, names, optional_twin<Float3>(forward)), error);
}

void kiln_aim_ik_destroy(kiln_aim_ik* ik) {
    delete ik;
}

kiln_status kiln_aim_ik_solve(const kiln_aim_ik* ik, kiln_pose* pose, const kiln_float3* target, float weight,
                              float max_angle) {
    return status_of(ik->solver.solve(pose->pose, {twin<Float3>(*target), weight, max_angle}));
}
