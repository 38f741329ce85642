#include <tiffio.h>

#include <cstdio>
#include <cstring>
#include <memory>
#include <vector>

#include "decoders/decoders.hpp"

// These take the place of four rare codecs, so that a static libtiff does not need their libraries. JBIG's is GPL.
extern "C" {
int TIFFInitJBIG(TIFF* /*tiff*/, int /*scheme*/) {
    return 0;
}
int TIFFInitLERC(TIFF* /*tiff*/, int /*scheme*/) {
    return 0;
}
int TIFFInitLZMA(TIFF* /*tiff*/, int /*scheme*/) {
    return 0;
}
int TIFFInitWebP(TIFF* /*tiff*/, int /*scheme*/) {
    return 0;
}
}

namespace kiln::offline {
namespace {

/// Reads a file's first image.
class TiffReader {
public:
    explicit TiffReader(std::string_view file) : file_(file) {
        const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
        if (!options) throw std::bad_alloc();
        TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
        TIFFOpenOptionsSetWarningHandlerExtR(
            options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
        tiff_.reset(TIFFClientOpenExt(
            "TIFF", "r", this, read, [](thandle_t, void*, tmsize_t) { return tmsize_t{0}; }, seek,
            [](thandle_t) { return 0; }, [](thandle_t handle) -> toff_t { return self(handle).file_.size(); }, map,
            [](thandle_t, void*, toff_t) {}, options.get()));
        check(tiff_ != nullptr);
        size_ = {field<std::uint32_t>(TIFFTAG_IMAGEWIDTH), field<std::uint32_t>(TIFFTAG_IMAGELENGTH),
                 field(TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP};
        bits_ = field(TIFFTAG_BITSPERSAMPLE);
        samples_ = field(TIFFTAG_SAMPLESPERPIXEL);
        colors_ = field(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_RGB ? 3 : 1;
        std::uint16_t count = 0, *extras = nullptr;
        TIFFGetFieldDefaulted(tiff_.get(), TIFFTAG_EXTRASAMPLES, &count, &extras);
        is_premultiplied_ = count > 0 && extras[0] == EXTRASAMPLE_ASSOCALPHA;
        extra_count_ = count;

        // libtiff takes a strip's or a tile's memory before it reads the data.
        constexpr std::uint64_t always_allowed = 64 << 20, max_ratio = 4096;
        const std::uint64_t piece =
            TIFFIsTiled(tiff_.get()) ? TIFFTileSize64(tiff_.get()) : TIFFStripSize64(tiff_.get());
        if (piece > std::max(always_allowed, max_ratio * file.size())) refuse_image(image_cut_short);
    }

    const ImageSize& size() const { return size_; }

    void decode(Pixels& pixels) {
        if (has_plain_rows() && bits_ == 8) {
            read_rows<std::uint8_t>(pixels, [](std::uint8_t sample) { return sample; });
        } else if (has_plain_rows() && bits_ == 16) {
            read_rows<std::uint16_t>(
                pixels, [](std::uint16_t sample) { return static_cast<std::uint8_t>((sample + 128) / 257); });
        } else {
            read_any_layout(pixels);
        }
        if (!is_premultiplied_) return;
        for (Texel& texel : pixels.rgba) {
            for (std::size_t k = 0; k < 3 && texel[3] != 0; ++k)
                texel[k] = static_cast<std::uint8_t>(std::min((255 * texel[k] + texel[3] / 2) / texel[3], 255));
        }
    }

    void decode_hdr(bool is_data, const HdrRowSink& sink) {
        if (!has_plain_rows() || (bits_ != 16 && bits_ != 32))
            refuse_image("a TIFF file of floats must hold RGB or grey, in 16 or 32 bits, in interleaved strips");
        Buffer<HalfRgba> row(size_.width);
        for (std::uint32_t y = 0; y < size_.height; ++y) {
            if (bits_ == 16) read_row<std::uint16_t>(y, row.data(), half_one, [](std::uint16_t half) { return half; });
            if (bits_ == 32) read_row<float>(y, row.data(), half_one, to_half);
            for (std::size_t x = 0; x < row.size() && samples_ > colors_ && !is_premultiplied_ && !is_data; ++x) {
                for (std::size_t k = 0; k < 3; ++k) row[x][k] = to_half(from_half(row[x][k]) * from_half(row[x][3]));
            }
            sink(y, row);
        }
    }

private:
    template <class T = std::uint16_t>
    T field(std::uint32_t tag) const {
        T value = 0;
        TIFFGetFieldDefaulted(tiff_.get(), tag, &value);
        return value;
    }

    void check(bool succeeded) const {
        if (!succeeded)
            refuse_image(message_[0] != 0 ? message_.data()
                                          : "the TIFF file's layout or compression is not one that kiln reads");
    }

    /// Whether rows can be read one at a time, from the top, as grey or RGB samples.
    bool has_plain_rows() const {
        const std::uint16_t photometric = field(TIFFTAG_PHOTOMETRIC);
        return (photometric == PHOTOMETRIC_RGB || photometric == PHOTOMETRIC_MINISBLACK) && samples_ >= colors_ &&
               (samples_ == 1 || field(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG) && !TIFFIsTiled(tiff_.get()) &&
               field(TIFFTAG_ORIENTATION) == ORIENTATION_TOPLEFT && field(TIFFTAG_SAMPLEFORMAT) != SAMPLEFORMAT_INT;
    }

    template <class Sample, class Channel, class Convert>
    void read_row(std::uint32_t y, std::array<Channel, 4>* out, Channel opaque, const Convert& convert) {
        scanline_.resize(static_cast<std::size_t>(TIFFScanlineSize64(tiff_.get())));
        check(scanline_.size() >= size_.width * samples_ * sizeof(Sample) &&
              TIFFReadScanline(tiff_.get(), scanline_.data(), y, 0) == 1);
        for (std::size_t x = 0; x < size_.width; ++x) {
            const auto sample = [&](std::size_t k) {
                Sample value{};
                std::memcpy(&value, &scanline_[(x * samples_ + k) * sizeof value], sizeof value);
                return convert(value);
            };
            out[x] = {sample(0), sample(colors_ / 2), sample(colors_ - 1),
                      samples_ > colors_ ? sample(colors_) : opaque};
        }
    }

    template <class Sample, class Convert>
    void read_rows(Pixels& pixels, const Convert& convert) {
        for (std::uint32_t y = 0; y < size_.height; ++y)
            read_row<Sample>(y, &pixels.rgba[std::size_t{y} * size_.width], std::uint8_t{255}, convert);
    }

    /// Palettes, tiles, planes, CMYK, YCbCr and fewer bits.
    void read_any_layout(Pixels& pixels) {
        // libtiff would multiply colours by straight alpha, unless it is told that they have been.
        std::vector<std::uint16_t> extras(extra_count_, EXTRASAMPLE_ASSOCALPHA);
        if (!extras.empty()) TIFFSetField(tiff_.get(), TIFFTAG_EXTRASAMPLES, extra_count_, extras.data());
        check(TIFFReadRGBAImageOriented(tiff_.get(), size_.width, size_.height,
                                        reinterpret_cast<std::uint32_t*>(pixels.rgba.data()), ORIENTATION_TOPLEFT,
                                        1) == 1);
    }

    static TiffReader& self(thandle_t handle) { return *static_cast<TiffReader*>(handle); }

    static int on_error(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format, va_list arguments) {
        std::vsnprintf(self(handle).message_.data(), self(handle).message_.size(), format, arguments);
        return 1;
    }

    static tmsize_t read(thandle_t handle, void* into, tmsize_t size) {
        TiffReader& reader = self(handle);
        if (reader.position_ >= reader.file_.size()) return 0;
        const std::size_t count = reader.file_.copy(static_cast<char*>(into), static_cast<std::size_t>(size),
                                                    static_cast<std::size_t>(reader.position_));
        reader.position_ += count;
        return static_cast<tmsize_t>(count);
    }

    static toff_t seek(thandle_t handle, toff_t offset, int from) {
        TiffReader& reader = self(handle);
        return reader.position_ = offset + (from == SEEK_CUR   ? reader.position_
                                            : from == SEEK_END ? reader.file_.size()
                                                               : 0);
    }

    static int map(thandle_t handle, void** start, toff_t* size) {
        *start = const_cast<char*>(self(handle).file_.data());
        *size = self(handle).file_.size();
        return 1;
    }

    std::string_view file_;
    toff_t position_ = 0;
    std::array<char, 256> message_ = {};
    std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
    Buffer<char> scanline_;
    ImageSize size_ = {};
    std::size_t bits_ = 0, samples_ = 0, colors_ = 0;
    std::uint16_t extra_count_ = 0;
    bool is_premultiplied_ = false;
};

}  // namespace

const ImageDecoder tiff_decoder{[](std::string_view file) { return TiffReader(file).size(); },
                                [](std::string_view file, Pixels& pixels) { TiffReader(file).decode(pixels); },
                                [](std::string_view file, const ImageSize&, bool is_data, const HdrRowSink& sink) {
                                    TiffReader(file).decode_hdr(is_data, sink);
                                }};

}  // namespace kiln::offline
