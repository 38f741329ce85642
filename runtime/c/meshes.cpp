// Meshes and their materials.
#include "bridge.hpp"

using namespace kiln;
using namespace kiln::bridge;

namespace {

void describe(const Lod& lod, kiln_lod* out) {
    *out = {twins<const kiln_section>(lod.sections.data()), lod.error};
}

void describe(const Texture& texture, kiln_texture* out) {
    *out = {.path = c_text(texture.path),
            .role = number_of(texture.role),
            .blend = number_of(texture.blend),
            .wrap_u = number_of(texture.wrap_u),
            .wrap_v = number_of(texture.wrap_v),
            .mag_filter = number_of(texture.mag_filter),
            .min_filter = number_of(texture.min_filter),
            .mip_filter = number_of(texture.mip_filter),
            .color_space = number_of(texture.color_space),
            .channel = number_of(texture.channel),
            .uv_set = texture.uv_set,
            .offset = twin<kiln_float2>(texture.offset),
            .scale = twin<kiln_float2>(texture.scale),
            .rotation = texture.rotation,
            .strength = texture.strength};
}

}  // namespace

kiln_status kiln_model_get_mesh(const kiln_model* model, uint32_t index, kiln_mesh* out) {
    return with_element(model->asset.model.meshes(), index, [out](const Mesh& mesh) {
        *out = {.name = c_text(mesh.name),
                .vertex_bytes = mesh.vertex_bytes.data(),
                .index_bytes = mesh.index_bytes.data(),
                .vertex_bytes_size = mesh.vertex_bytes.size(),
                .index_bytes_size = mesh.index_bytes.size(),
                .sections = twins<const kiln_section>(mesh.sections.data()),
                .meshlets = twins<const kiln_meshlet>(mesh.meshlets.data()),
                .meshlet_vertices = mesh.meshlet_vertices.data(),
                .meshlet_indices = mesh.meshlet_indices.data(),
                .vertex_count = mesh.vertex_count,
                .lod_vertex_count = mesh.lod_vertex_count,
                .vertex_stride = mesh.vertex_stride,
                .index_count = mesh.index_count,
                .index_size = mesh.index_size,
                .attribute_count = count_of(mesh.layout),
                .section_count = count_of(mesh.sections),
                .lod_count = count_of(mesh.lods),
                .target_count = count_of(mesh.targets),
                .influence_sets = mesh.influence_sets(),
                .meshlet_count = count_of(mesh.meshlets),
                .meshlet_vertex_count = count_of(mesh.meshlet_vertices),
                .meshlet_index_count = count_of(mesh.meshlet_indices),
                .bounds = twin<kiln_bounds>(mesh.bounds),
                .properties = view_of(mesh.properties())};
    });
}

kiln_status kiln_mesh_get_attribute(const kiln_model* model, uint32_t mesh, uint32_t index, kiln_attribute* out) {
    return with_element(model->asset.model.meshes(), mesh, [=](const Mesh& found) {
        return with_element(found.layout, index, [out](const VertexAttribute& attribute) {
            *out = {.name = c_text(attribute.name),
                    .semantic = number_of(attribute.semantic),
                    .set = attribute.set,
                    .format = number_of(attribute.format),
                    .offset = attribute.offset,
                    .scale = twin<kiln_float3>(attribute.scale),
                    .bias = twin<kiln_float3>(attribute.bias),
                    .error = attribute.error};
        });
    });
}

kiln_status kiln_mesh_get_lod(const kiln_model* model, uint32_t mesh, uint32_t index, kiln_lod* out) {
    return with_element(model->asset.model.meshes(), mesh, [=](const Mesh& found) {
        return with_element(found.lods, index, [out](const Lod& lod) { describe(lod, out); });
    });
}

kiln_status kiln_mesh_choose_lod(const kiln_model* model, uint32_t mesh, float pixels_per_unit, float max_pixels,
                                 kiln_lod* out) {
    return with_element(model->asset.model.meshes(), mesh,
                        [=](const Mesh& found) { describe(found.choose_lod(pixels_per_unit, max_pixels), out); });
}

kiln_status kiln_mesh_get_target(const kiln_model* model, uint32_t mesh, uint32_t index, kiln_morph_target* out) {
    return with_element(model->asset.model.meshes(), mesh, [=](const Mesh& found) {
        return with_element(found.targets, index, [out](const MorphTarget& target) {
            *out = {twins<const kiln_morph_delta>(target.deltas.data()), count_of(target.deltas), target.morph,
                    target.full_weight};
        });
    });
}

float kiln_pixels_per_unit(const kiln_bounds* bounds, const kiln_matrix* to_world, const kiln_float3* eye,
                           float focal_pixels) {
    return pixels_per_unit(twin<Bounds>(*bounds), twin<Matrix>(*to_world), twin<Float3>(*eye), focal_pixels);
}

kiln_status kiln_model_get_material(const kiln_model* model, uint32_t index, kiln_material* out) {
    return with_element(model->asset.model.materials(), index, [out](const Material& material) {
        *out = {.name = c_text(material.name),
                .ambient = twin<kiln_float3>(material.ambient),
                .diffuse = twin<kiln_float3>(material.diffuse),
                .specular = twin<kiln_float3>(material.specular),
                .emissive = twin<kiln_float3>(material.emissive),
                .shininess = material.shininess,
                .opacity = material.opacity,
                .metallic = material.metallic,
                .roughness = material.roughness,
                .reflectance = material.reflectance,
                .alpha_cutoff = material.alpha_cutoff,
                .alpha_mode = number_of(material.alpha_mode),
                .double_sided = material.double_sided,
                .unlit = material.unlit,
                .texture_count = count_of(material.textures),
                .properties = view_of(material.properties())};
    });
}

kiln_status kiln_material_get_texture(const kiln_model* model, uint32_t material, uint32_t index, kiln_texture* out) {
    return with_element(model->asset.model.materials(), material, [=](const Material& found) {
        return with_element(found.textures, index, [out](const Texture& texture) { describe(texture, out); });
    });
}

kiln_status kiln_material_find_texture(const kiln_model* model, uint32_t material, uint32_t role, kiln_texture* out) {
    return with_element(model->asset.model.materials(), material, [=](const Material& found) -> kiln_status {
        const auto texture = role <= UINT8_MAX ? found.texture(static_cast<TextureRole>(role)) : std::nullopt;
        if (!texture) return KILN_ERROR_NOT_FOUND;
        describe(*texture, out);
        return KILN_OK;
    });
}
