#include <webp/decode.h>

#include "decoders/decoders.hpp"

namespace kiln::offline {
namespace {

void check_webp(VP8StatusCode status) {
    if (status == VP8_STATUS_OUT_OF_MEMORY) throw std::bad_alloc();
    if (status == VP8_STATUS_NOT_ENOUGH_DATA) refuse_image(image_cut_short);
    if (status != VP8_STATUS_OK) refuse_image("the WebP data is damaged");
}

ImageSize webp_size(std::string_view file) {
    WebPBitstreamFeatures features{};
    check_webp(WebPGetFeatures(reinterpret_cast<const std::uint8_t*>(file.data()), file.size(), &features));
    if (features.has_animation != 0) refuse_image("the file is an animation");
    return {static_cast<std::uint32_t>(features.width), static_cast<std::uint32_t>(features.height)};
}

void decode_webp(std::string_view file, Pixels& pixels) {
    WebPDecoderConfig config{};
    WebPInitDecoderConfig(&config);
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = 1;
    config.output.u.RGBA = {pixels.rgba[0].data(), static_cast<int>(pixels.width * sizeof(Texel)),
                            pixels.rgba.size() * sizeof(Texel)};
    check_webp(WebPDecode(reinterpret_cast<const std::uint8_t*>(file.data()), file.size(), &config));
}

}  // namespace

const ImageDecoder webp_decoder{webp_size, decode_webp};

}  // namespace kiln::offline
