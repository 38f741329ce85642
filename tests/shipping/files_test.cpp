#include <gmock/gmock.h>

#include "../runtime/count_allocations.hpp"
#include "format/compressed.hpp"
#include "kiln/decompress.hpp"
#include "shapes.hpp"
#include "support/use_everything.hpp"
#include "write/compress_model.hpp"

namespace kiln::test {
namespace {

using offline::Buffer;
using Bytes = std::span<const std::byte>;

Bytes bytes_of(const Buffer<char>& file) {
    return std::as_bytes(std::span(file));
}

Buffer<char> compressed(const Shipped& shipped) {
    auto plain = Buffer<char>::copy_of(shipped.bytes);
    return offline::compress_model(plain);
}

/// Calls try_it() with each byte changed in a few ways, and counts how often it says that the file opened.
std::size_t damage_each_byte(Buffer<char>& file, const std::function<bool()>& try_it) {
    std::size_t opened = 0;
    for (std::size_t i = 0; i < file.size(); ++i) {
        const char old = file[i];
        for (const int value : {old ^ 1, old + 4, 0xFF}) {
            file[i] = static_cast<char>(value);
            EXPECT_NO_THROW(opened += try_it() ? 1 : 0) << "byte " << i << " as " << value;
        }
        file[i] = old;
    }
    return opened;
}

TEST(ShippedFile, IsRefusedOrSafeWhateverByteIsChanged) {
    for (const char* vertex :
         {"compact", "position:half4,joints:float4,weights:unorm8x4", "position,joints:uint32x4,weights"}) {
        Shipped shipped(arm(3, 6), {vertex, 1, true});
        ASSERT_EQ(shipped.mesh().lods.size(), 1);
        const std::size_t opened = damage_each_byte(shipped.bytes, [&] {
            const Result<Model> model = Model::open(bytes_of(shipped.bytes));
            if (model) use_everything(*model, bytes_of(shipped.bytes));
            return static_cast<bool>(model);
        });
        EXPECT_GT(opened, 1000);
    }
}

TEST(Compression, GivesTheModelBack) {
    Scene wide = torus(300, 220);  // For 32-bit indices, and for coding in pieces.
    struct Case {
        Scene scene;
        Shipping options;
    };
    Case cases[] = {{std::move(wide), {}}, {arm(), {"compact", 2, true}}, {torus(), {"position,pad:244", 1}}};
    for (auto& [scene, options] : cases) {
        const Shipped shipped(std::move(scene), options);
        const Buffer<char> file = compressed(shipped);
        EXPECT_LT(file.size(), shipped.bytes.size() * 3 / 4);
        EXPECT_TRUE(verify(bytes_of(file)));

        std::vector<std::byte> memory(*decompressed_size(bytes_of(file)));
        ASSERT_EQ(memory.size(), shipped.bytes.size());
        const std::size_t before = allocation_count();
        const Result<Model> model = decompress(bytes_of(file), memory);
        EXPECT_EQ(allocation_count(), before);
        ASSERT_TRUE(model);
        EXPECT_TRUE(verify(memory));

        const Mesh mesh = model->meshes()[0], given = shipped.mesh();
        const Section all{0, static_cast<std::uint32_t>(given.index_bytes.size() / given.index_size)};
        EXPECT_TRUE(triangles_of(mesh, {&all, 1}) == triangles_of(given, {&all, 1}));
        // All between the hash and the indices, which come last.
        const auto size = static_cast<std::size_t>(mesh.index_bytes.data() - memory.data());
        EXPECT_EQ(std::memcmp(&memory[16], &shipped.bytes[16], size - 16), 0);
    }
}

TEST(Compression, TheCoreRuntimeNamesWhatIsMissing) {
    const Buffer<char> file = compressed(Shipped(torus(), {}));
    const Result<Model> model = Model::open(bytes_of(file));
    ASSERT_FALSE(model);
    EXPECT_EQ(model.error().code, ErrorCode::compressed);
    EXPECT_THAT(model.error().message, testing::HasSubstr("kiln::decompress"));
}

TEST(Compression, APlainFileNeedsNoMemory) {
    const Shipped shipped(torus(), {});
    EXPECT_EQ(*decompressed_size(bytes_of(shipped.bytes)), 0);
    EXPECT_EQ(decompress(bytes_of(shipped.bytes), {})->meshes()[0].vertex_bytes.data(),
              shipped.mesh().vertex_bytes.data());
}

TEST(Compression, RefusesUnfitMemoryAndCutFiles) {
    const Buffer<char> file = compressed(Shipped(torus(8, 6), {}));
    std::vector<std::byte> memory(*decompressed_size(bytes_of(file)) + 4);
    EXPECT_EQ(decompress(bytes_of(file), std::span(memory).first(memory.size() - 5)).error().code, ErrorCode::no_room);
    EXPECT_EQ(decompress(bytes_of(file), std::span(memory).subspan(4)).error().code, ErrorCode::misaligned);
    for (std::size_t size = 0; size < file.size(); ++size)
        ASSERT_EQ(decompress(bytes_of(file).first(size), memory).error().code, ErrorCode::truncated);
}

TEST(Compression, IsRefusedOrSafeWhateverByteIsChanged) {
    Buffer<char> file = compressed(Shipped(arm(4, 8), {"compact", 1, true}));
    const std::size_t opened = damage_each_byte(file, [&] {
        const Result<std::size_t> size = decompressed_size(bytes_of(file));
        if (!size) return false;
        EXPECT_LE(*size, format::max_ratio * file.size());
        std::vector<std::byte> memory(*size + 1, std::byte{0x5A});
        const Result<Model> model = decompress(bytes_of(file), std::span(memory).first(*size));
        EXPECT_EQ(memory.back(), std::byte{0x5A});
        if (model) use_everything(*model, memory);
        return static_cast<bool>(model);
    });
    EXPECT_GT(opened, 1000);
}

}  // namespace
}  // namespace kiln::test
