// The models of Debian's assimp-testmodels, which many different programs wrote.
#include "base/text.hpp"
#include "support.hpp"

namespace kiln::test {
namespace {

const std::filesystem::path models = "/usr/share/assimp/models";

/// This point cloud is whole in Debian 13, and lacks 69 bytes in Debian 12.
std::string fault_of_pond() {
    std::error_code error;
    const bool is_whole = file_size(models / "PLY/pond.0.ply", error) == 2'171'857;
    return is_whole ? "point cloud" : "ends before the 70051 records";
}

/// For each that must be refused, a part of its path and of the reason.
const std::map<std::string, std::string> refusals{{"issue623", "point cloud"},
                                                  {"PLY/points", "point cloud"},
                                                  {"PLY/pond", fault_of_pond()},
                                                  {"BoxWithInfinites", "not all finite"},
                                                  {"IndexOutOfRange", "but has only 24"},
                                                  {"MissingBin", "BoxTextured0.bin"},
                                                  {"RecursiveNodes", "cycle among its ancestors"},
                                                  {"SchemaFailures", "scene must be"},
                                                  {"TestNoRootNode", "no triangles"},
                                                  {"wrongTypes", " must be "},
                                                  {"PrimitiveMode_00", "no triangles"},
                                                  {"PrimitiveMode_01", "no triangles"},
                                                  {"PrimitiveMode_02", "no triangles"},
                                                  {"PrimitiveMode_03", "no triangles"},
                                                  {"PrimitiveMode_07", "no triangles"},
                                                  {"PrimitiveMode_08", "no triangles"},
                                                  {"PrimitiveMode_09", "no triangles"},
                                                  {"PrimitiveMode_10", "no triangles"}};

class TestModels : public Exchange, public testing::WithParamInterface<const char*> {};

TEST_P(TestModels, ConvertOrAreRefusedForTheirFault) {
    std::size_t converted = 0;
    for (const std::string& name : list_files(models / GetParam())) {
        const std::string path = models / GetParam() / name;
        const std::string extension = " " + offline::to_lower(std::filesystem::path(name).extension().string()) + " ";
        if (std::string_view(" .3ds .dae .glb .gltf .ply .stl .x .zae ").find(extension) == std::string_view::npos)
            continue;
        const auto refusal = std::ranges::find_if(
            refusals, [&](const auto& entry) { return path.find(entry.first) != std::string::npos; });
        const Outcome outcome = kiln({"info", path});
        if (refusal != refusals.end()) {
            EXPECT_THAT(outcome, Exits(1, HasSubstr(refusal->second))) << path;
            continue;
        }
        EXPECT_EQ(outcome.status, 0) << outcome;
        ++converted;
    }
    EXPECT_GT(converted, 4);
}

INSTANTIATE_TEST_SUITE_P(Folders, TestModels, testing::Values("glTF2", "Collada", "PLY", "STL", "3DS", "X"));

TEST_F(Exchange, OneBoxIsTheSameHoweverItIsStored) {
    const Points box = corners(models / "glTF2/BoxTextured-glTF/BoxTextured.gltf");
    ASSERT_EQ(box.size(), 36);
    EXPECT_THAT(corners(models / "glTF2/BoxTextured-glTF-Binary/BoxTextured.glb"), are(box));
    EXPECT_THAT(corners(models / "glTF2/BoxTextured-glTF-Embedded/BoxTextured.gltf"), are(box));
    EXPECT_THAT(corners(models / "Collada/cube_UTF16LE.dae"), are(corners(models / "Collada/cube_UTF8BOM.dae")));
}

}  // namespace
}  // namespace kiln::test
