// A model's nodes, and what is tied to them.
#include "bridge.hpp"
#include "kiln/joints.hpp"

using namespace kiln;
using namespace kiln::bridge;

namespace {

kiln_status give_index(const Result<std::uint32_t>& found, std::uint32_t* index) {
    if (!found) return KILN_ERROR_NOT_FOUND;
    *index = *found;
    return KILN_OK;
}

}  // namespace

void kiln_model_destroy(kiln_model* model) {
    delete model;
}

void kiln_model_get_info(const kiln_model* model, kiln_model_info* out) {
    const Model& view = model->asset.model;
    *out = {.name = model->asset.name.c_str(),
            .space = number_of(view.space()),
            .metres_per_unit = view.metres_per_unit(),
            .bounds = twin<kiln_bounds>(view.bounds()),
            .origin = twin<kiln_double3>(view.origin()),
            .rest_pose = twins<const kiln_transform>(view.rest_pose().data()),
            .joints = twins<const kiln_joint>(view.joints().data()),
            .node_count = count_of(view.nodes()),
            .joint_count = count_of(view.joints()),
            .mesh_count = count_of(view.meshes()),
            .instance_count = count_of(view.instances()),
            .material_count = count_of(view.materials()),
            .morph_count = count_of(view.morphs()),
            .clip_count = count_of(view.clips()),
            .light_count = count_of(view.lights()),
            .camera_count = count_of(view.cameras()),
            .collider_count = count_of(view.colliders()),
            .reference_count = count_of(view.references()),
            .properties = view_of(view.properties())};
}

kiln_status kiln_model_get_node(const kiln_model* model, uint32_t index, kiln_node* out) {
    return with_element(model->asset.model.nodes(), index, [out](const Node& node) {
        *out = {c_text(node.name), node.parent, node.helper, node.hidden, node.socket, view_of(node.properties())};
    });
}

kiln_status kiln_model_get_instance(const kiln_model* model, uint32_t index, kiln_instance* out) {
    return with_element(model->asset.model.instances(), index, [out](const Instance& instance) {
        *out = {.materials = instance.materials.data(),
                .node = instance.node,
                .mesh = instance.mesh,
                .joint = instance.joint,
                .mirrored = instance.mirrored,
                .skinned = instance.skinned,
                .dual_quaternion = instance.dual_quaternion};
    });
}

kiln_status kiln_model_get_morph(const kiln_model* model, uint32_t index, kiln_morph* out) {
    return with_element(model->asset.model.morphs(), index, [out](const Morph& morph) {
        *out = {c_text(morph.name), morph.node, morph.default_weight};
    });
}

kiln_status kiln_model_get_clip_file(const kiln_model* model, uint32_t index, kiln_clip_file* out) {
    return with_element(model->asset.model.clips(), index, [out](const ClipFile& clip) {
        *out = {c_text(clip.name), c_text(clip.path)};
    });
}

kiln_status kiln_model_find_node(const kiln_model* model, const char* name, uint32_t* index) {
    return give_index(find_joint(model->asset.model, name), index);
}

kiln_status kiln_model_find_morph(const kiln_model* model, const char* name, uint32_t* index) {
    return give_index(find_morph(model->asset.model, name), index);
}

kiln_status kiln_model_find_curve(const kiln_model* model, uint32_t node, const char* name, kiln_curve_id* out) {
    const std::optional<CurveId> id = model->asset.model.find_curve(node, name);
    if (!id) return KILN_ERROR_NOT_FOUND;
    *out = twin<kiln_curve_id>(*id);
    return KILN_OK;
}

kiln_status kiln_model_get_light(const kiln_model* model, uint32_t index, kiln_light* out) {
    return with_element(model->asset.model.lights(), index, [out](const Light& light) {
        *out = {.node = light.node,
                .type = number_of(light.type),
                .color = twin<kiln_float3>(light.color),
                .direction = twin<kiln_float3>(light.direction),
                .intensity = light.intensity,
                .range = light.range,
                .inner_cone = light.inner_cone,
                .outer_cone = light.outer_cone};
    });
}

kiln_status kiln_model_get_camera(const kiln_model* model, uint32_t index, kiln_camera* out) {
    return with_element(model->asset.model.cameras(), index, [out](const Camera& camera) {
        *out = {.node = camera.node,
                .projection = number_of(camera.projection),
                .direction = twin<kiln_float3>(camera.direction),
                .up = twin<kiln_float3>(camera.up),
                .yfov = camera.yfov,
                .height = camera.height,
                .aspect = camera.aspect,
                .near_plane = camera.near_plane,
                .far_plane = camera.far_plane};
    });
}

kiln_status kiln_model_get_collider(const kiln_model* model, uint32_t index, kiln_collider* out) {
    return with_element(model->asset.model.colliders(), index, [out](const Collider& collider) {
        *out = {.vertices = twins<const kiln_float3>(collider.vertices.data()),
                .indices = collider.indices.data(),
                .node = collider.node,
                .shape = number_of(collider.shape),
                .geometry = collider.geometry,
                .vertex_count = count_of(collider.vertices),
                .index_count = count_of(collider.indices),
                .position = twin<kiln_float3>(collider.position),
                .rotation = twin<kiln_float4>(collider.rotation),
                .offset = twin<kiln_matrix>(collider.offset),
                .half_extents = twin<kiln_float3>(collider.half_extents),
                .radius = collider.radius,
                .half_height = collider.half_height};
    });
}

kiln_status kiln_model_get_reference(const kiln_model* model, uint32_t index, kiln_reference* out) {
    return with_element(model->asset.model.references(), index, [out](const Reference& reference) {
        *out = {c_text(reference.path), reference.node};
    });
}
