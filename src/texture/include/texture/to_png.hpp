#pragma once

#include <optional>
#include <span>
#include <string>

namespace kiln::offline {

/// The pixels of a TGA, PSD, HDR or binary Netpbm file as a PNG file. Nothing if they cannot be decoded.
std::optional<std::string> to_png(std::span<const char> content);

}  // namespace kiln::offline
