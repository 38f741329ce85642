#include <algorithm>
#include <climits>
#include <memory>

#include "texture/image_file.hpp"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_ONLY_BMP
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_ONLY_TGA
#define STBI_MAX_DIMENSIONS 16384
#include <stb_image.h>

namespace kiln::offline {
namespace {

/// Of about unit length, and out of the surface. A pale grey is such a vector too, so blue must stand out.
bool is_normal(const stbi_uc* pixel) {
    const int x = 2 * pixel[0] - 255, y = 2 * pixel[1] - 255, z = 2 * pixel[2] - 255;
    const int square = x * x + y * y + z * z;
    return square > 200 * 200 && square < 310 * 310 && z > 0 && z > std::min(x, y) + 48;
}

}  // namespace

bool holds_normals(std::span<const char> content) {
    if (content.size() > INT_MAX) return false;
    const auto* bytes = reinterpret_cast<const stbi_uc*>(content.data());
    const auto size = static_cast<int>(content.size());
    int width = 0, height = 0, channels = 0;
    if (stbi_info_from_memory(bytes, size, &width, &height, &channels) == 0 || channels < 3) return false;
    const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
        stbi_load_from_memory(bytes, size, &width, &height, &channels, 3), stbi_image_free);
    if (!pixels) return false;

    std::size_t painted = 0;
    std::size_t normals = 0;
    const stbi_uc* end = pixels.get() + 3 * static_cast<std::size_t>(width) * static_cast<std::size_t>(height);
    for (const stbi_uc* pixel = pixels.get(); pixel != end; pixel += 3) {
        painted += (pixel[0] | pixel[1] | pixel[2]) != 0;  // Bakers leave black between UV islands.
        normals += is_normal(pixel);
    }
    return 4 * normals > 3 * painted;
}

}  // namespace kiln::offline
