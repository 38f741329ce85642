// Radiance's RGBE pictures, from Ward, "Real Pixels" (1991). stb would hold the whole image as 32-bit floats, which
// is 12 bytes a pixel, and refuses an image of 16,384 a side, as those take over 2 GB.
#include <charconv>
#include <cmath>

#include "base/discard.hpp"
#include "decoders/image_bytes.hpp"

namespace kiln::offline {
namespace {

class RadianceReader {
public:
    explicit RadianceReader(std::string_view file) : bytes_{file} {
        for (std::string_view text = line(); !text.empty(); text = line()) {
            if (text.starts_with("FORMAT=") && text.find("32-bit_rle_rgbe") == std::string_view::npos)
                refuse_image("the Radiance file holds XYZ, and not RGB");
        }
        std::string_view resolution = line();
        is_bottom_up_ = resolution.starts_with('+');
        size_.height = side(resolution, is_bottom_up_ ? "+Y " : "-Y ");
        size_.width = side(resolution, " +X ");
    }

    const ImageSize& size() const { return size_; }

    const char* position() const { return bytes_.rest.data(); }

    void decode(const HdrRowSink& sink) {
        std::array<float, 256> scales{};
        for (std::size_t exponent = 1; exponent < scales.size(); ++exponent)
            scales[exponent] = std::ldexp(1.0F, static_cast<int>(exponent) - 136);
        Buffer<Texel> rgbe(size_.width);
        Buffer<HalfRgba> row(size_.width);
        for (std::uint32_t y = 0; y < size_.height; ++y) {
            read_row(rgbe);
            std::ranges::transform(rgbe, row.begin(), [&](const Texel& texel) {
                const auto half = [&](std::size_t k) {
                    return to_half(static_cast<float>(texel[k]) * scales[texel[3]]);
                };
                return HalfRgba{half(0), half(1), half(2), half_one};
            });
            sink(is_bottom_up_ ? size_.height - 1 - y : y, row);
        }
    }

private:
    std::string_view line() {
        std::string_view text = bytes_.take(bytes_.rest.find('\n'));
        bytes_.take(1);
        if (text.ends_with('\r')) text.remove_suffix(1);
        return text;
    }

    static std::uint32_t side(std::string_view& text, std::string_view axis) {
        if (!text.starts_with(axis)) refuse_image("the Radiance picture is rotated or mirrored, or has no size");
        std::uint32_t value = 0;
        const char* end = std::from_chars(text.data() + axis.size(), text.data() + text.size(), value).ptr;
        text.remove_prefix(static_cast<std::size_t>(end - text.data()));
        return value;
    }

    void read_row(std::span<Texel> row) {
        const std::string start{2, 2, static_cast<char>(row.size() >> 8), static_cast<char>(row.size())};
        if (row.size() < 8 || !bytes_.rest.starts_with(start)) return read_whole_pixels(row);
        bytes_.take(start.size());
        for (std::size_t k = 0; k < 4; ++k) {
            for (std::size_t x = 0; x < row.size();) {
                const std::size_t code = bytes_.byte(), count = code > 128 ? code - 128 : code;
                if (count == 0 || count > row.size() - x) refuse_image(run_too_long);
                const std::string_view values = bytes_.take(code > 128 ? 1 : count);
                for (std::size_t i = 0; i < count; ++i)
                    row[x++][k] = static_cast<std::uint8_t>(values[code > 128 ? 0 : i]);
            }
        }
    }

    /// The older encoding, in which (1, 1, 1, n) repeats a pixel, and each further such pixel gives n's next byte.
    void read_whole_pixels(std::span<Texel> row) {
        for (std::size_t x = 0, shift = 0; x < row.size();) {
            const Texel texel{bytes_.byte(), bytes_.byte(), bytes_.byte(), bytes_.byte()};
            if (texel[0] != 1 || texel[1] != 1 || texel[2] != 1 || x == 0) {
                row[x++] = texel;
                shift = 0;
                continue;
            }
            const std::size_t count = std::size_t{texel[3]} << shift;
            if (shift > 8 || count > row.size() - x) refuse_image(run_too_long);
            std::fill_n(&row[x], count, row[x - 1]);
            x += count;
            shift += 8;
        }
    }

    static constexpr const char* run_too_long = "a run of pixels does not fit its row";

    ImageBytes bytes_;
    ImageSize size_ = {.is_hdr = true};
    bool is_bottom_up_ = false;
};

}  // namespace

void decode_and_discard_radiance(std::string_view file, const HdrRowSink& sink) {
    RadianceReader reader(file);
    reader.decode([&](std::uint32_t y, std::span<const HalfRgba> row) {
        sink(y, row);
        if (y % 64 == 0) discard({file.data(), reader.position()});
    });
}

const ImageDecoder radiance_decoder{
    [](std::string_view file) { return RadianceReader(file).size(); }, nullptr,
    [](std::string_view file, const ImageSize&, bool, const HdrRowSink& sink) { RadianceReader(file).decode(sink); }};

}  // namespace kiln::offline
