#include "texture/coverage.hpp"

#include <algorithm>
#include <string_view>

#include "decoders/plain_png.hpp"
#include "texture/image_file.hpp"
#include "texture/pixels.hpp"

namespace kiln::offline {
namespace {

bool is_png(std::string_view file) {
    return file.starts_with("\x89PNG");
}

std::optional<Plane> decode_plane(std::string_view file, std::size_t channel) {
    if (channel == alpha_channel && is_png(file)) {
        if (std::optional<Plane> plane = decode_alpha_of_plain_png(file)) return plane;
    }
    const std::optional<Pixels> pixels = decode_image(file);
    if (!pixels) return std::nullopt;
    Plane plane{pixels->width, pixels->height, Buffer<std::uint8_t>(pixels->rgba.size())};
    std::ranges::transform(pixels->rgba, plane.values.begin(), [&](const Texel& texel) { return texel[channel]; });
    return plane;
}

/// The margins allow for lossy compression.
bool is_clear(std::uint8_t value) {
    return value < 16;
}

bool is_partial(std::uint8_t value) {
    return value >= 16 && value < 240;
}

/// Counts the partial texels that lie in an area of such texels, as opposed to along an antialiased edge.
std::size_t count_translucent(const Plane& plane) {
    constexpr std::size_t reach = 2;
    const auto at = [&](std::size_t x, std::size_t y) {
        return is_partial(plane.values[std::min(y, plane.height - 1) * plane.width + std::min(x, plane.width - 1)]);
    };
    std::size_t count = 0;
    for (std::size_t y = 0; y < plane.height; ++y) {
        for (std::size_t x = 0; x < plane.width; ++x) {
            count += at(x, y) && at(x + reach, y) && at(x, y + reach) && at(x - std::min(x, reach), y) &&
                             at(x, y - std::min(y, reach))
                         ? 1U
                         : 0U;
        }
    }
    return count;
}

Coverage classify(const Plane& plane) {
    std::size_t clear = 0, partial = 0;
    for (const std::uint8_t value : plane.values) {
        clear += is_clear(value) ? 1U : 0U;
        partial += is_partial(value) ? 1U : 0U;
    }
    const std::size_t visible = plane.values.size() - clear;
    if (visible == 0) return Coverage::empty;
    if (clear == 0) return 1000 * partial > visible ? Coverage::partial : Coverage::full;
    const bool is_soft = 2 * partial > visible || (50 * partial > visible && 50 * count_translucent(plane) > visible);
    return is_soft ? Coverage::partial : Coverage::cut_out;
}

}  // namespace

bool may_have_alpha(std::span<const char> content) {
    const std::string_view file(content.data(), content.size());
    if (is_png(file)) return png_may_have_alpha(file);
    constexpr std::size_t tga_type_at = 2, tga_bits_at = 16, bmp_bits_at = 28;
    const std::string kind = image_extension(file, "").value_or("");
    if (kind == ".tga" && file.size() > tga_bits_at) {
        const bool has_palette = (file[tga_type_at] & 7) == 1;
        return has_palette || (file[tga_bits_at] != 8 && file[tga_bits_at] != 24);
    }
    if (kind == ".bmp" && file.size() > bmp_bits_at) return file[bmp_bits_at] == 16 || file[bmp_bits_at] == 32;
    return kind != ".jpg" && kind != ".hdr" && kind != ".ppm" && kind != ".pgm";
}

std::optional<Coverage> coverage_of(std::span<const char> content, std::size_t channel, bool inverted) {
    const std::string_view file(content.data(), content.size());
    if (channel == alpha_channel && !may_have_alpha(file)) return inverted ? Coverage::empty : Coverage::full;
    std::optional<Plane> plane = decode_plane(file, channel);
    if (!plane) return std::nullopt;
    if (inverted) {
        for (std::uint8_t& value : plane->values) value = static_cast<std::uint8_t>(255 - value);
    }
    return classify(*plane);
}

}  // namespace kiln::offline
