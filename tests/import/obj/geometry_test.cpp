#include "support.hpp"
#include "support/near.hpp"

namespace kiln::offline::obj {
namespace {

TEST(ObjGeometry, ATriangleHasNothingButPositionsAndCorners) {
    const Imported imported = import_text(three_positions + "vt 0 0\nvn 0 0 1\nf 1 2 3\n");
    const RawMesh& mesh = imported.mesh();
    EXPECT_THAT(mesh.positions, ElementsAre(vec3(0, 0, 0), vec3(1, 0, 0), vec3(0, 1, 0)));
    EXPECT_THAT(mesh.corners, ElementsAre(0, 1, 2));
    EXPECT_TRUE(mesh.normals.empty() && mesh.uv_sets.empty() && mesh.color_sets.empty());
    EXPECT_TRUE(mesh.face_starts.empty() && mesh.face_slots.empty() && mesh.face_nodes.empty());
    EXPECT_THAT(imported.warnings, IsEmpty());
}

TEST(ObjGeometry, MixedFaceFormsPointAtAppendedZeros) {
    const Imported imported =
        import_text(three_positions +
                    "vt 0.5 1\nvt 1 0.25\nvn 0 0 1\n"
                    "f 1 2 3\nf 1/1 2/2 3/1\nf 1//1 2//1 3//1\nf 1/2/1 2/2/1 3/1/1\nf 1/1/ 2// 3//1\n");
    const RawMesh& mesh = imported.mesh();
    EXPECT_THAT(mesh.uv_sets.at(0).values, ElementsAre(vec2(0.5, 1), vec2(1, 0.25), vec2(0)));
    EXPECT_THAT(mesh.uv_sets.at(0).indices, ElementsAre(2, 2, 2, 0, 1, 0, 2, 2, 2, 1, 1, 0, 0, 2, 2));
    EXPECT_THAT(mesh.normals.values, ElementsAre(vec3(0, 0, 1), vec3(0)));
    EXPECT_THAT(mesh.normals.indices, ElementsAre(1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 1, 1, 0));
}

TEST(ObjGeometry, NegativeIndicesCountBackFromTheirLine) {
    const std::string block = three_positions + "vn 0 0 1\nf -3//-1 -2//-1 -1//-1\n";
    const Imported imported = import_text(block + block + "f -6//-2 2//2 -1//-1\n");
    EXPECT_THAT(imported.mesh().corners, ElementsAre(0, 1, 2, 3, 4, 5, 0, 1, 5));
    EXPECT_THAT(imported.mesh().normals.indices, ElementsAre(0, 0, 0, 1, 1, 1, 0, 1, 1));
}

TEST(ObjGeometry, WhatFollowsFromThePositionNeedsNoIndices) {
    const Imported imported = import_text(three_positions +
                                          "v 1 1 0\nvt 0 0\nvt 1 1\nvn 0 0 1\nvn 0 1 0\n"
                                          "f 1/1/2 2/1/1 3/1/2\nf 3/1/2 2/2/1 4/1/1\n");
    const RawMesh& mesh = imported.mesh();
    EXPECT_THAT(mesh.normals.values, ElementsAre(vec3(0, 1, 0), vec3(0, 0, 1), vec3(0, 1, 0), vec3(0, 0, 1)));
    EXPECT_THAT(mesh.normals.indices, IsEmpty());
    EXPECT_THAT(mesh.uv_sets.at(0).indices, ElementsAre(0, 0, 0, 0, 1, 0));
}

TEST(ObjGeometry, FacesMayComeBeforeTheirPositions) {
    EXPECT_THAT(import_text("f 3 1 2\n" + three_positions).mesh().corners, ElementsAre(2, 0, 1));
}

TEST(ObjGeometry, KeepsPolygonsOfAnySize) {
    std::string large = "f";
    for (int i = 0; i < 40; ++i) large += " 2";
    const Imported imported = import_text(three_positions + "f 1 2 3\nf 1 2 3 1\n" + large + "\nf 1 2 3\n");
    EXPECT_THAT(imported.mesh().face_starts, ElementsAre(0, 3, 7, 47, 50));
}

TEST(ObjGeometry, UvsHaveOneToThreeNumbers) {
    const Imported imported = import_text(three_positions + "vt 0.5\nvt 1 2\nvt 3 4 5\nf 1/1 2/2 3/3\n");
    EXPECT_THAT(at_corners(imported.mesh(), imported.mesh().uv_sets.at(0)),
                ElementsAre(vec2(0.5, 0), vec2(1, 2), vec2(3, 4)));
}

std::vector<vec4> colors_of(const std::string& vertices) {
    const Imported imported = import_text(vertices + "f 1 2 3\n");
    return at_corners(imported.mesh(), imported.mesh().color_sets.at(0));
}

TEST(ObjGeometry, ReadsVertexColoursAsSrgb) {
    EXPECT_THAT(colors_of("v 0 0 0 0.5\nv 1 0 0 0.5 0 2\nv 0 1 0 0 1 0 0.25\n"),
                ElementsAre(vec4(1), test::IsNear(vec4(0.21404F, 0, 4.95385F, 1)), vec4(0, 1, 0, 0.25)));
    EXPECT_THAT(colors_of("v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0\n"),
                ElementsAre(vec4(1, 0, 0, 1), vec4(0, 1, 0, 1), vec4(1)));
}

TEST(ObjGeometry, WholeColoursAboveOneAreBytes) {
    EXPECT_THAT(colors_of("v 0 0 0 255 0 51\nv 1 0 0 0 255 0 51\nv 0 1 0\n"),
                ElementsAre(test::IsNear(vec4(1, 0, 0.033105F, 1)), vec4(0, 1, 0, 0.2F), vec4(1)));
}

TEST(ObjGeometry, ReadsPolypaint) {
    EXPECT_THAT(colors_of(three_positions + "#MRGB 00ff0000ff00ff00\n#MRGB ff000033\n"),
                ElementsAre(vec4(1, 0, 0, 1), vec4(0, 1, 0, 1), test::IsNear(vec4(0, 0, 0.033105F, 1))));
    EXPECT_THAT(warnings_of(import_text(three_positions + "#MRGB 00ff0000\nf 1 2 3\n")),
                ElementsAre(HasSubstr("there are 1 for 3 positions")));
}

TEST(ObjGeometry, EverySpellingGivesTheSameTriangle) {
    using namespace std::string_literals;
    for (const std::string& text : {
             "v 1 2 3\r\nv 4 5 6\r\nv 7 8 9\r\nf 1 2 3\r\n"s,
             "v 1 2 3\rv 4 5 6\rv 7 8 9\rf 1 2 3"s,
             "\xEF\xBB\xBFv 1 2 3\n\xEF\xBB\xBFv 4 5 6\nv 7 8 9\nf 1 2 3\n\x1A"s,
             "  v\t1\t2  3 \n\tv  4 5 6\t\n\n\nV 7 8 9\nf  1\t2  3 \n\n\0\n"s,
             "v 1 2 3 # \xB0\xA1\nv 4 5 6#x\n# C:\\art\\\nv 7 8 9 # D:\\\nf 1 2 3 # 4\0\0"s,
             "v 1 \\\n2 3\nv 4 5\\\r\n6\nv 7 8 9\nf \\ \n1 \\\n 2 3\n"s,
             "v +1 2. 0.3e1\nv 4.000000000000 .5E+1 06\nv 7 8 9 1\nf +1 02 0000000003\n"s,
         }) {
        SCOPED_TRACE(text);
        const Imported imported = import_text(text);
        EXPECT_THAT(imported.mesh().positions, ElementsAre(vec3(1, 2, 3), vec3(4, 5, 6), vec3(7, 8, 9)));
        EXPECT_THAT(imported.mesh().corners, ElementsAre(0, 1, 2));
        EXPECT_THAT(imported.warnings, IsEmpty());
    }
}

TEST(ObjGeometry, AppliesTheSourcesAxisAndUnit) {
    const Imported imported = import_text("v 2 4 6\nvn 0 0 1\nf 1//1 1//1 1//1\n",
                                          {.options = {.source_metres_per_unit = 0.5, .source_up = UpAxis::z}});
    EXPECT_THAT(imported.mesh().positions, ElementsAre(vec3(1, 3, -2)));
    EXPECT_THAT(imported.mesh().normals.values, ElementsAre(vec3(0, 1, 0)));
    EXPECT_EQ(imported.scene.source_metres_per_unit, 0.5);
}

TEST(ObjGeometry, WithoutFacesThereAreNoInstances) {
    EXPECT_THAT(import_text("").scene.instances, IsEmpty());
    EXPECT_THAT(import_text("o points\n" + three_positions).scene.instances, IsEmpty());
}

}  // namespace
}  // namespace kiln::offline::obj
