// Does to a cooked file all that a game could, and throws std::logic_error where the runtime breaks a promise.
// Link to test_use.
#pragma once

#include <kiln/animation.hpp>
#include <kiln/bone_texture.hpp>
#include <kiln/pack.hpp>
#include <kiln/texture.hpp>

namespace kiln::test {

/// Calls every accessor, each of which must return a part of `file`. Allocates nothing.
void read_everything(const Model& model, std::span<const std::byte> file);
/// Also poses and skins the model.
void use_everything(const Model& model, std::span<const std::byte> file);
/// The clip need not match the model.
void use_everything(const Model& model, const Clip& clip);
void use_everything(const Model& model, const BoneTexture& texture);
void use_everything(const TextureFile& file);
void use_everything(const Pack& pack, std::span<const std::byte> file);

}  // namespace kiln::test
