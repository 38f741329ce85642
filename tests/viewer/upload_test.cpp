// The driver is an independent decoder for every row of the codec table, and checks the row's OpenGL formats.
#include <gmock/gmock.h>

#include <bit>
#include <random>

#include "draw/gpu_texture.hpp"
#include "system/headless.hpp"

namespace kiln::test {
namespace {

TEST(Upload, TheDriverDecodesEveryCodecAsKilnDoes) {
    const std::shared_ptr<void> context = viewer::make_headless_context();
    std::mt19937 random(4);
    for (const offline::Codec& codec : offline::codecs()) {
        std::string bytes(level_size(codec, 24, 12), '\0');
        for (char& c : bytes) c = static_cast<char>(random());
        if (codec.name.starts_with("astc")) {  // Most random blocks are invalid.
            offline::Pixels pixels{24, 12, {}};
            for (unsigned i = 0; i < 24 * 12; ++i) pixels.rgba.push_back(std::bit_cast<offline::Texel>(i * 0x03050107));
            std::ranges::copy(encode_level(codec, pixels), bytes.begin());
        }
        const offline::EncodedLevel level{24, 12, bytes};
        const viewer::DecodedImage image{decode_level(codec, level), offline::EncodedTexture{&codec, {level}}};
        for (const bool srgb : {false, true}) {
            const viewer::GlTexture texture = viewer::upload_image(image, srgb);
            std::vector<offline::Texel> texels(image.pixels.rgba.size());
            glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
            if (codec.is_hdr()) {
                std::vector<offline::HalfTexel> light(texels.size());
                glGetTexImage(GL_TEXTURE_2D, 0, GL_RGB, GL_HALF_FLOAT, light.data());
                for (std::size_t i = 0; i < light.size(); ++i)
                    std::copy_n(offline::to_srgb8(light[i]).begin(), 3, texels[i].begin());
            }
            ASSERT_EQ(glGetError(), GL_NO_ERROR) << codec.name;
            for (std::size_t i = 0; i < texels.size(); ++i) {
                // Decoders round endpoints and interpolated values in their own ways.
                for (std::size_t k = 0; k < codec.channels; ++k)
                    ASSERT_NEAR(texels[i][k], image.pixels.rgba[i][k], 2) << codec.name << " at " << i;
            }
        }
    }
}

}  // namespace
}  // namespace kiln::test
