// The writers, and the runtime's view of what they write. Numbers and offsets come from the specifications.
#include "texture/container.hpp"

#include <gmock/gmock.h>

#include <cstring>
#include <kiln/decompress.hpp>
#include <numeric>

#include "support/files.hpp"

namespace kiln::offline {
namespace {

using testing::ElementsAre;

/// A whole chain, in which each level of each face has bytes of its own.
EncodedTexture chain(const Codec& codec, std::uint32_t width, std::uint32_t height, std::uint32_t faces = 1) {
    EncodedTexture texture{&codec, {}};
    texture.faces = faces;
    for (std::uint32_t face = 0; face < faces; ++face) {
        for (std::uint32_t w = width, h = height; w + h != 0; w /= 2, h /= 2) {
            EncodedLevel level{std::max(w, 1U), std::max(h, 1U), {}};
            const auto filler = static_cast<char>(texture.levels.size() + 1);
            level.bytes = texture.storage.emplace_back(level_size(codec, level.width, level.height), filler);
            texture.levels.push_back(level);
        }
    }
    return texture;
}

std::vector<std::uint32_t> words(std::span<const char> file, std::size_t offset, std::size_t count) {
    std::vector<std::uint32_t> result(count);
    std::memcpy(result.data(), &file[offset], 4 * count);
    return result;
}

Result<TextureFile> view_of(std::span<const char> file) {
    return TextureFile::open(std::as_bytes(file));
}

std::vector<Buffer<char>> in_each_container(const EncodedTexture& texture) {
    std::vector<Buffer<char>> files;
    if (fits_dds(*texture.codec)) files.push_back(write_dds(texture));
    for (const bool zstandard : {false, true}) {
        if (fits_ktx2(*texture.codec)) files.push_back(write_ktx2(texture, zstandard));
    }
    for (const Buffer<char>& file : files)
        test::keep_as_seed(file[0] == 'D' ? "dds" : "ktx2", {file.begin(), file.end()});
    return files;
}

TEST(Containers, KeepEveryCodecsLevelsFacesAndNotes) {
    for (const Codec& codec : codecs()) {
        const GpuFormat gpu = gpu_format(format_of(codec), ColorSpace::srgb);
        EXPECT_THAT((std::array{gpu.block_width, gpu.block_height, gpu.block_bytes}),
                    ElementsAre(codec.block.width, codec.block.height, codec.block.bytes));
        for (const bool is_cube : {false, true}) {
            EncodedTexture texture = is_cube ? chain(codec, 12, 12, 6) : chain(codec, 13, 7);
            texture.key = 0x0123456789ABCDEF;
            texture.srgb = texture.opaque = is_cube;
            texture.bottom_up = texture.premultiplied = !is_cube;
            texture.rms_error = 1.5;
            texture.peak_error = 9;
            const std::vector<Buffer<char>> files = in_each_container(texture);
            EXPECT_FALSE(files.empty());
            for (const Buffer<char>& file : files) {
                SCOPED_TRACE(std::string(codec.name) + " in " + std::string(&file[1], 2));
                const EncodedTexture back = parse_texture(file).value();
                EXPECT_EQ(back.codec, &codec);
                EXPECT_EQ(
                    std::tie(back.key, back.bottom_up, back.faces, back.rms_error, back.peak_error),
                    std::tie(texture.key, texture.bottom_up, texture.faces, texture.rms_error, texture.peak_error));
                if (codec.name != "bgr8") {
                    EXPECT_EQ(std::tie(back.opaque, back.premultiplied),
                              std::tie(texture.opaque, texture.premultiplied));
                    EXPECT_EQ(back.srgb, is_cube && codec.channels > 2 && !codec.is_hdr());
                }
                ASSERT_EQ(back.levels.size(), texture.levels.size());
                for (std::size_t i = 0; i < back.levels.size(); ++i) {
                    ASSERT_EQ(back.levels[i].height, texture.levels[i].height);
                    ASSERT_TRUE(std::ranges::equal(back.levels[i].bytes, texture.levels[i].bytes));
                }
            }
        }
    }
}

TEST(Containers, DdsHasTheHeadersThatDirectXTkExpects) {
    EncodedTexture cube = chain(*find_codec("bc3"), 8, 8, 6);
    cube.srgb = cube.premultiplied = true;
    const Buffer<char> file = write_dds(cube);
    EXPECT_THAT(words(file, 0, 8), ElementsAre(0x20534444, 124, 0xA1007, 8, 8, 64, 0, 4));
    EXPECT_THAT(words(file, 76, 3), ElementsAre(32, 4, 0x30315844));
    EXPECT_THAT(words(file, 108, 2), ElementsAre(0x401008, 0xFE00));
    EXPECT_THAT(words(file, 128, 5), ElementsAre(78, 3, 4, 1, 2));
    ASSERT_EQ(file.size(), 148 + 6 * (64 + 3 * 16));
    EXPECT_EQ(file[148 + 64], 2);  // A face's levels come before the next face.
}

TEST(Containers, DdsFilesWithLegacyHeadersOpen) {
    for (const auto& [four_cc, name] : {std::pair("DXT1", "bc1"),
                                        {"DXT3", "bc2"},
                                        {"DXT5", "bc3"},
                                        {"ATI1", "bc4"},
                                        {"BC4U", "bc4"},
                                        {"ATI2", "bc5"},
                                        {"BC5U", "bc5"}}) {
        // As the first release wrote them, with a key in the reserved words.
        std::array<std::uint32_t, 32 + 12> file{0x20534444, 124, 0xA1007, 4, 4, 16, 0, 3, 77};
        file[19] = 32;
        file[20] = 4;
        std::memcpy(&file[21], four_cc, 4);
        const Result<TextureFile> view = TextureFile::open(std::as_bytes(std::span(file)));
        EXPECT_EQ(view->gpu_format().name, name);
        EXPECT_EQ(view->color_space(), ColorSpace::linear);
        EXPECT_EQ(view->level_count(), 3);
        EXPECT_EQ(view->level(0).bytes.data(), static_cast<void*>(&file[32]));
        EXPECT_EQ(view->notes().key, 77);
        EXPECT_LT(view->notes().rms_error, 0);
    }
}

TEST(Containers, Ktx2FollowsItsSpecification) {
    EncodedTexture texture = chain(*find_codec("bc3"), 8, 4);
    texture.srgb = true;
    const Buffer<char> file = write_ktx2(texture);
    EXPECT_EQ(std::string(file.data(), 12), "\xABKTX 20\xBB\r\n\x1A\n");
    EXPECT_THAT(words(file, 12, 17), ElementsAre(138, 1, 8, 4, 0, 0, 1, 4, 0, 176, 60, 236, 88, 0, 0, 0, 0));
    EXPECT_THAT(words(file, 176, 15), ElementsAre(60, 0, 0x00380002, 0x00020182, 0x0303, 16, 0, 0x1F3F0000, 0, 0,
                                                  0xFFFFFFFF, 0x003F0040, 0, 0, 0xFFFFFFFF));
    EXPECT_EQ(std::string(&file[236], 38), std::string("\x12\0\0\0KTXorientation\0rd\0\0\0\x13\0\0\0KTXwriter\0", 38));
    // The smallest level is first.
    EXPECT_THAT(words(file, 80, 6), ElementsAre(384, 0, 32, 0, 32, 0));
    EXPECT_THAT(words(file, 80 + 3 * 24, 6), ElementsAre(336, 0, 16, 0, 16, 0));
    EXPECT_EQ(file.size(), 416);

    for (const Codec& codec : codecs()) {
        if (!fits_ktx2(codec)) continue;
        const Buffer<char> odd = write_ktx2(chain(codec, 7, 5));
        for (std::size_t level = 0; level < 3; ++level)
            EXPECT_EQ(words(odd, 80 + 24 * level, 1)[0] % std::lcm(codec.block.bytes, 4U), 0) << codec.name;
    }
}

TEST(TextureFile, GivesEachApisFormatAndALevelsPitch) {
    const GpuFormat bc7 = gpu_format(TextureFormat::bc7, ColorSpace::srgb);
    EXPECT_THAT((std::array{bc7.dxgi, bc7.vulkan, bc7.gl_internal_format}), ElementsAre(99, 146, 0x8E8D));
    EXPECT_EQ(gpu_format(TextureFormat::bc5, ColorSpace::srgb).dxgi, 83);

    const Buffer<char> file = write_ktx2(chain(*find_codec("bc1"), 20, 12));
    const Result<TextureFile> view = view_of(file);
    const TextureLevel level = view->level(1);
    EXPECT_THAT((std::array{level.width, level.height, level.row_pitch, level.row_count}), ElementsAre(10, 6, 24, 2));
    EXPECT_EQ(view->level(0).bytes.data() + 120, static_cast<const void*>(file.end()));
    EXPECT_EQ(view->level(99, 99).bytes.data(), view->level(4).bytes.data());
}

TEST(TextureFile, RefusesEveryPrefixAndSurvivesEveryChangedByte) {
    for (Buffer<char>& file : in_each_container(chain(*find_codec("bc1"), 8, 8, 6))) {
        for (std::size_t at = 0; at < file.size(); ++at) {
            ASSERT_FALSE(parse_texture({file.data(), at})) << at;
            for (const char flipped : {'\1', '\xFF'}) {
                file[at] = static_cast<char>(file[at] ^ flipped);
                if (const Result<TextureFile> view = view_of(file)) {
                    for (std::uint32_t index = 0; index < view->level_count(); ++index) {
                        const std::span<const std::byte> last = view->level(index, 5).bytes;
                        ASSERT_LE(last.data() + last.size(), static_cast<const void*>(file.end()));
                    }
                }
                file[at] = static_cast<char>(file[at] ^ flipped);
            }
        }
    }
    EXPECT_EQ(view_of("not a texture at all").error().code, ErrorCode::not_cooked);
}

TEST(TextureFile, ZstandardLevelsGoThroughDecompress) {
    const EncodedTexture texture = chain(*find_codec("rgba8"), 256, 256, 6);
    Buffer<char> file = write_ktx2(texture, true);
    EXPECT_LT(file.size(), 4096);
    EXPECT_EQ(view_of(file).error().code, ErrorCode::compressed);
    const std::span<const std::byte> bytes = std::as_bytes(std::span(file));
    Buffer<std::byte> memory(*decompressed_texture_size(bytes));
    EXPECT_EQ(decompress_texture(bytes, memory)->level(1, 5).bytes.back(), std::byte{47});
    EXPECT_EQ(decompress_texture(bytes, std::span(memory).subspan(1)).error().code, ErrorCode::no_room);
    file.back() ^= 1;
    EXPECT_EQ(decompress_texture(bytes, memory).error().code, ErrorCode::corrupt);

    const Buffer<char> plain = write_dds(chain(*find_codec("bc1"), 4, 4));
    EXPECT_EQ(*decompressed_texture_size(std::as_bytes(std::span(plain))), 0);
    EXPECT_EQ(decompress_texture(std::as_bytes(std::span(plain)), {})->width(), 4);
}

}  // namespace
}  // namespace kiln::offline
