// Today's kiln, run on a project that the first release built.
#include <gmock/gmock.h>

#include <kiln/texture.hpp>

#include "cooked.hpp"
#include "format/container.hpp"
#include "support/command.hpp"

namespace kiln::test {
namespace {

using testing::FieldsAre;
using testing::HasSubstr;

class FirstReleaseProject : public testing::Test {
protected:
    FirstReleaseProject() {
        for (const auto& [path, bytes] : read_files(first_release("project"))) write_file(root / path, bytes);
    }

    /// Builds the project, which must succeed, and returns the report.
    nlohmann::json build(std::vector<std::string> arguments = {}) const {
        arguments.insert(arguments.begin(), {"build", "--json"});
        const Outcome outcome = run_kiln(root.path(), arguments);
        EXPECT_EQ(outcome.status, 0) << outcome;
        return outcome.json();
    }

    /// Returns the sign's material as it is now cooked.
    Material board() {
        sign = read_file(root / "data/Sign.kmesh");
        return open_view<Model>(sign).materials()[0];
    }

    TempFolder root;
    std::string sign;
};

TEST_F(FirstReleaseProject, IsCookedOnceWithItsSettings) {
    for (const char* status : {"cooked", "up-to-date"}) {
        const nlohmann::json assets = build()["assets"];
        ASSERT_EQ(assets.size(), 2);
        for (const nlohmann::json& asset : assets) EXPECT_EQ(asset["status"], status) << asset;
    }
    for (const char* name : {"Sign.kmesh", "Arm.kmesh", "Arm@Bend.kclip", "Arm.kbones"}) {
        const std::string file = read_file(root / "data" / name);
        const auto& header = *reinterpret_cast<const format::Header*>(file.data());
        EXPECT_EQ(header.version, format::version) << name;
        EXPECT_EQ(header.space, Space::opengl) << name;
    }
    const std::string model = read_file(root / "data/Sign.kmesh"), clip = read_file(root / "data/Arm@Bend.kclip");
    EXPECT_FLOAT_EQ(open_view<Model>(model).bounds().upper.x, 1);
    EXPECT_EQ(open_view<Clip>(clip).frame_rate(), 4);
    EXPECT_TRUE(open_view<Clip>(clip).has_root_motion());
}

TEST_F(FirstReleaseProject, KeepsItsEditsThroughEveryCook) {
    for (const auto& arguments : {std::vector<std::string>{}, {"--force"}}) {
        build(arguments);
        EXPECT_EQ(board().roughness, 0.125F) << "the edit that the first release had cooked";
        EXPECT_EQ(board().metallic, 0.75F) << "the edit made after the first release's last cook";
        EXPECT_EQ(board().textures.size(), 1);
        EXPECT_THAT(read_file(root / "data/Sign.xml"), HasSubstr("<Roughness>0.125</Roughness>"));
    }
}

// The first release gave weave.png this name as a colour map.
TEST_F(FirstReleaseProject, AnEditThatNamesOneOfItsDdsFilesStillMeansThatImage) {
    std::string xml = read_file(root / "data/Sign.xml");
    write_file(root / "data/Sign.xml", xml.insert(xml.find("</NormalFile>"), "textures/weave-fea21060.dds"));
    build({"--textures", "dds"});
    const std::optional<Texture> normals = board().texture(TextureRole::normal);
    ASSERT_TRUE(normals);
    const std::string file = read_file(root / "data" / normals->path);
    const TextureFormat format = TextureFile::open(std::as_bytes(std::span(file)))->format();
    EXPECT_TRUE(format == TextureFormat::bc5 || format == TextureFormat::rg8);
}

// Without the records, the old colour would differ from the source's and so count as an edit too.
TEST_F(FirstReleaseProject, ItsRecordsTellAnEditFromAChangeOfTheSource) {
    write_file(root / "art/Sign.mtl", "newmtl board\nKd 0 1 0\nKs 0.5 0.5 0.5\nNs 6\nmap_Kd weave.png\n");
    build();
    EXPECT_THAT(board().diffuse, FieldsAre(0, 1, 0));
    EXPECT_EQ(board().shininess, 6);
    EXPECT_EQ(board().roughness, 0.125F);
    EXPECT_EQ(board().metallic, 0.75F);
}

// This release cooks other values than the first did, and those differences are no edits.
TEST_F(FirstReleaseProject, ItsXmlEndsAsTodaysWithOnlyItsEdits) {
    build();
    build({"-o", "fresh"});
    EXPECT_EQ(read_file(root / "data/Arm.xml"), read_file(root / "fresh/Arm.xml"));
    EXPECT_THAT(read_file(root / "data/Sign.xml"), HasSubstr(R"(<Cooked Edited="Metallic Roughness" Checksums)"));
}

TEST_F(FirstReleaseProject, WithoutItsRecordsItsEditsAreHeldAndNamed) {
    std::filesystem::remove_all(root / "data/.kiln");
    EXPECT_THAT(build().dump(), testing::ContainsRegex("this file's [^:]*Metallic[^:]*Roughness"));
    EXPECT_EQ(board().metallic, 0.75F);
}

TEST_F(FirstReleaseProject, ARenamedSourceKeepsItsEdits) {
    std::filesystem::rename(root / "art/Sign.obj", root / "art/Post.obj");
    build();
    EXPECT_THAT(read_file(root / "data/Post.xml"), HasSubstr(R"(Edited="Metallic Roughness")"));
}

TEST_F(FirstReleaseProject, RemovedSourcesLoseTheirOutputsButNotAnEditedXml) {
    const std::string edited = read_file(root / "data/Sign.xml");
    std::filesystem::remove(root / "art/Sign.obj");
    build();
    EXPECT_FALSE(exists(root / "data/Sign.kmesh"));
    EXPECT_EQ(read_file(root / "data/Sign.xml"), edited);
}

}  // namespace
}  // namespace kiln::test
