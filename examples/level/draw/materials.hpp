#pragma once

#include <epoxy/gl.h>

#include <array>
#include <cstddef>
#include <kiln/assets.hpp>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "draw/program.hpp"
#include "draw/units.hpp"

/// The images on the GPU, by name, so that models share them.
using Images = std::map<std::pair<std::string, kiln::ColorSpace>, GLuint>;

/// A model's materials on the GPU. Each role has its bottom layer, on the first UV set.
class Materials {
public:
    /// Adds the images that `images` lacks. The model's bytes must outlive this.
    Materials(const kiln::Assets& assets, const kiln::ModelAsset& model, Images& images);

    /// Sets the material's uniforms, textures and render state. The program must be in use.
    void bind(std::size_t index, const Program& program) const;

private:
    struct Map {
        kiln::TextureValues values;
        GLuint texture = 0;  ///< Zero if the material has no such map.
        GLuint sampler = 0;
    };

    kiln::Model model_;
    std::vector<std::array<Map, role_count>> maps_;  ///< For each material.
};
