#include <gmock/gmock.h>

#include <map>
#include <set>

#include "build/project.hpp"
#include "kiln/cook.hpp"
#include "sketch.hpp"
#include "support/files.hpp"
#include "support/models.hpp"
#include "support/near.hpp"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

SketchNode standing_for(const std::string& node, const std::string& source, const std::string& name = {}) {
    return {.name = node, .more = R"("extras":{"source":")" + source + R"(","source_name":")" + name + "\"}"};
}

class LevelReferences : public testing::Test {
protected:
    struct Result {
        std::set<std::string> cooked;
        std::string errors;
    };

    void save_level(const fs::path& path, const std::vector<SketchNode>& nodes) const {
        Sketch{{floor_soup(1)}, nodes}.save(folder_ / path);
    }

    void save_prop(const fs::path& path, float size = 1) const {
        Sketch{{box_soup(glm::vec3(size))}, {{"Prop", 0}}}.save(folder_ / path);
    }

    static Result result_of(const std::vector<offline::Report>& reports) {
        Result result;
        for (const offline::Report& report : reports) {
            const std::string name = report.source.filename().string();
            if (!report.failed && !report.up_to_date) result.cooked.insert(name);
            for (const auto& diagnostic : report.diagnostics.list()) result.errors += describe(diagnostic, name) + "\n";
        }
        return result;
    }

    Result convert(std::vector<fs::path> sources, offline::ConvertOptions options = {}) const {
        for (fs::path& source : sources) source = folder_ / source;
        options.output = folder_ / "cooked";
        return result_of(offline::convert(sources, options));
    }

    Result build() const {
        offline::Build built = offline::build({.folder = folder_.path()});
        if (!built.project.diagnostics.list().empty()) built.reports.push_back(built.project);
        return result_of(built.reports);
    }

    std::vector<std::string> stored_paths(const fs::path& model) const {
        const std::string bytes = read_file(folder_ / "cooked" / model);
        std::vector<std::string> paths;
        for (const Reference& reference : open_model(bytes).references()) paths.emplace_back(reference.path);
        return paths;
    }

    std::vector<std::string> models() const {
        std::vector<std::string> files = list_files(folder_ / "cooked");
        std::erase_if(files, [](const std::string& file) { return !file.ends_with(".kmesh"); });
        return files;
    }

    TempFolder folder_;
};

TEST_F(LevelReferences, ConvertCooksEachPropOnceAndDrawsNoPlaceholder) {
    write_file(folder_ / "kiln.toml", "");
    save_prop("a/Rock.gltf");
    save_prop("b/Rock.gltf");
    save_level("b/Pile.gltf", {standing_for("Top", "Rock.gltf"), standing_for("Foot", "../a/Rock.gltf")});
    SketchNode with_mesh = standing_for("One", "a/Rock.gltf");
    with_mesh.mesh = 0;
    save_level("Level.gltf", {with_mesh,
                              {"Copy", 0, 0},
                              {"UCX_Copy", 0, 0},
                              standing_for("Two", R"(//A\\rock.GLTF )"),
                              standing_for("Three", "b/Pile.gltf"),
                              {"Floor", 0}});
    EXPECT_EQ(convert({"Level.gltf"}).errors, "");
    EXPECT_THAT(models(), ElementsAre("Level.kmesh", "a/Rock.kmesh", "b/Pile.kmesh", "b/Rock.kmesh"));
    EXPECT_THAT(stored_paths("Level.kmesh"), ElementsAre("a/Rock.kmesh", "a/Rock.kmesh", "b/Pile.kmesh"));
    EXPECT_THAT(stored_paths("b/Pile.kmesh"), ElementsAre("Rock.kmesh", "../a/Rock.kmesh"));
    const std::string bytes = read_file(folder_ / "cooked/Level.kmesh");
    EXPECT_EQ(open_model(bytes).instances().size(), 1U);
    EXPECT_EQ(open_model(bytes).colliders().size(), 0U);
    EXPECT_TRUE(cook_file(folder_ / "Level.gltf") == bytes);

    EXPECT_THAT(convert({"Level.gltf"}).cooked, IsEmpty());
    save_prop("b/Rock.gltf", 2);
    EXPECT_THAT(convert({"Level.gltf"}).cooked, ElementsAre("Rock.gltf"));
    EXPECT_EQ(convert({"Level.gltf", "b/Pile.gltf"}).errors, "");
    EXPECT_EQ(stored_paths("Level.kmesh")[2], "Pile.kmesh");
}

TEST_F(LevelReferences, OtherTextInSourceIsNoReference) {
    save_level("Level.gltf", {standing_for("A", "https://example.com/Rock.glb"), standing_for("B", "sounds/fire.wav"),
                              standing_for("C", "A scan, 2021")});
    EXPECT_EQ(convert({"Level.gltf"}).errors, "");
    EXPECT_THAT(stored_paths("Level.kmesh"), IsEmpty());
}

TEST_F(LevelReferences, AModelThatSaysWhereItCameFromKeepsItsMeshes) {
    save_prop("raw/Chair.gltf");
    const auto cook_chair = [&](const std::string& source, const std::vector<SketchNode>& others = {}) {
        std::vector<SketchNode> nodes{standing_for("Root", source), {"Seat", 0, 0}};
        nodes.insert(nodes.end(), others.begin(), others.end());
        save_level("Chair.gltf", nodes);
        return convert({"Chair.gltf"}).errors;
    };
    const auto drawn = [&] { return open_model(read_file(folder_ / "cooked/Chair.kmesh")).instances().size(); };
    for (const char* source : {"Chair.gltf", "chair.fbx", "raw/Chair.gltf", "D:/scans/0042.obj"}) {
        EXPECT_EQ(cook_chair(source), "") << source;
        EXPECT_EQ(drawn(), 1U) << source;
        EXPECT_THAT(models(), ElementsAre("Chair.kmesh"));
    }
    // This may also be a level of one placeholder, with a slip in its path.
    EXPECT_THAT(cook_chair("Scan.gltf"), HasSubstr("warning[bad-reference]: node \"Root\""));
    EXPECT_EQ(drawn(), 1U);
    EXPECT_THAT(cook_chair("Scan.gltf", {{"Floor", 0}}), HasSubstr("error[bad-reference]"));
    EXPECT_THAT(cook_chair("Scan.gltf", {standing_for("Marker", "Scan.gltf")}), HasSubstr("error[bad-reference]"));
    cook_chair("Scan.gltf");
    save_prop("Scan.gltf");
    EXPECT_EQ(convert({"Chair.gltf"}).errors, "");
    EXPECT_EQ(drawn(), 0U);
}

TEST_F(LevelReferences, APropMayNotKeepAnotherUnitThanItsLevel) {
    write_file(folder_ / "Rock.dae", R"(<COLLADA version="1.4.1"><asset><unit meter="0.01"/></asset>
        <library_visual_scenes><visual_scene id="s"><node name="Top"/></visual_scene></library_visual_scenes>
        <scene><instance_visual_scene url="#s"/></scene></COLLADA>)");
    save_prop("Tree.gltf");
    const offline::ConvertOptions own_units{.cook = {.units = offline::Units::source}};
    save_level("Level.gltf", {standing_for("A", "Tree.gltf")});
    EXPECT_EQ(convert({"Level.gltf"}, own_units).errors, "");
    save_level("Level.gltf", {standing_for("A", "Rock.dae")});
    EXPECT_THAT(convert({"Level.gltf"}, own_units).errors,
                HasSubstr("node \"A\" stands for Rock.dae, whose source has another unit"));
    EXPECT_EQ(convert({"Level.gltf"}).errors, "");
}

TEST_F(LevelReferences, OnlyWhatMovesGetsABoneTexture) {
    Sketch{{box_soup(glm::vec3(1))}, {{"Hero", 0}}, 0}.save(folder_ / "Hero.gltf");
    Sketch{{}, {{"Door"}, standing_for("A", "Rock.gltf")}, 0}.save(folder_ / "Level.gltf");
    save_prop("Rock.gltf");
    const auto textures = [&] {
        std::vector<std::string> files = list_files(folder_ / "cooked");
        std::erase_if(files, [](const std::string& file) { return !file.ends_with(".kbones"); });
        return files;
    };
    const offline::ConvertOptions baking{.bone_texture = true};
    EXPECT_THAT(convert({"Level.gltf"}, baking).errors, HasSubstr("warning[skipped]: the file has no mesh"));
    EXPECT_THAT(convert({"Rock.gltf"}, baking).errors, HasSubstr("warning[clip-missing]"));
    EXPECT_EQ(convert({"Level.gltf", "Hero.gltf", "Rock.gltf"}, baking).errors, "");
    EXPECT_THAT(textures(), ElementsAre("Hero.kbones"));
    fs::remove_all(folder_ / "cooked");
    write_file(folder_ / "kiln.toml", "bone-texture = true\n");
    EXPECT_EQ(build().errors, "");
    EXPECT_THAT(textures(), ElementsAre("Hero.kbones"));
}

TEST_F(LevelReferences, TheSettingLinksWithoutLookingOrIgnores) {
    save_level("Level.gltf", {standing_for("A", "../props/Gone.fbx", "Far")});
    EXPECT_EQ(convert({"Level.gltf"}, {.cook = {.references = offline::References::link}}).errors, "");
    EXPECT_THAT(stored_paths("Level.kmesh"), ElementsAre("../props/Far.kmesh"));
    EXPECT_EQ(convert({"Level.gltf"}, {.cook = {.references = offline::References::ignore}}).errors, "");
    EXPECT_THAT(stored_paths("Level.kmesh"), IsEmpty());
}

TEST_F(LevelReferences, APropMustLieInTheLevelsFolderOrTheProject) {
    save_prop("props/Rock.gltf");
    save_prop(".private/Rock.gltf");
    save_level("maps/Level.gltf", {standing_for("A", "../props/Rock.gltf")});
    EXPECT_THAT(convert({"maps/Level.gltf"}).errors, AllOf(HasSubstr("\"A\""), HasSubstr("outside")));
    fs::create_directory_symlink("../props", folder_ / "maps/linked");
    save_level("maps/Linked.gltf", {standing_for("A", "linked/Rock.gltf")});
    EXPECT_THAT(convert({"maps/Linked.gltf"}).errors, HasSubstr("outside"));
    EXPECT_THAT(models(), IsEmpty());

    write_file(folder_ / "kiln.toml", "");
    EXPECT_EQ(convert({"maps/Level.gltf"}).errors, "");
    EXPECT_THAT(models(), ElementsAre("Level.kmesh", "props/Rock.kmesh"));
    save_level("maps/Level.gltf", {standing_for("A", ".private/Rock.gltf")});
    EXPECT_THAT(convert({"maps/Level.gltf"}).errors, HasSubstr("outside"));
}

TEST_F(LevelReferences, ALevelIsStaleOnlyWhenItsPropsMove) {
    save_prop("props/Rock.gltf");
    save_level("maps/Level.gltf", {standing_for("Near", "../props/Rock.gltf"), standing_for("Far", "props/Rock.gltf")});
    EXPECT_EQ(build().errors, "");
    EXPECT_THAT(stored_paths("maps/Level.kmesh"), ElementsAre("../props/Rock.kmesh", "../props/Rock.kmesh"));
    save_prop("props/Rock.gltf", 2);
    EXPECT_THAT(build().cooked, ElementsAre("Rock.gltf"));

    write_file(folder_ / "kiln.toml", "[[asset]]\nfiles = 'Rock.gltf'\nname = 'Stone'\n");
    EXPECT_THAT(build().cooked, ElementsAre("Level.gltf", "Rock.gltf"));
    EXPECT_EQ(stored_paths("maps/Level.kmesh")[0], "../props/Stone.kmesh");

    write_file(folder_ / "kiln.toml", "[[asset]]\nfiles = 'Rock.gltf'\nspace = 'opengl'\n");
    EXPECT_THAT(build().errors, HasSubstr("another format, space or unit"));
    write_file(folder_ / "kiln.toml", "exclude = 'props'\n");
    EXPECT_THAT(build().errors, AllOf(HasSubstr("\"Near\""), HasSubstr("does not cook")));
    fs::remove(folder_ / "kiln.toml");
    EXPECT_EQ(build().errors, "");
    fs::rename(folder_ / "props/Rock.gltf", folder_ / "props/Boulder.gltf");
    EXPECT_THAT(build().errors, AllOf(HasSubstr("error[bad-reference]: node \"Near\""), HasSubstr("no such file")));
}

TEST_F(LevelReferences, ACircleFailsAndNeverReachesTheDisk) {
    save_level("A.gltf", {standing_for("ToB", "B.gltf")});
    save_level("B.gltf", {standing_for("ToC", "C.gltf")});
    save_prop("C.gltf");
    EXPECT_EQ(build().errors, "");
    save_level("C.gltf", {standing_for("ToA", "A.gltf")});
    for (const Result& result : {build(), convert({"B.gltf"})}) {
        EXPECT_THAT(result.errors, AllOf(HasSubstr("\"ToA\""), HasSubstr("\"ToB\""), HasSubstr("\"ToC\""),
                                         HasSubstr("C.gltf -> A.gltf -> B.gltf -> C.gltf")));
    }
    EXPECT_THAT(stored_paths("C.kmesh"), IsEmpty());
    save_level("C.gltf", {standing_for("Self", "C.gltf")});
    EXPECT_THAT(build().errors, AllOf(HasSubstr("\"Self\""), HasSubstr("this very file")));
    save_prop("C.gltf", 2);
    EXPECT_THAT(build().cooked, ElementsAre("C.gltf"));
}

TEST_F(LevelReferences, NoLevelIsWrittenThatNamesNoModel) {
    write_file(folder_ / "Rock.gltf", "{");
    save_level("Level.gltf", {standing_for("A", "Rock.gltf")});
    EXPECT_THAT(convert({"Level.gltf"}).errors,
                HasSubstr("node \"A\" stands for Rock.gltf, which could not be cooked"));
    EXPECT_THAT(models(), IsEmpty());
}

TEST_F(LevelReferences, AVariantIsTheSameSourceUnderAnotherName) {
    save_prop("Rock.gltf");
    save_level("Level.gltf", {standing_for("A", "Rock.gltf"), standing_for("B", "Rock.gltf", "Rock_solid")});
    EXPECT_THAT(build().errors, AllOf(HasSubstr("\"B\""), HasSubstr("variant = \"Rock_solid\"")));
    const std::string variant = "[[asset]]\nfiles = 'Rock.gltf'\nvariant = '*_solid'\n";
    write_file(folder_ / "kiln.toml", variant + "collision = 'hull'\n");
    EXPECT_EQ(build().errors, "");
    EXPECT_THAT(stored_paths("Level.kmesh"), ElementsAre("Rock.kmesh", "Rock_solid.kmesh"));
    const auto colliders = [&](const char* file) { return open_model(read_file(folder_ / file)).colliders().size(); };
    EXPECT_EQ(colliders("cooked/Rock.kmesh"), 0U);
    EXPECT_EQ(colliders("cooked/Rock_solid.kmesh"), 1U);

    write_file(folder_ / "kiln.toml", variant + "collision = 'box'\n");
    const offline::Build built = offline::build({.folder = folder_.path()});
    EXPECT_EQ(std::ranges::count(built.reports, false, &offline::Report::up_to_date), 1);

    fs::remove(folder_ / "kiln.toml");
    fs::remove(folder_ / "Level.gltf");
    EXPECT_EQ(build().errors, "");
    EXPECT_THAT(models(), ElementsAre("Rock.kmesh"));
    write_file(folder_ / "kiln.toml", "[[asset]]\nfiles = 'Rock.gltf'\nvariant = 'rock'\n");
    EXPECT_THAT(build().errors, HasSubstr("the name that the source has already"));
}

TEST_F(LevelReferences, ConvertKeepsARecordForEachName) {
    save_prop("Rock.gltf");
    const offline::ConvertOptions big{.cook = {.scale = 2}, .name = "Big"};
    EXPECT_THAT(convert({"Rock.gltf"}).cooked, ElementsAre("Rock.gltf"));
    EXPECT_THAT(convert({"Rock.gltf"}, big).cooked, ElementsAre("Rock.gltf"));
    EXPECT_THAT(convert({"Rock.gltf"}).cooked, IsEmpty());
    EXPECT_THAT(convert({"Rock.gltf"}, big).cooked, IsEmpty());
    EXPECT_THAT(models(), ElementsAre("Big.kmesh", "Rock.kmesh"));
}

TEST_F(LevelReferences, AGameThatCooksALevelGetsItsProps) {
    save_prop("props/Rock.gltf");
    save_level("Level.gltf", {standing_for("A", "props/Rock.gltf")});
    const CookResult level = kiln::cook(folder_ / "Level.gltf");
    ASSERT_TRUE(level.model) << level.messages;
    EXPECT_TRUE(exists(level.folder / level.model->references()[0].path));
    write_file(folder_ / "props/Rock.gltf", "{");
    EXPECT_THAT(kiln::cook(folder_ / "Level.gltf").messages, HasSubstr("Rock.gltf"));
}

TEST_F(LevelReferences, BlendersFbxAndGltfPlacePropsMarkersAndSocketsAlike) {
    const auto placements = [](const char* file) {
        const std::string bytes = cook_file(in_repository("samples/level") / file);
        const Model model = open_model(bytes);
        std::map<std::string, glm::vec3> found;
        for (const Reference& reference : model.references()) {
            found[std::string(model.nodes()[reference.node].name)] =
                to_glm(transform_point(rest_matrices(model)[reference.node], {1, 2, 3}));
        }
        for (std::size_t i = 0; i < model.nodes().size(); ++i) {
            const Node node = model.nodes()[i];
            if (node.socket || node.name == "Spawn")
                found[std::string(node.name)] = to_glm(transform_point(rest_matrices(model)[i], {1, 2, 3}));
        }
        return found;
    };
    const auto from_fbx = placements("Courtyard.fbx"), from_gltf = placements("Courtyard_glTF.glb");
    ASSERT_TRUE(from_gltf.contains("Spawn"));
    for (const auto& [name, point] : from_gltf) EXPECT_THAT(from_fbx.at(name), IsNear(point)) << name;
}

}  // namespace
}  // namespace kiln::test
