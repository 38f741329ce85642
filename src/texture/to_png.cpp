#include "texture/to_png.hpp"

#include <climits>
#include <memory>

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_NO_STDIO
#define STBI_ONLY_HDR
#define STBI_ONLY_PNM
#define STBI_ONLY_PSD
#define STBI_ONLY_TGA
#define STBI_MAX_DIMENSIONS 16384
#include <stb_image.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

namespace kiln::offline {

std::optional<std::string> to_png(std::span<const char> content) {
    if (content.size() > INT_MAX) return std::nullopt;
    const auto* bytes = reinterpret_cast<const stbi_uc*>(content.data());
    const auto size = static_cast<int>(content.size());
    int width = 0, height = 0, channels = 0;
    if (stbi_info_from_memory(bytes, size, &width, &height, &channels) == 0) return std::nullopt;
    // stb takes the missing pixels of a plain TGA that is cut short from uninitialised memory.
    const bool is_plain_tga = size >= 18 && bytes[1] <= 1 && (bytes[2] == 2 || bytes[2] == 3);
    if (is_plain_tga && size < 18 + bytes[0] + width * height * ((bytes[16] + 7) / 8)) return std::nullopt;

    // Direct3D's loaders make a grey PNG a red texture.
    const int wanted = channels % 2 == 0 ? 4 : 3;
    const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
        stbi_load_from_memory(bytes, size, &width, &height, &channels, wanted), stbi_image_free);
    if (!pixels || width == 0 || height == 0) return std::nullopt;

    std::string png;
    const auto append = [](void* into, void* data, int count) {
        static_cast<std::string*>(into)->append(static_cast<const char*>(data), static_cast<std::size_t>(count));
    };
    if (stbi_write_png_to_func(append, &png, width, height, wanted, pixels.get(), 0) == 0) return std::nullopt;
    return png;
}

}  // namespace kiln::offline
