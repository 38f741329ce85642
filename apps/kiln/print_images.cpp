#include "print_images.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"
#include "texture/codec.hpp"

namespace kiln::cli {
namespace {

using offline::ImageInfo;

std::string_view codec_name(const ImageInfo& info) {
    return info.codec ? info.codec->name : info.format;
}

std::string codec_text(const ImageInfo& info) {
    return fmt::format("{}{}{}", codec_name(info), info.srgb ? ", sRGB" : "",
                       info.premultiplied ? ", premultiplied" : "");
}

std::string texels_text(const ImageInfo& info) {
    if (info.width == 0) return "unknown size";
    return fmt::format("{} x {}{}{}", info.width, info.height, info.faces == 6 ? ", cube map" : "",
                       info.codec ? fmt::format(", {} level{}", info.levels, info.levels == 1 ? "" : "s") : "");
}

std::string error_text(const ImageInfo& info) {
    if (!info.error) return info.codec ? "error unknown" : "not encoded";
    if (info.error->peak == 0) return "exact";
    return fmt::format("{:.1f} dB, within {:.0f} of 255", info.error->psnr(), info.error->peak);
}

}  // namespace

void print_image(const offline::DescribedImage& image) {
    const ImageInfo& info = image.info.value();
    fmt::print("container  {}\ncodec      {}\ntexels     {}\nsize       {} bytes\nerror      {}\n", info.format,
               codec_text(info), texels_text(info), info.bytes, error_text(info));
}

void print_images(std::span<const offline::DescribedImage> images) {
    if (!images.empty()) fmt::print("\nimages\n");
    for (const auto& [path, info] : images) {
        fmt::print("  {}: {}\n", offline::printable(path),
                   info ? fmt::format("{}, {}, {} bytes, {}", codec_text(*info), texels_text(*info), info->bytes,
                                      error_text(*info))
                        : "missing");
    }
}

Json image_json(const offline::DescribedImage& image) {
    Json json{{"path", offline::printable(image.path)}, {"missing", !image.info}};
    if (!image.info) return json;
    const ImageInfo& info = *image.info;
    json.update({{"container", info.format},
                 {"codec", codec_name(info)},
                 {"width", info.width},
                 {"height", info.height},
                 {"levels", info.levels},
                 {"faces", info.faces},
                 {"srgb", info.srgb},
                 {"premultiplied", info.premultiplied},
                 {"file_size", info.bytes},
                 {"error", nullptr}});
    if (const auto& error = info.error) {
        json["error"] = {{"rms", number(error->rms)}, {"max", number(error->peak)}, {"psnr", nullptr}};
        if (error->rms != 0) json["error"]["psnr"] = std::round(100 * error->psnr()) / 100;
    }
    return json;
}

}  // namespace kiln::cli
