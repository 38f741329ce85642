#include "support.hpp"

namespace kiln::test {
namespace {

std::vector<std::string> node_names(const Dae& file) {
    std::vector<std::string> found;
    for (const offline::SceneNode& node : import_dae(file.text()).scene.nodes) found.push_back(node.name);
    return found;
}

TEST_F(Collada, TheLastStepOfAStackAppliesFirst) {
    const auto moved = [&](const std::string& steps) { return corners(saved({.nodes = tag("node", steps + show_g)})); };
    EXPECT_THAT(
        moved("<translate>5 0 0</translate><rotate>0 0 2 90</rotate><scale>2 -3 1</scale><translate>1 0 0</translate>"),
        are({{5, 2, 0}, {5, 4, 0}, {8, 2, 0}}));
    EXPECT_THAT(moved("<matrix>1 2 0 5 0 1 0 6 0 0 1 7 0 0 0 1</matrix>"), are({{5, 6, 7}, {6, 6, 7}, {7, 7, 7}}));
    EXPECT_THAT(moved("<scale>2 1 1</scale><rotate>0 0 1 90</rotate>"), are({{0, 0, 0}, {0, 1, 0}, {-2, 0, 0}}));
    EXPECT_THAT(moved("<lookat>3 0 0 0 0 0 0 1 0</lookat>"), are({{3, 0, 0}, {3, 0, -1}, {3, 1, 0}}));
    EXPECT_THAT(moved("<skew>45 0 1 0 1 0 0</skew>"), are({{0, 0, 0}, {1, 0, 0}, {1, 1, 0}}));
}

TEST_F(Collada, EachUpAxisBecomesY) {
    EXPECT_THAT(corners(saved({.asset = "<unit meter='2'/><up_axis>X_UP</up_axis>"})),
                are({{0, 0, 0}, {0, 2, 0}, {-2, 0, 0}}));
    EXPECT_THAT(corners(saved({.asset = "<up_axis> Z_UP </up_axis>"})), are({{0, 0, 0}, {1, 0, 0}, {0, 0, -1}}));
}

TEST_F(Collada, AnInnerAssetHasItsOwnUnit) {
    const Dae file{.geometries = "<asset><unit meter='2'/></asset>" + geometry("g", unit_triangle),
                   .nodes = tag("node", "<asset><unit meter='0.1'/></asset><translate>50 0 0</translate>" + show_g)};
    EXPECT_THAT(corners(saved(file)), are({{5, 0, 0}, {7, 0, 0}, {5, 2, 0}}));
}

TEST_F(Collada, CopiesOfALibraryNodeShareTheirMeshAndTheirAnimation) {
    const Dae file{.libraries = tag("library_nodes", Dae().nodes) +
                                tag("library_animations", animation("a", "n/t.Y", "0 1", "0 2")),
                   .nodes =
                       "<node id='a'><instance_node url='#n'/></node>"
                       "<node id='b'><translate>5 0 0</translate><instance_node url='a.dae#n'/></node>"};
    EXPECT_EQ(import_dae(file.text()).scene.meshes.size(), 1);
    EXPECT_THAT(at(saved(file), "animation", 1),
                are({{0, 2, 0}, {1, 2, 0}, {0, 3, 0}, {5, 2, 0}, {6, 2, 0}, {5, 3, 0}}));
}

TEST(ColladaNodes, ANodeWithoutANameGetsOne) {
    EXPECT_THAT(node_names({.nodes = "<node id='a' name='b'/><node id='c' sid='d'/><node sid='e'/><node/>"}),
                ElementsAre("b", "c", "e", "node3"));
}

TEST(ColladaNodes, AHiddenNodeHidesItsChildren) {
    const ImportedDae imported =
        import_dae(Dae{.nodes = "<node><node/><extra><technique "
                                "profile='FCOLLADA'><visibility>0.000000</visibility></technique></extra></node>"}
                       .text());
    EXPECT_TRUE(imported.scene.nodes.at(1).hidden);
}

TEST(ColladaNodes, WhatIsLeftOutIsCounted) {
    Dae file;
    file.nodes +=
        "<node><instance_light url='#l'/><instance_node url='other.dae#n'/><instance_geometry url='#gone'/></node>";
    EXPECT_THAT(
        import_dae(replaced(file.text(), "</visual_scene>", "</visual_scene><visual_scene><node/></visual_scene>"))
            .warnings,
        ElementsAre(HasSubstr("scenes other than"), HasSubstr("<instance_light>"), HasSubstr("another file"),
                    HasSubstr("refers to nothing")));
}

}  // namespace
}  // namespace kiln::test
