// BC6H and BC7 must decode to the bit, and the driver is an independent decoder.
#include <gmock/gmock.h>

#include <random>

#include "draw/gpu_texture.hpp"
#include "system/headless.hpp"

namespace kiln::test {
namespace {

/// Uploads random blocks, 16 with each first byte. That byte holds the mode, and may name a reserved one.
class RandomBlocks {
public:
    explicit RandomBlocks(std::string_view name)
        : codec(*offline::find_codec(name)), bytes_(level_size(codec, 256, 256), '\0') {
        std::mt19937 random(5);
        for (std::size_t i = 0; i < bytes_.size(); ++i) bytes_[i] = static_cast<char>(i % 16 == 0 ? i / 16 : random());
        texture_ =
            viewer::upload_image({decode_level(codec, level()), offline::EncodedTexture{&codec, {level()}}}, false);
    }

    offline::EncodedLevel level() const { return {256, 256, bytes_}; }

    const offline::Codec& codec;

private:
    std::shared_ptr<void> context_ = viewer::make_headless_context();
    std::string bytes_;
    viewer::GlTexture texture_;
};

TEST(BlockDecoders, Bc7AgreesWithTheDriverInEveryMode) {
    const RandomBlocks blocks("bc7");
    const offline::Pixels ours = decode_level(blocks.codec, blocks.level());
    std::vector<offline::Texel> theirs(ours.rgba.size());
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, theirs.data());
    for (std::size_t i = 0; i < theirs.size(); ++i) ASSERT_EQ(ours.rgba[i], theirs[i]) << i;
}

TEST(BlockDecoders, Bc6hAgreesWithTheDriverInEveryMode) {
    for (const std::string_view name : {"bc6h", "bc6h_signed"}) {
        const RandomBlocks blocks(name);
        const offline::HdrPixels ours = decode_hdr_level(blocks.codec, blocks.level());
        std::vector<std::array<float, 3>> theirs(ours.rgb.size());
        glGetTexImage(GL_TEXTURE_2D, 0, GL_RGB, GL_FLOAT, theirs.data());
        for (std::size_t i = 0; i < 3 * theirs.size(); ++i) {
            const float value = offline::from_half(ours.rgb[i / 3][i % 3]);
            if (value != theirs[i / 3][i % 3])
                FAIL() << name << " at " << i << ": " << value << ", " << theirs[i / 3][i % 3];
        }
    }
}

}  // namespace
}  // namespace kiln::test
