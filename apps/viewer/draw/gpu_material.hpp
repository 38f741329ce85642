#pragma once

#include <map>
#include <vector>

#include "draw/gl.hpp"
#include "draw/gpu_mesh.hpp"
#include "draw/units.hpp"
#include "stage/asset.hpp"

namespace kiln::viewer {

/// A material's layers, ready to draw with. Its plain values are not kept, so that edits to them show at once.
struct GpuMaterial {
    struct Layer {
        GLuint texture;
        GLuint sampler;
    };

    std::string defines;  ///< What glsl/material.glsl needs to know. Materials with the same share programs.
    std::vector<Layer> layers;
    std::vector<glm::mat3x2> uv_transforms;
    std::vector<float> strengths;
    VertexSets sets;
    bool has_alpha_map = false;

    void bind(Program& program, const Material& values) const;
};

/// A model's materials, and the textures that they share.
class GpuMaterials {
public:
    GpuMaterials(const Asset& asset, offline::Warnings& warnings);

    const GpuMaterial& operator[](std::size_t index) const { return materials_[index]; }

private:
    GpuMaterial prepare(const Asset& asset, const offline::PreviewMaterial& material, offline::Warnings& warnings);
    GLuint texture_for(const Picture& picture, bool srgb);

    std::map<std::pair<const Picture*, bool>, GlTexture> textures_;
    std::array<GlSampler, 9> samplers_;  ///< For each pair of wrap modes.
    std::vector<GpuMaterial> materials_;
};

}  // namespace kiln::viewer
