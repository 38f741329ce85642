// What an image's texels would do to a surface as its opacity.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace kiln::offline {

enum class Coverage : std::uint8_t {
    empty,    ///< Every texel is clear.
    full,     ///< Every texel is opaque, but for strays.
    cut_out,  ///< Texels are opaque or clear, and in between only along edges.
    partial,
};

/// False if an image file's header has no room for alpha.
bool may_have_alpha(std::span<const char> content);

/// Classifies one channel of an image file, in which 255 is opaque unless `inverted`. For alpha, a file whose header
/// has no room for any is not decoded. Returns nothing if the file cannot be decoded; throws if memory runs out.
std::optional<Coverage> coverage_of(std::span<const char> content, std::size_t channel, bool inverted = false);

}  // namespace kiln::offline
