#include "pictures.hpp"

#include "texture/pixels.hpp"

namespace kiln::test {

Image Image::part(int x, int y, int part_width, int part_height) const {
    Image result{part_width, part_height, {}};
    for (int row = y; row < y + part_height; ++row) {
        for (int column = x; column < x + part_width; ++column) result.pixels.push_back(at(column, row));
    }
    return result;
}

double Image::share(const std::function<bool(const Rgb&)>& counts) const {
    return static_cast<double>(std::ranges::count_if(pixels, counts)) / static_cast<double>(pixels.size());
}

double difference(const Image& a, const Image& b) {
    if (a.width != b.width || a.height != b.height) return 1;
    auto other = b.pixels.begin();
    return a.share([&other](const Rgb& p) {
        const Rgb& q = *other++;
        return std::abs(p[0] - q[0]) + std::abs(p[1] - q[1]) + std::abs(p[2] - q[2]) > 24;
    });
}

Image render(const TempFolder& folder, const std::string& file, const Words& options) {
    const TempFolder elsewhere;
    const Words command{"render", file, "-o", elsewhere / "picture.png"};
    const Outcome outcome = run_kiln(folder.path(), command + options, "unset DISPLAY WAYLAND_DISPLAY");
    if (outcome.status != 0) throw std::runtime_error(outcome.err);
    const offline::Pixels png = offline::decode_image(read_file(elsewhere / "picture.png")).value_or(offline::Pixels());
    Image image{static_cast<int>(png.width), static_cast<int>(png.height), {}};
    for (const offline::Texel& texel : png.rgba) image.pixels.push_back({texel[0], texel[1], texel[2]});
    return image;
}

std::string tga_of(int width, const std::vector<std::array<unsigned char, 4>>& pixels) {
    std::string bytes(18, '\0');
    bytes[2] = 2;
    bytes[12] = static_cast<char>(width);
    bytes[14] = static_cast<char>(static_cast<int>(pixels.size()) / width);
    bytes[16] = 32;
    bytes[17] = 0x28;  // Eight bits of alpha, and the top row first.
    for (const auto& [red, green, blue, alpha] : pixels) {
        for (const unsigned char value : {blue, green, red, alpha}) bytes += static_cast<char>(value);
    }
    return bytes;
}

}  // namespace kiln::test
