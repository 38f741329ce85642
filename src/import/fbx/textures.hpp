#pragma once

#include "fbx/images.hpp"

namespace kiln::offline::fbx {

/// A texture that still names its UV set, because the number depends on the mesh.
struct TextureLayer {
    Texture texture;
    std::string uv_set;
    bool is_normal_map = false;  ///< It came through a shader node's input for normal maps.
};

bool is_texture(const Object& object);

/// The images that a Texture or LayeredTexture comes down to, the bottom one first. Their role is left to the caller.
std::vector<TextureLayer> read_texture_layers(const Objects& objects, ObjectIndex texture, ImageTable& images);

/// From the name that FBX 6100 gives it in a layer element.
BlendMode blend_mode_named(std::string_view name);

}  // namespace kiln::offline::fbx
