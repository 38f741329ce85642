#pragma once

#include <map>
#include <optional>
#include <vector>

#include "draw/gpu_colliders.hpp"
#include "draw/gpu_material.hpp"
#include "draw/gpu_mesh.hpp"
#include "kiln/pose.hpp"
#include "stage/crowd.hpp"

namespace kiln::viewer {

/// An asset's buffers and textures. The asset must outlive this object.
class GpuModel {
public:
    GpuModel(const Asset& asset, offline::Warnings& warnings);

    const Asset& asset() const { return asset_; }
    const GpuMaterial& material(std::size_t index) const { return materials_[index]; }
    const GpuMesh& mesh(const Instance& instance) const { return meshes_[instance.mesh]; }
    Skinning skinning(const Instance& instance) const {
        if (!instance.skinned) return {};
        Skinning own = mesh(instance).skinning();
        own.dual_quaternion = instance.dual_quaternion;
        return own;
    }
    /// Uploads the colliders at the first call.
    const GpuColliders& colliders() { return colliders_ ? *colliders_ : colliders_.emplace(asset_.preview.model()); }
    /// Whether the matrices come from the bone texture.
    bool baked() const { return baked_; }

    /// Uploads the joint matrices, the instance buffer and the blend shapes, and calls bind(). If the asset has a bone
    /// texture, a crowd takes only its blend-shape weights from the pose. `node` selects the joints for the weights
    /// view.
    void upload_pose(const Pose& pose, std::span<const BoneState> crowd, std::optional<std::uint32_t> node);
    /// Binds the joints' textures.
    void bind() const;

    /// Each of these issues one draw call. The program must be in use.
    void draw(Program& program, const Instance& instance, const Section& section, const VertexSets& sets,
              Copies copies);
    /// Takes the triangles from `indices`, in place of the stored ones.
    void draw_reordered(Program& program, const Instance& instance, std::span<const std::uint32_t> indices,
                        const VertexSets& sets);
    void draw_points(Program& program, const Instance& instance, Copies copies);

private:
    void upload_bones(const BoneTexture& bones);

    const Asset& asset_;
    GpuMaterials materials_;
    GlBuffer members_, reordered_;
    BufferTexture palette_, selected_joints_;
    std::optional<GlTexture> bones_;
    std::vector<GpuMesh> meshes_;
    std::optional<GpuColliders> colliders_;
    bool baked_ = false;
};

/// The GPU's copies of an asset and of the models that it refers to.
using GpuModels = std::map<const Asset*, GpuModel>;

GpuModels upload_models(const Asset& asset, offline::Warnings& warnings);

}  // namespace kiln::viewer
