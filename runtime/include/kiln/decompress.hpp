// Opens compressed models, textures and entries of packs. This is the library kiln::decompress. Its functions for
// models need meshoptimizer, and the others need Zstandard.
#pragma once

#include <cstddef>
#include <span>

#include "kiln/decompressors.hpp"
#include "kiln/model.hpp"
#include "kiln/pack.hpp"
#include "kiln/texture.hpp"

namespace kiln {

/// Returns the number of bytes that decompress() needs: at most 64 times the file's size, and 0 for a file that is not
/// compressed.
Result<std::size_t> decompressed_size(std::span<const std::byte> bytes);

/// Decodes a model into `memory`, which needs decompressed_size() bytes, and opens it there with every check of
/// Model::open(). `bytes` may then be freed. A model that is not compressed is opened in `bytes`, which must then
/// outlive it. Allocates nothing. Both spans must start at a multiple of 8.
Result<Model> decompress(std::span<const std::byte> bytes, std::span<std::byte> memory);

/// Returns the number of bytes that decompress_texture() needs, which is 0 for a file that is not compressed.
Result<std::size_t> decompressed_texture_size(std::span<const std::byte> bytes);

/// Decodes a KTX2 file's Zstandard levels into `memory`, which needs decompressed_texture_size() bytes, and opens the
/// texture there. `bytes` may then be freed. Any other DDS or KTX2 file is opened in `bytes`, which must then outlive
/// it. Zstandard allocates its working state during the call.
Result<TextureFile> decompress_texture(std::span<const std::byte> bytes, std::span<std::byte> memory);

/// Decodes or copies an entry's file into `memory`, which needs `entry.size` bytes. Zstandard allocates its working
/// state during the call.
Result<void> decompress_entry(const PackEntry& entry, std::span<std::byte> memory);

/// Returns all of the above, for Assets.
inline Decompressors all_decompressors() {
    return {decompressed_size, decompress, decompressed_texture_size, decompress_texture, decompress_entry};
}

}  // namespace kiln
