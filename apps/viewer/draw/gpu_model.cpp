#include "draw/gpu_model.hpp"

namespace kiln::viewer {

GpuModel::GpuModel(const Asset& asset, offline::Warnings& warnings) : asset_(asset), materials_(asset, warnings) {
    for (const Mesh& mesh : asset.preview.model().meshes()) meshes_.emplace_back(mesh, members_);
    check_gl("take the model");
}

void GpuModel::upload_bones(const BoneTexture& bones) {
    GlTexture texture;
    bind_texture(unit_bones, GL_TEXTURE_2D_ARRAY, texture);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_RGBA32F, static_cast<GLsizei>(bones.width()),
                 static_cast<GLsizei>(bones.height()), static_cast<GLsizei>(bones.layers()), 0, GL_RGBA, GL_FLOAT,
                 bones.texels().data());
    check_gl("take the bone texture");
    bones_ = std::move(texture);
}

void GpuModel::upload_pose(const Pose& pose, std::span<const BoneState> crowd, std::optional<std::uint32_t> node) {
    const offline::Preview& preview = asset_.preview;
    baked_ = !crowd.empty() && preview.cooked.bones;
    if (baked_) {
        if (!bones_) upload_bones(preview.cooked.bones->view);
    } else {
        palette_.fill(unit_palette, GL_RGBA32F, std::as_bytes(pose.palette()));
    }

    const BoneState single_copy;
    if (crowd.empty()) crowd = {&single_copy, 1};
    fill_buffer(GL_ARRAY_BUFFER, members_, std::as_bytes(crowd), GL_STREAM_DRAW);

    std::vector<float> selected;  // A node has a joint for each bind pose that skins give it.
    for (const Joint& joint : preview.model().joints()) selected.push_back(joint.node == node ? 1 : 0);
    selected_joints_.fill(unit_selected_joints, GL_R32F, std::as_bytes(std::span(selected)));

    for (GpuMesh& mesh : meshes_) mesh.morph(pose.morph_weights());
    set_default_vertex();
    bind();
}

void GpuModel::bind() const {
    if (baked_ && bones_) bind_texture(unit_bones, GL_TEXTURE_2D_ARRAY, *bones_);
    if (!baked_) palette_.bind(unit_palette);
    selected_joints_.bind(unit_selected_joints);
}

void GpuModel::draw(Program& program, const Instance& instance, const Section& section, const VertexSets& sets,
                    Copies copies) {
    GpuMesh& mesh = meshes_[instance.mesh];
    const std::size_t index_size = mesh.mesh().index_size;
    mesh.bind(program, sets, copies.first);
    program.set("rigid_joint", instance.joint);
    glDrawElementsInstanced(GL_TRIANGLES, static_cast<GLsizei>(section.index_count),
                            index_size == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT,
                            buffer_offset(section.first_index * index_size), static_cast<GLsizei>(copies.count));
}

void GpuModel::draw_reordered(Program& program, const Instance& instance, std::span<const std::uint32_t> indices,
                              const VertexSets& sets) {
    GpuMesh& mesh = meshes_[instance.mesh];
    mesh.bind(program, sets, 0);
    program.set("rigid_joint", instance.joint);
    fill_buffer(GL_ELEMENT_ARRAY_BUFFER, reordered_, std::as_bytes(indices), GL_STREAM_DRAW);
    glDrawElements(GL_TRIANGLES, static_cast<GLsizei>(indices.size()), GL_UNSIGNED_INT, nullptr);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, mesh.indices());
}

void GpuModel::draw_points(Program& program, const Instance& instance, Copies copies) {
    GpuMesh& mesh = meshes_[instance.mesh];
    mesh.bind(program, {}, copies.first);
    program.set("rigid_joint", instance.joint);
    glDrawArraysInstanced(GL_POINTS, 0, static_cast<GLsizei>(mesh.mesh().vertex_count),
                          static_cast<GLsizei>(copies.count));
}

GpuModels upload_models(const Asset& asset, offline::Warnings& warnings) {
    GpuModels models;
    models.try_emplace(&asset, asset, warnings);
    for (const std::unique_ptr<Asset>& other : asset.referenced) models.try_emplace(other.get(), *other, warnings);
    return models;
}

}  // namespace kiln::viewer
