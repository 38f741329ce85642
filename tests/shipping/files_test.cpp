#include <gmock/gmock.h>

#include "../runtime/count_allocations.hpp"
#include "format/compressed.hpp"
#include "kiln/decompress.hpp"
#include "shapes.hpp"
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

/// Goes through all that shipping adds to a model, as a game would. Throws where something lies out of bounds.
class Walk {
public:
    Walk(const Model& model, Bytes file) : file_(file) {
        for (const Mesh& mesh : model.meshes()) {
            visit_vertices(mesh, model.joints().size());
            visit(mesh, mesh.sections);
            for (const Lod& lod : mesh.lods) visit(mesh, lod.sections);
            visit(mesh, mesh.choose_lod(10).sections);
            for (const Meshlet& meshlet : inside(mesh.meshlets)) visit(mesh, meshlet);
        }
        const Pose pose(model);
        for (const Instance& instance : model.instances()) {
            std::vector<PosedVertex> vertices(model.meshes()[instance.mesh].vertex_count);
            pose.deform(instance, vertices);
        }
    }

private:
    static void require(bool holds) {
        if (!holds) throw std::out_of_range("out of bounds");
    }

    template <class T>
    std::span<const T> inside(std::span<const T> values) const {
        const std::uintptr_t offset =
            reinterpret_cast<std::uintptr_t>(values.data()) - reinterpret_cast<std::uintptr_t>(file_.data());
        require(values.empty() ||
                (offset % alignof(T) == 0 && offset <= file_.size() && values.size_bytes() <= file_.size() - offset));
        return values;
    }

    void visit_vertices(const Mesh& mesh, std::size_t joint_count) const {
        inside(mesh.vertex_bytes);
        for (const VertexAttribute& attribute : mesh.layout) {
            require(std::isfinite(attribute.scale.x) && std::isfinite(attribute.error));
            for (std::uint32_t i = 0; i < mesh.vertex_count; ++i) {
                const Float4 value = mesh.read(attribute, i);
                if (attribute.semantic != Semantic::joints) continue;
                for (const float joint : {value.x, value.y, value.z, value.w})
                    require(joint >= 0 && joint < static_cast<float>(joint_count));
            }
        }
    }

    void visit(const Mesh& mesh, std::span<const Section> sections) const {
        require(sections.size() == mesh.sections.size());
        for (const Section& section : inside(sections)) {
            const std::uint64_t end = std::uint64_t{section.first_index} + section.index_count;
            require(end * mesh.index_size <= inside(mesh.index_bytes).size());
            for (std::uint32_t i = section.first_index; i < end; ++i) require(mesh.index(i) < mesh.vertex_count);
            inside(mesh.meshlets_of(section));
        }
    }

    void visit(const Mesh& mesh, const Meshlet& meshlet) const {
        const std::uint64_t end = std::uint64_t{meshlet.first_index} + meshlet.index_count;
        require(end <= inside(mesh.meshlet_indices).size() && end * mesh.index_size <= mesh.index_bytes.size());
        require(std::uint64_t{meshlet.first_vertex} + meshlet.vertex_count <= inside(mesh.meshlet_vertices).size());
        require(meshlet.vertex_count <= 64 && meshlet.index_count <= 3 * 124 && std::isfinite(meshlet.radius));
        for (const std::uint8_t corner : mesh.meshlet_indices.subspan(meshlet.first_index, meshlet.index_count)) {
            require(corner < meshlet.vertex_count);
            require(mesh.meshlet_vertices[meshlet.first_vertex + corner] < mesh.vertex_count);
        }
    }

    Bytes file_;
};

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
            if (model) Walk(*model, bytes_of(shipped.bytes));
            return static_cast<bool>(model);
        });
        EXPECT_GT(opened, 1000);
    }
}

TEST(Compression, GivesTheModelBack) {
    Scene wide = torus(300, 220);  // For 32-bit indices.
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
        if (model) Walk(*model, memory);
        return static_cast<bool>(model);
    });
    EXPECT_GT(opened, 1000);
}

}  // namespace
}  // namespace kiln::test
