#pragma once

#include <cstddef>
#include <span>

#include "kiln/model.hpp"
#include "kiln/pack.hpp"
#include "kiln/texture.hpp"

namespace kiln {

/// The functions of kiln/decompress.hpp that Assets may call, so that the core runtime links to none of them.
/// all_decompressors() sets every member. Where a member is null, such a file fails with ErrorCode::compressed.
struct Decompressors {
    Result<std::size_t> (*model_size)(std::span<const std::byte>) = nullptr;
    Result<Model> (*model)(std::span<const std::byte>, std::span<std::byte>) = nullptr;
    Result<std::size_t> (*texture_size)(std::span<const std::byte>) = nullptr;
    Result<TextureFile> (*texture)(std::span<const std::byte>, std::span<std::byte>) = nullptr;
    Result<void> (*entry)(const PackEntry&, std::span<std::byte>) = nullptr;
};

}  // namespace kiln
