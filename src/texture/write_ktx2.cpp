// Follows Khronos's KTX File Format Specification 2.0, revision 4, and Data Format Specification 1.4.
#include <zstd.h>

#include <bit>
#include <cstring>
#include <memory>
#include <numeric>

#include "append_struct.hpp"
#include "base/discard.hpp"
#include "base/parallel.hpp"
#include "format/ktx2.hpp"
#include "texture/container.hpp"

namespace kiln::offline {
namespace {

namespace ktx2 = format::ktx2;

/// How the descriptor divides a block: into one sample of equal size for each channel.
struct SampleLayout {
    std::uint8_t color_model;
    std::vector<std::uint8_t> channels;
};

constexpr std::uint8_t sample_alpha = 15, sample_linear = 0x10, sample_signed = 0x40, sample_float = 0x80;

SampleLayout sample_layout(TextureFormat format) {
    constexpr std::uint8_t rgb_model = 1, astc_model = 162, half = sample_float | sample_signed;
    switch (format) {
        case TextureFormat::r8:
            return {rgb_model, {0}};
        case TextureFormat::rg8:
            return {rgb_model, {0, 1}};
        case TextureFormat::rgba8:
            return {rgb_model, {0, 1, 2, sample_alpha}};
        case TextureFormat::bgra8:
        case TextureFormat::bgrx8:
            return {rgb_model, {2, 1, 0, sample_alpha}};
        case TextureFormat::bgr8:
            return {rgb_model, {2, 1, 0}};
        case TextureFormat::rgba16f:
            return {rgb_model, {half | 0, half | 1, half | 2, half | sample_alpha}};
        case TextureFormat::bc1:
            return {128, {1}};  // This model's channel 1 is colour with 1-bit alpha.
        case TextureFormat::bc2:
            return {129, {sample_alpha, 0}};
        case TextureFormat::bc3:
            return {130, {sample_alpha, 0}};
        case TextureFormat::bc4:
            return {131, {0}};
        case TextureFormat::bc5:
            return {132, {0, 1}};
        case TextureFormat::bc6h:
            return {133, {sample_float}};
        case TextureFormat::bc6h_signed:
            return {133, {half}};
        case TextureFormat::bc7:
            return {134, {0}};
        case TextureFormat::astc4x4:
        case TextureFormat::astc5x5:
        case TextureFormat::astc6x6:
        case TextureFormat::astc8x8:
            break;
    }
    return {astc_model, {0}};
}

Buffer<char> data_format_descriptor(const Codec& codec, bool srgb, bool premultiplied) {
    constexpr std::uint8_t unspecified_primaries = 0, bt709_primaries = 1, linear_transfer = 1, srgb_transfer = 2;
    const auto [color_model, channels] = sample_layout(format_of(codec));
    const std::size_t size = sizeof(ktx2::Descriptor) + channels.size() * sizeof(ktx2::Sample);
    Buffer<char> bytes;
    append_struct(bytes, ktx2::Descriptor{.total_size = static_cast<std::uint32_t>(size),
                                          .block_size = static_cast<std::uint16_t>(size - sizeof(std::uint32_t)),
                                          .color_model = color_model,
                                          .primaries = srgb || codec.is_hdr() ? bt709_primaries : unspecified_primaries,
                                          .transfer = srgb ? srgb_transfer : linear_transfer,
                                          .flags = premultiplied ? ktx2::flag_premultiplied : std::uint8_t{0},
                                          .texel_block_less_one = {static_cast<std::uint8_t>(codec.block.width - 1),
                                                                   static_cast<std::uint8_t>(codec.block.height - 1)},
                                          .plane_bytes = {static_cast<std::uint8_t>(codec.block.bytes)}});
    const std::size_t bits = 8 * std::size_t{codec.block.bytes} / channels.size();
    for (std::size_t i = 0; i < channels.size(); ++i) {
        ktx2::Sample sample{.bit_offset = static_cast<std::uint16_t>(i * bits),
                            .bits_less_one = static_cast<std::uint8_t>(bits - 1),
                            .channel = channels[i],
                            .upper = codec.is_compressed() ? UINT32_MAX : UINT8_MAX};
        if (srgb && sample.channel == sample_alpha) sample.channel |= sample_linear;
        if ((sample.channel & sample_float) != 0) sample.upper = std::bit_cast<std::uint32_t>(1.0F);
        if ((sample.channel & sample_signed) != 0) sample.lower = std::bit_cast<std::uint32_t>(-1.0F);
        append_struct(bytes, sample);
    }
    return bytes;
}

void pad_with_zeros(Buffer<char>& bytes, std::size_t size) {
    while (bytes.size() < size) bytes.push_back(0);
}

void append_key(Buffer<char>& keys, std::string_view key, std::span<const char> value) {
    append_struct(keys, static_cast<std::uint32_t>(key.size() + 1 + value.size()));
    keys.append(key);
    keys.push_back(0);
    keys.append(value);
    pad_with_zeros(keys, 4 * block_count(keys.size(), 4));
}

/// Keys are sorted by their code points, and a value that is text includes its terminator.
Buffer<char> keys_and_values(const EncodedTexture& texture) {
    const ktx2::Notes notes{texture.key, texture.rms_error, texture.peak_error, texture.opaque};
    Buffer<char> keys;
    append_key(keys, ktx2::orientation_key, {texture.bottom_up ? "ru" : "rd", sizeof "rd"});
    append_key(keys, ktx2::writer_key, "meshkiln");
    append_key(keys, ktx2::notes_key, std::bit_cast<std::array<char, sizeof notes>>(notes));
    return keys;
}

/// Returns one frame that holds all the faces of a level.
Buffer<char> zstandard_frame(const EncodedTexture& texture, std::size_t mip) {
    constexpr int effort = 9;
    const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    if (!context) throw std::bad_alloc();
    const std::size_t size = texture.faces * texture.level(0, mip).bytes.size();
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, effort);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setPledgedSrcSize(context.get(), size);
    Buffer<char> frame(ZSTD_compressBound(size));
    ZSTD_outBuffer out{frame.data(), frame.size(), 0};
    for (std::size_t face = 0; face < texture.faces; ++face) {
        const std::span<const char> bytes = texture.level(face, mip).bytes;
        ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
        const ZSTD_EndDirective directive = face + 1 == texture.faces ? ZSTD_e_end : ZSTD_e_continue;
        // The output has room for the worst case, so one call takes all of its input.
        if (ZSTD_isError(ZSTD_compressStream2(context.get(), &out, &in, directive))) throw std::bad_alloc();
    }
    frame.resize(out.pos);
    return frame;
}

}  // namespace

bool fits_ktx2(const Codec& codec) {
    return gpu_format(format_of(codec), ColorSpace::linear).vulkan != 0;
}

Buffer<char> write_ktx2(const EncodedTexture& texture, bool zstandard, LevelBytes bytes) {
    const Codec& codec = *texture.codec;
    assert(fits_ktx2(codec));
    const TextureFormat format = format_of(codec);
    const std::uint32_t vk_format = gpu_format(format, texture.srgb ? ColorSpace::srgb : ColorSpace::linear).vulkan;
    const bool srgb = vk_format != gpu_format(format, ColorSpace::linear).vulkan;
    const Buffer<char> descriptor = data_format_descriptor(codec, srgb, texture.premultiplied);
    const Buffer<char> keys = keys_and_values(texture);
    const std::size_t count = texture.level_count();
    const std::size_t descriptor_offset = sizeof(ktx2::Header) + count * sizeof(ktx2::LevelEntry);
    const ktx2::Header header{.vk_format = vk_format,
                              .type_size = format == TextureFormat::rgba16f ? 2U : 1U,
                              .width = texture.levels[0].width,
                              .height = texture.levels[0].height,
                              .face_count = texture.faces,
                              .level_count = static_cast<std::uint32_t>(count),
                              .scheme = zstandard ? ktx2::scheme_zstandard : ktx2::scheme_none,
                              .descriptor_offset = static_cast<std::uint32_t>(descriptor_offset),
                              .descriptor_size = static_cast<std::uint32_t>(descriptor.size()),
                              .keys_offset = static_cast<std::uint32_t>(descriptor_offset + descriptor.size()),
                              .keys_size = static_cast<std::uint32_t>(keys.size())};

    std::vector<Buffer<char>> frames(zstandard ? count : 0);
    parallel_tasks(frames.size(), [&](std::size_t mip) { frames[mip] = zstandard_frame(texture, mip); });
    if (zstandard && bytes == LevelBytes::discard) {
        for (const EncodedLevel& level : texture.levels) discard(level.bytes);
    }
    const std::size_t alignment = zstandard ? 1 : std::lcm(codec.block.bytes, 4U);
    std::vector<ktx2::LevelEntry> entries(count);
    std::size_t size = header.keys_offset + keys.size();
    for (std::size_t mip = count; mip-- > 0;) {
        const std::size_t plain_size = texture.faces * texture.level(0, mip).bytes.size();
        entries[mip] = {alignment * block_count(size, alignment), zstandard ? frames[mip].size() : plain_size,
                        plain_size};
        size = entries[mip].offset + entries[mip].size;
    }

    Buffer<char> file;
    file.reserve(size);
    append_struct(file, header);
    for (const ktx2::LevelEntry& entry : entries) append_struct(file, entry);
    file.append(descriptor);
    file.append(keys);
    for (std::size_t mip = count; mip-- > 0;) {
        pad_with_zeros(file, entries[mip].offset);
        if (zstandard) {
            append_and_discard(file, frames[mip]);
        } else {
            for (std::size_t face = 0; face < texture.faces; ++face) {
                const std::span<const char> level = texture.level(face, mip).bytes;
                bytes == LevelBytes::discard ? append_and_discard(file, level) : file.append(level);
            }
        }
    }
    return file;
}

}  // namespace kiln::offline
