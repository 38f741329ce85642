#pragma once

#include "texture/half.hpp"
#include "texture/pixels.hpp"

namespace kiln::offline {

/// Reads an image whose ImageSize::is_hdr is set, and fails as decode_image() does. NaNs become zero, and values above
/// 65,504 become that. Negative values become zero too, unless the options ask for data with its alpha.
std::optional<HdrPixels> decode_hdr_image(std::span<const char> content, const DecodeOptions& options = {});

void reverse_rows(HdrPixels& pixels);

}  // namespace kiln::offline
