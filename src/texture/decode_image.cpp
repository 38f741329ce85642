#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/diagnostics.hpp"
#include "decoders/decoders.hpp"
#include "light.hpp"
#include "texture/container.hpp"
#include "texture/decode_hdr.hpp"
#include "texture/image_file.hpp"

namespace kiln::offline {
namespace {

/// Returns null for a DDS or KTX2 file.
const ImageDecoder* decoder_for(std::string_view file) {
    const std::string kind = image_extension(file, ".pnm").value_or("");
    if (kind.empty()) refuse_image("the file is not an image");
    if (kind == ".ktx") refuse_image("kiln reads KTX2, but not version 1 of KTX");
    if (kind == ".dds" || kind == ".ktx2") return nullptr;
    if (kind == ".png") return &png_decoder;
    if (kind == ".jpg") return &jpeg_decoder;
    if (kind == ".webp") return &webp_decoder;
    if (kind == ".tif") return &tiff_decoder;
    if (kind == ".hdr") return &radiance_decoder;
    if (kind == ".exr") return &exr_decoder;
    return kind == ".bmp" && is_run_length_bmp(file) ? &run_length_bmp_decoder : &stb_decoder;
}

/// Refuses an image before any memory is taken for it. Even a PNG file of one colour has a byte for every 8,256 pixels.
ImageSize checked_size(const ImageSize& size, std::size_t file_size) {
    constexpr std::size_t always_allowed = std::size_t{4096} * 4096, max_pixels_per_byte = 16384;
    if (size.width == 0 || size.height == 0) refuse_image("the image has no pixels");
    if (std::max(size.width, size.height) > max_image_side)
        refuse_image(fmt::format("the image is {} by {} pixels, and the limit is {} a side", size.width, size.height,
                                 max_image_side));
    if (std::size_t{size.width} * size.height > std::max(always_allowed, max_pixels_per_byte * file_size))
        refuse_image(fmt::format("{} bytes are too few for {} by {} pixels", file_size, size.width, size.height));
    return size;
}

void divide_by_alpha(Pixels& pixels, bool srgb) {
    const TransferCurve& curve = TransferCurve::of(srgb);
    for (Texel& texel : pixels.rgba) {
        if (texel[alpha_channel] == 0) continue;
        Light light = curve.decode(texel);
        for (std::size_t k = 0; k < alpha_channel; ++k) light.v[k] /= light.v[alpha_channel];
        texel = curve.encode(light);
    }
}

/// Gives the top level's rows as a decoder would. Of the HDR codecs, only rgba16f has alpha.
void read_hdr_texture(const EncodedTexture& texture, bool is_data, const HdrRowSink& sink) {
    const EncodedLevel& top = texture.levels[0];
    const HdrPixels colors = decode_hdr_level(*texture.codec, top);
    Buffer<HalfRgba> row(top.width);
    for (std::uint32_t y = 0; y < top.height; ++y) {
        for (std::size_t x = 0, i = y * row.size(); x < row.size(); ++x, ++i) {
            HalfRgba& texel = row[x] = {colors.rgb[i][0], colors.rgb[i][1], colors.rgb[i][2], half_one};
            if (texture.codec->is_compressed()) continue;
            std::memcpy(texel.data(), &top.bytes[i * sizeof texel], sizeof texel);
            if (is_data || texture.premultiplied || texel[alpha_channel] >= half_one) continue;
            for (std::size_t k = 0; k < alpha_channel; ++k)
                texel[k] = to_half(from_half(texel[k]) * from_half(texel[alpha_channel]));
        }
        sink(texture.bottom_up ? top.height - 1 - y : y, row);
    }
}

/// An image file whose header has been read.
class OpenImage {
public:
    explicit OpenImage(std::span<const char> content)
        : file_(content.data(), content.size()), decoder_(decoder_for(file_)) {
        if (!decoder_) open_texture();
        size_ = checked_size(decoder_ ? decoder_->size(file_) : size_, file_.size());
    }

    const ImageSize& size() const { return size_; }

    Pixels pixels(bool is_data) const {
        if (texture_) {
            Pixels pixels = upright(decode_level(*texture_->codec, texture_->levels[0]));
            if (texture_->premultiplied) divide_by_alpha(pixels, texture_->srgb);
            return pixels;
        }
        Pixels pixels{size_.width, size_.height, room_for<Texel>()};
        if (size_.is_hdr) {
            const TransferCurve& curve = TransferCurve::of(!is_data);
            decoder_->decode_hdr(file_, size_, is_data, [&](std::uint32_t y, std::span<const HalfRgba> row) {
                Texel* out = &pixels.rgba[y * row.size()];
                for (const HalfRgba& texel : row) *out++ = curve.encode(with_straight_alpha(texel, is_data));
            });
        } else {
            decoder_->decode(file_, pixels);
        }
        pixels.has_alpha = std::ranges::any_of(pixels.rgba, [](const Texel& texel) { return texel[3] != 255; });
        return pixels;
    }

    HdrPixels hdr_pixels(const DecodeOptions& options) const {
        if (!size_.is_hdr) refuse_image("the image is not HDR");
        HdrPixels pixels{size_.width, size_.height, room_for<HalfTexel>()};
        // Only rows with alpha are written at first, so an opaque image never touches this memory.
        Buffer<std::uint16_t> alpha(options.keeps_alpha ? pixels.rgb.size() : 0);
        std::vector<std::uint8_t> row_has_alpha(size_.height);
        const std::uint16_t sign = options.is_data && options.keeps_alpha ? 0x8000 : 0;
        read_hdr_rows(options, [&](std::uint32_t y, std::span<const HalfRgba> row) {
            const auto kept = [sign](std::uint16_t half) {
                return static_cast<std::uint16_t>((half & sign) | finite(static_cast<std::uint16_t>(half & ~sign)));
            };
            const auto alpha_in = [&](const HalfRgba& t) {
                return options.is_data ? kept(t[3]) : std::min(finite(t[3]), half_one);
            };
            HalfTexel* out = &pixels.rgb[y * row.size()];
            for (const HalfRgba& texel : row) *out++ = {kept(texel[0]), kept(texel[1]), kept(texel[2])};
            if (std::ranges::all_of(row, [&](const HalfRgba& texel) { return alpha_in(texel) == half_one; })) return;
            row_has_alpha[y] = 1;
            if (options.keeps_alpha) std::ranges::transform(row, &alpha[y * row.size()], alpha_in);
        });
        pixels.has_alpha = std::ranges::count(row_has_alpha, 1) != 0;
        if (!pixels.has_alpha || !options.keeps_alpha) return pixels;
        for (std::size_t y = 0; y < size_.height; ++y) {
            if (row_has_alpha[y] == 0) std::fill_n(&alpha[y * size_.width], size_.width, half_one);
        }
        pixels.alpha = std::move(alpha);
        return pixels;
    }

private:
    void read_hdr_rows(const DecodeOptions& options, const HdrRowSink& sink) const {
        if (texture_) return read_hdr_texture(*texture_, options.is_data, sink);
        if (decoder_ == &radiance_decoder && options.discards_file) return decode_and_discard_radiance(file_, sink);
        decoder_->decode_hdr(file_, size_, options.is_data, sink);
    }

    void open_texture() {
        texture_ = parse_texture(file_);
        if (!texture_) {
            const Result<TextureFile> view = TextureFile::open(std::as_bytes(std::span(file_)));
            if (view) refuse_image(fmt::format("kiln has no decoder for {}", view->gpu_format().name));
            refuse_image(view.error().code == ErrorCode::compressed ? "a compressed level is damaged"
                                                                    : view.error().message);
        }
        if (texture_->faces != 1) refuse_image("the file is a cube map");
        size_ = {texture_->levels[0].width, texture_->levels[0].height, texture_->codec->is_hdr()};
    }

    Pixels upright(Pixels image) const {
        if (texture_ && texture_->bottom_up) reverse_rows(image);
        return image;
    }

    template <class T>
    Buffer<T> room_for() const {
        Buffer<T> texels;
        texels.reserve(texel_capacity(size_.width, size_.height));
        texels.resize(std::size_t{size_.width} * size_.height);
        return texels;
    }

    /// The halves above infinity are NaNs and negative numbers.
    static std::uint16_t finite(std::uint16_t half) {
        constexpr std::uint16_t infinity = 0x7C00;
        return half > infinity ? std::uint16_t{0} : std::min(half, largest_half);
    }

    static Light with_straight_alpha(const HalfRgba& texel, bool is_data) {
        const float alpha = from_half(std::min(finite(texel[3]), half_one)),
                    divisor = alpha > 0 && !is_data ? alpha : 1;
        const auto color = [&](std::size_t k) { return from_half(finite(texel[k])) / divisor; };
        return Light::of(color(0), color(1), color(2), alpha);
    }

    std::string_view file_;
    const ImageDecoder* decoder_;
    std::optional<EncodedTexture> texture_;
    ImageSize size_ = {};
};

template <class Decode>
auto unless_refused(std::string* cause, const Decode& decode) -> std::optional<decltype(decode())> {
    try {
        return decode();
    } catch (const Failure& failure) {
        if (cause) *cause = failure.diagnostic().message;
        return std::nullopt;
    }
}

template <class T>
void swap_rows(Buffer<T>& texels, std::size_t width, std::size_t height) {
    for (std::size_t y = 0; y < height / 2; ++y) {
        T* row = &texels[y * width];
        std::swap_ranges(row, row + width, &texels[(height - 1 - y) * width]);
    }
}

}  // namespace

void refuse_image(std::string cause) {
    throw Failure({Code::texture_invalid, std::move(cause), ""});
}

std::optional<ImageSize> image_size(std::span<const char> content, std::string* cause) {
    return unless_refused(cause, [&] { return OpenImage(content).size(); });
}

std::optional<Pixels> decode_image(std::span<const char> content, const DecodeOptions& options) {
    return unless_refused(options.cause, [&] { return OpenImage(content).pixels(options.is_data); });
}

std::optional<HdrPixels> decode_hdr_image(std::span<const char> content, const DecodeOptions& options) {
    return unless_refused(options.cause, [&] { return OpenImage(content).hdr_pixels(options); });
}

std::optional<Pixels> decode_top_rows(std::span<const char> content, std::size_t texels) {
    const std::optional<ImageSize> size = image_extension(content, "") == ".png" ? image_size(content) : std::nullopt;
    if (!size) return std::nullopt;
    const std::size_t rows = texels / size->width + 1;
    if (2 * rows > size->height) return std::nullopt;
    Pixels pixels{size->width, static_cast<std::uint32_t>(rows), Buffer<Texel>(rows * size->width)};
    const auto decode = [&] { return decode_top_of_png({content.data(), content.size()}, pixels); };
    if (!unless_refused(nullptr, decode).value_or(false)) return std::nullopt;
    return pixels;
}

void reverse_rows(Pixels& pixels) {
    swap_rows(pixels.rgba, pixels.width, pixels.height);
}

void reverse_rows(HdrPixels& pixels) {
    swap_rows(pixels.rgb, pixels.width, pixels.height);
    if (!pixels.alpha.empty()) swap_rows(pixels.alpha, pixels.width, pixels.height);
}

}  // namespace kiln::offline
