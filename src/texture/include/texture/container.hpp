// The DDS and KTX2 containers. kiln reads both through the runtime's TextureFile, as a game does.
#pragma once

#include "kiln/texture.hpp"
#include "texture/codec.hpp"

namespace kiln::offline {

/// Returns the runtime's format of the same name. Every codec has one.
TextureFormat format_of(const Codec& codec);

/// Reads a DDS or KTX2 file. The result points into `content`, unless the levels were compressed with Zstandard.
/// Returns nothing for a damaged file, an unknown codec, an array or a volume.
std::optional<EncodedTexture> parse_texture(std::span<const char> content);

/// Whether the container has a name for the codec. DDS has none for ASTC, and KTX2 none for bgrx8.
bool fits_dds(const Codec& codec);
bool fits_ktx2(const Codec& codec);

/// What a writer does with each level's bytes once it has copied them. See base/discard.hpp.
enum class LevelBytes : std::uint8_t { keep, discard };

/// Writes a DX10 header, except for bgr8, which DXGI lacks. The codec must fit.
Buffer<char> write_dds(const EncodedTexture& texture, LevelBytes bytes = LevelBytes::keep);

/// The codec must fit.
Buffer<char> write_ktx2(const EncodedTexture& texture, bool zstandard = false, LevelBytes bytes = LevelBytes::keep);

}  // namespace kiln::offline
