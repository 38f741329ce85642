#include "texture_encoder.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <mutex>

#include "base/parallel.hpp"
#include "base/trace.hpp"
#include "texture/container.hpp"

namespace kiln::offline {
namespace {

/// A strip is encoded and measured while it is in the processor's cache.
constexpr std::size_t strip_texels = std::size_t{1} << 15;

std::span<const Texel> texels_of(const Pixels& pixels) {
    return pixels.rgba;
}

std::span<const HalfTexel> texels_of(const HdrPixels& pixels) {
    return pixels.rgb;
}

/// Returns the error over these channels, as if `texels` had been measured.
Tolerance summed_error(const EncodingError& error, unsigned channels, std::uint64_t texels) {
    std::uint64_t squared = 0;
    std::uint8_t peak = 0;
    for (std::size_t k = 0; k < error.squared.size(); ++k) {
        if ((channels >> k & 1) == 0) continue;
        squared += error.squared[k];
        peak = std::max(peak, error.largest[k]);
    }
    const double samples = static_cast<double>(texels) * std::popcount(channels);
    return {static_cast<float>(std::sqrt(static_cast<double>(squared) / samples)), static_cast<float>(peak)};
}

/// Whether the codec's bytes are the texels as they lie in Pixels.
bool stores_texels(const Codec& codec) {
    return codec.name == "rgba8";
}

std::uint32_t in_whole_blocks(std::uint32_t side, std::uint32_t block, std::uint32_t max_side) {
    const std::uint32_t above = (side + block - 1) / block * block;
    return above > max_side && above > block ? above - block : above;
}

}  // namespace

TextureEncoder::TextureEncoder(const TextureRecipe& recipe, const ImageTraits& traits, const TextureProgress& progress)
    : recipe_(recipe),
      progress_(progress),
      candidates_(codec_candidates(recipe, traits)),
      width_(traits.width),
      height_(traits.height) {
    const Codec& first = *candidates_[0].codec;
    if (recipe.whole_blocks && !recipe.interface_art && fits_dds(first)) {
        width_ = in_whole_blocks(width_, first.block.width, recipe.max_side);
        height_ = in_whole_blocks(height_, first.block.height, recipe.max_side);
    }
    texture_.codec = &first;
    texture_.faces = recipe.cube ? 6 : 1;
    texture_.bottom_up = recipe.bottom_up;
    texture_.premultiplied = recipe.premultiply;
    texture_.srgb = is_srgb();
    texture_.opaque = true;
    options_.effort = recipe.effort;
    options_.srgb = texture_.srgb;
    if (recipe.cutoff != 0) options_.cutoff = recipe.cutoff;
}

bool TextureEncoder::is_srgb() const {
    const Codec& codec = *texture_.codec;
    return recipe_.usage == TextureUsage::color && recipe_.srgb && codec.channels >= 3 && !codec.is_hdr();
}

unsigned TextureEncoder::measured_channels(const Codec& codec) const {
    const unsigned used = recipe_.usage == TextureUsage::scalar ? 0b0001 : texture_.opaque ? 0b0111 : 0b1111;
    return used & ((1U << (codec.is_hdr() ? 3 : codec.channels)) - 1);
}

/// Adds a level, unless its error is beyond the candidate's tolerance. That usually shows in the first strips.
template <class T>
bool TextureEncoder::try_level(std::span<const T> texels, std::uint32_t width, const Candidate& candidate,
                               bool is_top) {
    const Codec& codec = *candidate.codec;
    const auto height = static_cast<std::uint32_t>(texels.size() / width);
    if (is_top && stores_texels(codec)) {
        texture_.codec = &codec;
        texture_.levels.push_back({width, height, {reinterpret_cast<const char*>(texels.data()), texels.size_bytes()}});
        texels_done_ += texels.size();
        return true;
    }
    const std::size_t rows = block_count(block_count(strip_texels, width), codec.block.height) * codec.block.height;
    const std::size_t pitch = level_size(codec, width, 1);
    const double all_texels = (recipe_.mips ? 4.0 / 3 : 1.0) * width_ * height_ * texture_.faces;
    const std::uint64_t done_before = texels_done_;

    const TraceSpan span("encode");
    Buffer<char> bytes(level_size(codec, width, height));
    std::mutex mutex;
    EncodingError error;
    std::atomic<bool> is_rejected = false;
    parallel_blocks(height, rows, [&](std::size_t begin, std::size_t end) {
        if (is_rejected) return;
        const std::span<const T> strip = texels.subspan(begin * width, (end - begin) * width);
        const std::span<char> blocks(&bytes[begin / codec.block.height * pitch],
                                     block_count(end - begin, codec.block.height) * pitch);
        encode_rows(codec, strip, width, options_, blocks);
        const std::uint64_t done = texels_done_ += strip.size();
        if (progress_) progress_(static_cast<float>(std::min(static_cast<double>(done) / all_texels, 1.0)));
        if (!is_top || !codec.is_compressed()) return;
        const TraceSpan measuring("measure");
        const EncodingError own = measure_error(codec, strip, width, blocks);
        const std::lock_guard lock(mutex);
        const Tolerance so_far = summed_error(error += own, measured_channels(codec), texels.size());
        const std::optional<Tolerance>& most = candidate.tolerance;
        if (most && (so_far.rms > most->rms || so_far.peak > most->peak)) is_rejected = true;
    });
    if (is_rejected) {
        texels_done_ = done_before;
        return false;
    }
    error_ += error;
    texture_.codec = &codec;
    texture_.levels.push_back({width, height, texture_.storage.emplace_back(std::move(bytes))});
    return true;
}

MipOptions TextureEncoder::mip_options() const {
    MipOptions mips;
    mips.filter = {is_srgb(), recipe_.alpha_is_opacity, recipe_.wrap_u, recipe_.wrap_v};
    mips.renormalize = recipe_.usage == TextureUsage::normal;
    mips.premultiply = recipe_.premultiply;
    mips.alpha_test_channel = options_.alpha_test_channel;
    mips.cutoff = options_.cutoff;
    if (!recipe_.mips) mips.levels = 1;
    return mips;
}

template <class Image>
void TextureEncoder::add_levels(Image image) {
    texture_.opaque = texture_.opaque && !image.has_alpha;
    const bool is_scalar = recipe_.usage == TextureUsage::scalar;
    options_.alpha_test_channel.reset();
    if (recipe_.cutoff != 0 && (is_scalar || image.has_alpha))
        options_.alpha_test_channel = is_scalar ? red_channel : alpha_channel;

    MipOptions mips = mip_options();
    if (stores_texels(*candidates_.back().codec)) mips.kept_top = &kept_tops_.emplace_back();
    bool is_top = true;
    const TraceSpan span("mips");
    generate_mips(std::move(image), width_, height_, mips, [&](const Image& level) {
        while (!try_level(texels_of(level), level.width, candidates_[0], is_top))
            candidates_.erase(candidates_.begin());
        candidates_ = {{texture_.codec}};
        is_top = false;
    });
}

void TextureEncoder::add_face(Pixels pixels) {
    add_levels(std::move(pixels));
}

/// Fills in the alpha of an rgba16f texture's one face, from an image that has it in red.
void TextureEncoder::add_alpha(HdrPixels alpha) {
    const bool divides = recipe_.usage == TextureUsage::color && !recipe_.premultiply;
    auto stored = texture_.storage.begin();
    generate_mips(std::move(alpha), width_, height_, mip_options(), [&](const HdrPixels& level) {
        Buffer<char>& bytes = *stored++;
        parallel_for(level.rgb.size(), [&](std::size_t i) {
            std::array<std::uint16_t, 4> texel{};
            std::memcpy(texel.data(), &bytes[i * sizeof texel], sizeof texel);
            texel[alpha_channel] = level.rgb[i][red_channel];
            if (const float divisor = from_half(texel[alpha_channel]); divides && divisor > 0) {
                for (std::size_t k = 0; k < alpha_channel; ++k) texel[k] = to_half(from_half(texel[k]) / divisor);
            }
            std::memcpy(&bytes[i * sizeof texel], texel.data(), sizeof texel);
        });
    });
}

void TextureEncoder::add_face(HdrPixels pixels) {
    const Buffer<std::uint16_t> alpha = std::move(pixels.alpha);
    HdrPixels as_image{pixels.width, pixels.height, {}};
    add_levels(std::move(pixels));
    if (alpha.empty()) return;
    as_image.rgb.resize(alpha.size());
    std::ranges::transform(alpha, as_image.rgb.begin(), [](std::uint16_t value) { return HalfTexel{value, 0, 0}; });
    add_alpha(std::move(as_image));
}

EncodedTexture TextureEncoder::finish() {
    const Tolerance error =
        summed_error(error_, measured_channels(*texture_.codec), std::uint64_t{width_} * height_ * texture_.faces);
    texture_.rms_error = error.rms;
    texture_.peak_error = error.peak;
    return std::move(texture_);
}

}  // namespace kiln::offline
