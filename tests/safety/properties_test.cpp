// What must hold for any input, tried on seeded random ones.
#include <random>

#include "import/fbx/support.hpp"
#include "scene/basis.hpp"
#include "support/files.hpp"
#include "support/models.hpp"
#include "support/use_everything.hpp"

namespace kiln::test {
namespace {

using offline::fbx::File;
using offline::fbx::Imported;

class AnyScene : public testing::TestWithParam<unsigned> {
protected:
    int below(int count) { return static_cast<int>(random_() % static_cast<unsigned>(count)); }
    double between(double low, double high) { return low + (high - low) * below(1000) / 999; }
    std::string triple(double low, double high) {
        return fmt::format("{},{},{}", between(low, high), between(low, high), between(low, high));
    }

    /// Triangles over a few shared points, some of them twice or with no area.
    std::string soup() {
        const int points = 3 + below(12);
        std::string positions = triple(-2, 2), corners = "0,1,-3";
        for (int i = 1; i < points; ++i) positions += "," + triple(-2, 2);
        for (int i = below(20); i > 0; --i) {
            const int first = below(points), second = (first + 1 + below(points - 2)) % points;
            corners += fmt::format(",{},{},{}", first, second, ~((first + points - 1) % points));
        }
        return "Vertices: [" + positions + "] PolygonVertexIndex: [" + corners + "]\n";
    }

    /// A tree of nodes with uneven and mirroring scales, whose meshes are their own or shared, and a take.
    File any_file() {
        using offline::fbx::property;
        File file;
        file.stack(500, "take", 0, 3);
        for (int id = 1, count = 1 + below(12); id <= count; ++id) {
            const std::string size = fmt::format("{},{},1", between(0.6, 1.4), below(4) == 0 ? -1 : 1);
            file.model(id, fmt::format("n{}", id), below(id),
                       property("Lcl Translation", triple(-3, 3)) + property("Lcl Rotation", triple(-180, 180)) +
                           property("Lcl Scaling", size));
            if (id == 1 || below(3) == 0) {
                file.geometry(100 + id, id, soup());
            } else if (below(2) == 0) {
                file.link(101, id);
            }
            const std::string curve = offline::fbx::keys({{0, between(-90, 90)}, {3, between(-90, 90)}});
            if (id == 1 || below(2) == 0) file.animate(1000 + 10 * id, 501, id, "Lcl Rotation", {curve});
        }
        return file;
    }

private:
    std::mt19937 random_{GetParam()};
};

/// The sum over all triangles of their area vectors times their centres. No order changes it, and any wrong point does.
struct Moments {
    void add(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
        sum += glm::outerProduct(glm::cross(b - a, c - a), a + b + c);
        size += glm::length(glm::cross(b - a, c - a)) * (1 + glm::length(a + b + c));
        ++count;
    }

    glm::dmat3 sum{0};
    double size = 0;
    std::size_t count = 0;
};

TEST_P(AnyScene, SurvivesWritingAndOpening) {
    const File file = any_file();
    const Imported imported = import_file(file);
    Moments expected;
    for (std::size_t i = 0; i < imported.scene.instances.size(); ++i) {
        const std::vector<glm::dvec3> points = imported.points(i);
        const offline::Buffer<std::uint32_t>& corners = imported.scene.meshes[imported.scene.instances[i].mesh].corners;
        for (std::size_t k = 0; k < corners.size(); k += 3)
            expected.add(points[corners[k]], points[corners[k + 1]], points[corners[k + 2]]);
    }

    const std::string bytes = cook_text("a.fbx", as_binary(file), {.space = Space::opengl});
    const Model model = open_model(bytes);
    EXPECT_NO_THROW(use_everything(model, std::as_bytes(std::span(bytes))));
    EXPECT_EQ(model.nodes().size(), imported.scene.nodes.size());
    const Pose pose(model);
    Moments found;
    for (const Instance& instance : model.instances()) {
        const Mesh mesh = model.meshes()[instance.mesh];
        std::vector<PosedVertex> vertices(mesh.vertex_count);
        pose.deform(instance, vertices);
        const auto at = [&](std::uint32_t corner) { return to_glm(vertices[mesh.index(corner)].position); };
        for (std::uint32_t k = 0; k < mesh.index_count; k += 3) found.add(at(k), at(k + 1), at(k + 2));
    }
    EXPECT_EQ(found.count, expected.count);
    for (int i = 0; i < 3; ++i) EXPECT_LT(glm::distance(found.sum[i], expected.sum[i]), 1e-5 * expected.size);
}

TEST_P(AnyScene, ComesBackFromAnyChangeOfAxes) {
    const File file = any_file();
    const Imported original = import_file(file);
    offline::Basis there{.scale = 4}, back{.scale = 0.25};
    for (int turns = below(6); turns > 0; --turns) std::next_permutation(there.axis.begin(), there.axis.end());
    for (std::size_t i = 0; i < 3; ++i) {
        const auto from = static_cast<std::size_t>(there.axis[i]);
        back.axis[from] = static_cast<int>(i);
        back.sign[from] = there.sign[i] = below(2) == 0 ? -1 : 1;
    }

    Imported changed = import_file(file);
    change_basis(changed.scene, there);
    const glm::dvec3 before = original.points(0, 2)[0], after = changed.points(0, 2)[0];
    for (int i = 0; i < 3; ++i) {
        const auto at = static_cast<std::size_t>(i);
        EXPECT_NEAR(after[i], 4 * there.sign[at] * before[there.axis[at]], 1e-4);
    }
    change_basis(changed.scene, back);
    for (std::size_t i = 0; i < original.scene.instances.size(); ++i) {
        for (const int frame : {-1, 1}) EXPECT_EQ(changed.points(i, frame), original.points(i, frame));
    }
    EXPECT_TRUE(std::ranges::equal(changed.scene.meshes[0].corners, original.scene.meshes[0].corners));
}

TEST_P(AnyScene, AChangedByteInACompressedArrayIsRefusedOrChangesNothing) {
    const std::string whole = as_binary(any_file());
    const std::string expected = offline::fbx::dump(offline::fbx::import_bytes(whole).scene);
    const std::size_t start = whole.find("Vertices") + 8 + 13;  // After the type, count, encoding and size.
    std::uint32_t size = 0;
    std::memcpy(&size, &whole[start - 4], sizeof size);
    for (std::size_t at = start; at < start + size; ++at) {
        std::string damaged = whole;
        damaged[at] = static_cast<char>(damaged[at] ^ 1 << below(8));
        if (offline::fbx::error_of(damaged).find("compressed data of Vertices") != std::string::npos) continue;
        ASSERT_LT(at, start + size - 4) << "the checksum itself was ignored";
        ASSERT_EQ(offline::fbx::dump(offline::fbx::import_bytes(damaged).scene), expected) << at - start;
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, AnyScene, testing::Range(0U, 8U));

TEST(AnyCookedFile, IsRefusedIfCutAndSafeWhateverByteIsChanged) {
    const std::filesystem::path folder = in_repository("tests/animation/version1");
    const std::string model_bytes = read_file(folder / "arm.kmesh");
    const Model model = open_model(model_bytes);
    const auto use = [&](const std::string& text) {
        const std::span<const std::byte> all = std::as_bytes(std::span(text));
        const std::vector<std::byte> bytes(all.begin(), all.end());  // With nothing readable behind it.
        const Result<Model> own = Model::open(bytes);
        const Result<Clip> clip = Clip::open(bytes);
        const Result<BoneTexture> texture = BoneTexture::open(bytes);
        if (own) use_everything(*own, bytes);
        if (clip) use_everything(model, *clip);
        if (texture) use_everything(model, *texture);
        return own || clip || texture;
    };
    for (const char* name : {"arm.kmesh", "arm.kclip", "arm.kbones"}) {
        const std::string whole = read_file(folder / name);
        ASSERT_TRUE(use(whole));
        for (std::size_t at = 0; at < whole.size(); ++at) {
            ASSERT_FALSE(use(whole.substr(0, at))) << name << " cut at " << at;
            for (const int mask : {1, 128, 255}) {
                std::string changed = whole;
                changed[at] = static_cast<char>(changed[at] ^ mask);
                ASSERT_NO_THROW(use(changed)) << name << ", byte " << at << ", mask " << mask;
            }
        }
    }
}

}  // namespace
}  // namespace kiln::test
