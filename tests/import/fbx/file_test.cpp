#include "support.hpp"

namespace kiln::offline::fbx {
namespace {

using testing::AllOf;
using testing::Not;

File sample(int version = 7400) {
    File file{.version = version};
    file.model(1, "Tank", 0, property("Lcl Translation", "1.5,-2,3e2")).geometry(2, 1);
    file.stack(10, "Drive", 0, 2).animate(20, 11, 1, "Lcl Rotation", {keys({{0, 0, 0x408, 5, -7}, {2, 90, 0x408}})});
    return file;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    EXPECT_THAT(text, HasSubstr(from));
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

TEST(FbxFile, EveryBinaryFormGivesWhatTheTextDoes) {
    const Imported text = import_bytes(as_text(sample()));
    EXPECT_TRUE(is_triangle_at(text.points(), move(1.5, -2, 300)));
    EXPECT_THAT(text.warnings, IsEmpty());
    for (const int version : {7200, 7400, 7500, 7700}) {
        for (const BinaryStyle style : {BinaryStyle{false, false}, {false, true}, {true, false}, {true, true}}) {
            EXPECT_EQ(dump(import_bytes(as_binary(sample(version), style)).scene), dump(text.scene)) << version;
        }
    }
}

TEST(FbxFile, Version6100LinksByNameInEitherByteOrder) {
    const File file{
        .objects = R"(Model: "Model::Arm","Null" {)" + properties(property("Lcl Translation", "0,5,0")) +
                   R"(} Model: "Model::Hand","Mesh" {)" + triangle + "}",
        .connections = R"(Connect: "OO","Model::Arm","Model::Scene" Connect: "OO","Model::Hand","Model::Arm")",
        .version = 6100};
    const Imported imported = import_file(file);
    EXPECT_TRUE(is_triangle_at(imported.points(), move(0, 5, 0)));
    EXPECT_EQ(dump(import_bytes(as_binary(file, {.big_endian = true})).scene), dump(imported.scene));
    File older = file;
    older.version = 6000;
    EXPECT_EQ(dump(import_file(older).scene), dump(imported.scene));
}

TEST(FbxFile, AnyCutOfABinaryFileIsRefused) {
    for (const int version : {7400, 7500}) {
        const std::string whole = as_binary(sample(version));
        for (std::size_t size = 1; size < whole.size(); ++size) {
            ASSERT_THAT(error_of(whole.substr(0, size)), HasSubstr("cut short")) << size;
        }
    }
}

TEST(FbxFile, AnyCutOfATextFileIsRefused) {
    const std::string whole = as_text(sample());
    for (std::size_t size = 0; size <= whole.rfind('}'); ++size) {
        ASSERT_NE(error_of(whole.substr(0, size)), "no error") << size;
    }
}

TEST(FbxFile, ADamagedByteGivesASceneOrAFailure) {
    std::size_t refused = 0;
    for (const std::string& whole : {as_binary(sample(), {.deflated = false}), as_text(sample())}) {
        for (std::size_t at = 0; at < whole.size(); ++at) {
            std::string damaged = whole;
            damaged[at] = static_cast<char>(damaged[at] ^ (at % 2 == 0 ? 0x81 : 0x01));
            refused += error_of(damaged) != "no error";
        }
    }
    EXPECT_GT(refused, 500U);
}

TEST(FbxFile, DamagedCompressedDataIsNamed) {
    std::string bytes = as_binary(sample());
    bytes[bytes.find("Vertices") + 30] ^= 0x55;
    EXPECT_THAT(error_of(bytes), HasSubstr("the compressed data of Vertices is damaged"));
}

TEST(FbxFile, OldVersionsAreRefusedByName) {
    for (const int version : {1000, 2000}) {
        EXPECT_THAT(error_of(File{.version = version}),
                    AllOf(HasSubstr(fmt::format("FBX version {} is older", version)), HasSubstr("re-export")));
    }
    EXPECT_THAT(import_file(sample(7800)).warnings, ElementsAre(HasSubstr("FBX version 7800 is newer")));
}

TEST(FbxFile, OtherFilesAreNamedForWhatTheyAre) {
    EXPECT_THAT(error_of("v 0 0 0\n"), HasSubstr("not FBX"));
    std::string deep = "; FBX 7.4.0\n";
    for (int i = 0; i < 100000; ++i) deep += "A: {";
    EXPECT_THAT(error_of(deep), HasSubstr("nest over 64 deep"));
}

TEST(FbxFile, TextAsEditorsSaveItGivesTheSameScene) {
    const std::string text = as_text(sample());
    const std::string expected = dump(import_bytes(text).scene);
    for (const std::string& variant :
         {replaced(text, "\n", "\r\n"), "\xEF\xBB\xBF" + text, replaced(text, ": ", ":\t"), replaced(text, ",", "\n ,"),
          replaced(text, "\n", " ; \xC5\xCA\xC5\xA9 } \"\n"), text.substr(text.find('\n'))}) {
        EXPECT_EQ(dump(import_bytes(variant).scene), expected) << variant;
    }
}

TEST(FbxFile, Utf16IsKnownByItsMark) {
    const std::string text = as_text(sample());
    std::string wide = "\xFF\xFE";
    for (const char c : text) wide += std::string{c, '\0'};
    EXPECT_EQ(dump(import_bytes(wide).scene), dump(import_bytes(text).scene));
}

TEST(FbxFile, DecimalCommasAreRefusedWithTheCause) {
    const std::string text = as_text(sample());
    EXPECT_THAT(error_of(replaced(text, "1.5,-2,3e2", "1,5,-2,300")), HasSubstr("decimal commas"));
    EXPECT_THAT(error_of(replaced(text, "1.5,-2,3e2", "1,05")), HasSubstr("decimal commas"));
    EXPECT_THAT(error_of(replaced(text, "a: 1,0,0,0,2", "a: 1,5,0,0,0,2,25")), HasSubstr("decimal commas"));
}

TEST(FbxFile, ErrorsInTextGiveTheLine) {
    const std::string text = as_text(sample());
    const auto line = std::count(text.data(), text.data() + text.find("a: 1,0,0"), '\n') + 1;
    EXPECT_THAT(error_of(replaced(text, "a: 1,0,0", "a: 1,0x,0")),
                AllOf(HasSubstr(fmt::format("model.fbx:{}:", line)), HasSubstr("\"0x\", which is not a number")));
    EXPECT_THAT(error_of(replaced(text, "Vertices: *9", "Vertices: *4000000000")),
                HasSubstr("declares 4000000000 numbers but holds 9"));
    EXPECT_THAT(error_of(replaced(text, "1.5,", "-1.#IND,")), HasSubstr("\"Lcl Translation\" is not a finite number"));
}

TEST(FbxFile, NamesAreDecodedFromALegacyCodePage) {
    const File file = File().model(1, "\xC5\xCA\xC5\xA9");
    EXPECT_EQ(import_file(file, {.encoding = Encoding("cp949")}).scene.nodes.at(0).name, "탱크");
    EXPECT_EQ(import_file(file).scene.nodes.at(0).name, "\xC5\xCA\xC5\xA9");
    EXPECT_EQ(import_file(File().model(1, "탱크")).scene.nodes.at(0).name, "탱크");
}

TEST(FbxFile, NamesKeepNamespacesAndQuotes) {
    EXPECT_EQ(import_file(File().model(1, "rig:a::b")).scene.nodes.at(0).name, "rig:a::b");
    EXPECT_EQ(import_bytes(as_text(File().model(1, "a&quot;&b"))).scene.nodes.at(0).name, "a\"&b");
}

TEST(FbxFile, SkippedContentIsCounted) {
    File file;
    file.model(1, "Cube").geometry(2, 1, "Smoothness: 2");
    file.object("Model", 3, "A", "NurbsSurface").object("Model", 4, "B", "NurbsCurve");
    file.object("Constraint", 5, "Aim", "Aim").object("Deformer", 6, "", "VertexCacheDeformer").link(6, 2);
    const Imported imported = import_file(file);
    EXPECT_THAT(imported.warnings,
                ElementsAre("skipped: NURBS, patches and lines were skipped x2", HasSubstr("constraints"),
                            HasSubstr("subdivision"), HasSubstr("vertex caches")));
    EXPECT_THAT(imported.scene.instances, Not(IsEmpty()));
}

TEST(FbxFile, ARepeatedIdIsReported) {
    const Imported imported = import_file(File().model(1, "A").model(1, "B"));
    EXPECT_EQ(imported.scene.nodes.size(), 1U);
    EXPECT_THAT(imported.warnings, ElementsAre(HasSubstr("\"B\" has the id of an earlier object")));
}

TEST(FbxFile, AFileOfManyObjectsKeepsItsLinksAndTheOrderOfItsWarnings) {
    File file = sample();
    file.object("Constraint", 5, "Aim", "Aim").object("Model", 1, "Again", "Null");
    file.model(6, "Wire", 0, R"(P: "Data","Blob","","U",0)");
    file.geometry(7, 6, "Vertices: [1,0,0, 0,2,0, 0,0,3] PolygonVertexIndex: [0,-2, 2,1,-1]");
    for (int id = 100; id < 700; ++id) file.model(id, "N" + std::to_string(id), 6);
    const Imported imported = import_file(file);
    EXPECT_THAT(imported.warnings, ElementsAre(HasSubstr("\"Again\" has the id"), HasSubstr("fewer than three"),
                                               HasSubstr("binary data"), HasSubstr("constraints")));
    EXPECT_EQ(imported.scene.nodes.size(), 602U);
    EXPECT_EQ(imported.scene.nodes.at(imported.node("N699")).parent, imported.node("Wire"));
    EXPECT_THAT(imported.tracked(), ElementsAre("Tank"));
}

}  // namespace
}  // namespace kiln::offline::fbx
