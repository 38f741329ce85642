// FBX 3000 to 5800. Such a file states no unit, so its lengths are centimetres.
#include "support.hpp"

namespace kiln::offline::fbx {
namespace {

using testing::AllOf;

/// `triangle`, with its last two points swapped in storage.
const std::string swapped_triangle = "Vertices: 100,0,0, 0,0,300, 0,200,0 PolygonVertexIndex: 0,2,-2 ";
const std::string two_faces = "Vertices: 0,0,0, 1,0,0, 0,1,0, 1,1,0 PolygonVertexIndex: 0,1,-3, 2,1,-4 ";

std::string channel(const std::string& name, const std::string& content) {
    return fmt::format("Channel: \"{}\" {{ {} }} ", name, content);
}

std::string triple(const std::string& name, double x, double y, double z) {
    const auto axis = [](const char* letter, double value) {
        return channel(letter, fmt::format("Default: {}", value));
    };
    return channel(name, axis("X", x) + axis("Y", y) + axis("Z", z));
}

std::string linear_keys(double from, double to) {
    return fmt::format("Default: {0} KeyVer: 4002 KeyCount: 2 Key: 0,{0},L,{2},{1},L ", from, to, ticks(2));
}

std::string model(const std::string& name, const std::string& content) {
    return fmt::format("Model: \"{}\" {{ Version: 194 {} }} ", name, content);
}

std::string take(const std::string& name, const std::string& models) {
    return fmt::format("Take: \"{}\" {{ LocalTime: 0,{} {} }} ", name, ticks(2), models);
}

File legacy(const std::string& models, const std::string& takes = "", int version = 5000) {
    return {.objects = models, .rest = takes, .version = version};
}

template <class T>
std::vector<T> at_corners(const RawMesh& from, const Attribute<T>& attribute) {
    std::vector<T> values;
    for (const std::uint32_t index : from.indices_of(attribute)) values.push_back(attribute.values[index]);
    return values;
}

std::vector<dvec3> drawn(const Imported& imported, int frame = -1) {
    const std::vector<dvec3> points = imported.points(0, frame);
    return {points.at(0), points.at(2), points.at(1)};
}

std::vector<const SceneMaterial*> materials_of_faces(const Scene& scene, std::size_t instance) {
    const RawMesh& shown = scene.meshes[scene.instances.at(instance).mesh];
    std::vector<const SceneMaterial*> materials;
    for (std::size_t face = 0; face < shown.face_count(); ++face) {
        const std::uint32_t slot = shown.face_slots.empty() ? 0 : shown.face_slots[face];
        materials.push_back(&scene.materials.at(scene.instances[instance].materials.at(slot)));
    }
    return materials;
}

File everything() {
    return legacy(
        model("Arm", swapped_triangle + R"(Normals: 1,0,0, 0,1,0, 0,0,1 Material: "Red" { Diffuse: 1,0,0 } Materials: 0
            Texture: "Skin" { FileName: "a.png" } Shape: "Wide" { Indexes: 0 Vertices: 100,0,0 }
            Link: "Bone" { Indexes: 0,1 Weights: 1,1 } Children: "Bone"
            GeometryUVInfo: { TextureUV: 0,0, 1,1 TextureUVVerticeIndex: 0,1,1 })") +
            model("Bone", channel("Transform", triple("T", 1, 2, 3))),
        take("Go", model("Arm", channel("Wide (Shape)", linear_keys(0, 100)))));
}

TEST(FbxLegacy, ModelsNameTheirChildrenAndKeepTransformsInChannels) {
    for (const int version : {3000, 4050, 5000}) {
        const std::string root = channel("Transform", triple("R", -90, 0, 0) + triple("S", 2, 2, 2));
        const std::string hand = channel("Transform", triple("T", 100, 200, 300) + triple("R", 10, 20, 30));
        const File file = legacy(
            model("Hand", swapped_triangle + hand) + model("Root", root + R"(Children: "Gone","Hand")"), "", version);
        const Imported imported = import_file(file);
        EXPECT_TRUE(
            is_triangle_at(drawn(imported), turn(-90, 0, 0) * scale(2, 2, 2) * move(1, 2, 3) * turn(10, 20, 30)));
        EXPECT_THAT(imported.warnings, IsEmpty());
        EXPECT_EQ(dump(import_bytes(as_binary(file, {.big_endian = true})).scene), dump(imported.scene));
    }
}

TEST(FbxLegacy, TextWithoutAVersionIsKnownByItsLayout) {
    const std::string text = as_text(legacy(model("A", swapped_triangle), "", 3000));
    EXPECT_TRUE(is_triangle_at(drawn(import_bytes(text.substr(text.find('\n')))), dmat4(1)));
}

TEST(FbxLegacy, Version5800RestsAsInItsCurrentTake) {
    const auto placed = [](const char* name, double x) {
        return model(name, channel("Transform", triple("T", x, 0, 0)));
    };
    const Imported imported =
        import_file(legacy(model("Model::A", swapped_triangle) + model("Model::B", "") + placed("Model::C", 700),
                           R"(Current: "Second" )" + take("First", placed("Model::A", 100) + placed("Model::B", 500)) +
                               take("Second", placed("Model::A", 200) + placed("Model::C", 900)),
                           5800));
    EXPECT_TRUE(near(imported.matrix("A"), move(2, 0, 0)));
    EXPECT_TRUE(near(imported.matrix("B"), move(5, 0, 0)));
    EXPECT_TRUE(near(imported.matrix("C"), move(7, 0, 0)));
}

TEST(FbxLegacy, TakesPlayAtTheRateInTheSettings) {
    const Imported imported = import_file(
        legacy(model("A", swapped_triangle),
               take("Go", model("A", channel("Transform", channel("T", channel("Y", linear_keys(0, 400))))))));
    EXPECT_EQ(imported.scene.clips.at(0).take, "Go");
    EXPECT_EQ(imported.scene.clips[0].frame_rate, 1);
    EXPECT_TRUE(is_triangle_at(drawn(imported, 1), move(0, 2, 0)));
}

TEST(FbxLegacy, PivotsApplyWhenEnabled) {
    for (const int enabled : {0, 1}) {
        const std::string pivots = fmt::format(
            "Pivots: {{ File: {{ RotationPivot: 100,0,0 PreRotation: 0,0,90 PivotEnabled: {} }} }}", enabled);
        EXPECT_TRUE(near(import_file(legacy(model("A", pivots))).matrix("A"),
                         enabled != 0 ? move(1, 0, 0) * turn(0, 0, 90) * move(-1, 0, 0) : dmat4(1)));
    }
}

TEST(FbxLegacy, HiddenAndInvisibleModelsAreFlagged) {
    const Scene scene =
        import_file(legacy(model("A", channel("Visibility", "Default: 100")) +
                           model("B", channel("Visibility", "Default: 0")) + model("C", R"(Hidden: "True")")))
            .scene;
    EXPECT_FALSE(scene.nodes.at(0).hidden);
    EXPECT_TRUE(scene.nodes.at(1).hidden);
    EXPECT_TRUE(scene.nodes.at(2).hidden);
}

TEST(FbxLegacy, TheCountOfNormalsGivesTheirMappingAndTheVersionBreaksATie) {
    const auto normals = [](const std::string& content, int version) {
        const Scene scene = import_file(legacy(model("A", content), "", version)).scene;
        std::string axes;
        for (const vec3& n : at_corners(scene.meshes.at(0), scene.meshes[0].normals))
            axes += n.x != 0 ? 'x' : n.y != 0 ? 'y' : 'z';
        return axes;
    };
    const std::string xyz = "Normals: 1,0,0, 0,1,0, 0,0,1";
    for (const int version : {5000, 5800}) {
        EXPECT_EQ(normals(two_faces + xyz + ", 1,0,0", version), "xyzzyx");
        EXPECT_EQ(normals(two_faces + xyz + ", 1,0,0, 1,0,0, 0,1,0", version), "xyzxxy");
    }
    EXPECT_EQ(normals(swapped_triangle + xyz, 5000), "xzy");
    EXPECT_EQ(normals(swapped_triangle + xyz, 5800), "xyz");
    EXPECT_THAT(error_of(legacy(model("A", two_faces + xyz + ", 1,0,0, 1,0,0"))),
                HasSubstr("has 5 entries where 6 are needed"));
}

TEST(FbxLegacy, UvsAndColoursAreByCornerOrByPoint) {
    const Scene scene = import_file(legacy(model("A", swapped_triangle + R"(
        GeometryUVInfo: { MappingInformationType: "ByPolygon" TextureUV: 0,0, 1,2 TextureUVVerticeIndex: 1,0,1 }
        VertexColorInfo: { MappingInformationType: "ByVertice" Colors: 1,0,0,1, 0,1,0,1, 0,0,1,0 })")))
                            .scene;
    const RawMesh& read = scene.meshes.at(0);
    EXPECT_THAT(at_corners(read, read.uv_sets.at(0)), ElementsAre(vec2(1, 2), vec2(0, 0), vec2(1, 2)));
    EXPECT_THAT(at_corners(read, read.color_sets.at(0)),
                ElementsAre(vec4(1, 0, 0, 1), vec4(0, 0, 1, 0), vec4(0, 1, 0, 1)));
}

TEST(FbxLegacy, AMaterialThatModelsRepeatIsStoredOnce) {
    const std::string glass = R"(Material: "A" { ShadingModel: "phong" Diffuse: 0,0.5,1 Specular: 0.25,0.25,0.25
                                                 Emissive: 1,0,0 Shininess: 8 Alpha: 0.5 } )";
    const std::string other = R"(Material: "A" { Diffuse: 1,1,0 } )";
    const Scene scene =
        import_file(
            legacy(model("A", two_faces + glass + other + R"(MaterialAssignation: "ByPolygon" Materials: 1,0)") +
                   model("B", swapped_triangle + glass + R"(MaterialAssignation: "AllSame" Materials: 0)")))
            .scene;
    ASSERT_EQ(scene.materials.size(), 2U);
    const SceneMaterial& shared = *materials_of_faces(scene, 1).at(0);
    EXPECT_EQ(materials_of_faces(scene, 0).at(1), &shared);
    EXPECT_EQ(materials_of_faces(scene, 0)[0]->diffuse.x, 1);
    EXPECT_THAT((std::vector{shared.diffuse.y, shared.specular.x, shared.emissive.x, shared.shininess, shared.opacity}),
                ElementsAre(0.5F, 0.25F, 1, 8, 0.5F));
}

TEST(FbxLegacy, EachVariantOfAMaterialsNameIsStoredOnce) {
    const auto painted = [](const char* name, const std::string& material) {
        return model(name, swapped_triangle + R"(Materials: 0 Material: "M" )" + material);
    };
    const std::string red = "{ Diffuse: 1,0,0 }", green = "{ Diffuse: 0,1,0 }";
    const Scene scene =
        import_file(legacy(painted("A", red) + painted("B", green) + painted("C", green) + painted("D", ""))).scene;
    EXPECT_EQ(scene.materials.size(), 2U);
    EXPECT_EQ(materials_of_faces(scene, 2).at(0)->diffuse.y, 1);
    EXPECT_EQ(materials_of_faces(scene, 3).at(0)->diffuse.x, 1);
}

TEST(FbxLegacy, TexturesBelongToPolygonsAndMayBeEmbedded) {
    const File file =
        legacy(R"(Media: { Video: { Clip: "Bark" { Filename: "bark.png" Content: "QUJD" } } })" +
               model("A", two_faces + R"(Material: "M" { Diffuse: 1,1,1 }
        Texture: "Leaf" { FileName: "leaf.png" Scaling: 2,3,1 WrapU: 1 } Texture: "Bark" { Media: "Bark" }
        TextureMode: "ByPolygon" TextureId: 1,0)") +
               model("B", swapped_triangle + R"(Texture: "Leaf" { FileName: "leaf.png" Scaling: 2,3,1 WrapU: 1 })"));
    const Scene scene = import_file(file).scene;
    const SceneTexture& bark = materials_of_faces(scene, 0).at(0)->textures.at(0);
    const SceneTexture& leaf = materials_of_faces(scene, 0).at(1)->textures.at(0);
    EXPECT_EQ(bark.role, TextureRole::diffuse);
    EXPECT_THAT(scene.images.at(bark.image).content, ElementsAre('A', 'B', 'C'));
    EXPECT_THAT(scene.images.at(leaf.image).wanted, ElementsAre("leaf.png"));
    EXPECT_EQ(leaf.scale.y, 3);
    EXPECT_EQ(leaf.wrap_u, Wrap::clamp);
    EXPECT_EQ(materials_of_faces(scene, 1).at(0)->textures.at(0).image, leaf.image);
}

TEST(FbxLegacy, LinksSkinTheirModel) {
    const std::string link = R"(Link: "Bone" { Indexes: 0,1,2 Weights: 1,1,1
        Transform: 1,0,0,0, 0,1,0,0, 0,0,1,0, -100,0,0,1 TransformLink: 1,0,0,0, 0,1,0,0, 0,0,1,0, 100,0,0,1 })";
    const Imported imported = import_file(
        legacy(model("A", swapped_triangle + link) + model("Bone", channel("Transform", triple("T", 100, 0, 0))),
               take("Go", model("Bone", channel("Transform", channel("R", channel("Z", linear_keys(0, 180))))))));
    EXPECT_TRUE(is_triangle_at(drawn(imported), dmat4(1)));
    EXPECT_TRUE(is_triangle_at(drawn(imported, 1), move(1, 0, 0) * turn(0, 0, 90) * move(-1, 0, 0)));
}

TEST(FbxLegacy, AShapesChannelHasASuffix) {
    const Scene scene =
        import_file(legacy(model("A", swapped_triangle + R"(Shape: "Wide" { Indexes: 2 Vertices: 100,0,0 })" +
                                          channel("Wide (Shape)", "Default: 25")),
                           take("Go", model("A", channel("Wide (Shape)", linear_keys(0, 100))))))
            .scene;
    EXPECT_EQ(scene.morphs.at(0).name, "Wide");
    EXPECT_EQ(scene.morphs[0].default_weight, 0.25F);
    EXPECT_EQ(scene.meshes.at(0).targets.at(0).deltas[0].index, 2U);
    EXPECT_EQ(scene.meshes[0].targets[0].deltas[0].position, vec3(1, 0, 0));
    EXPECT_THAT(scene.clips.at(0).weight_tracks.at(0).frames, ElementsAre(0, 0.5F, 1));
}

TEST(FbxLegacy, WhatIsLeftOutIsReported) {
    EXPECT_THAT(import_file(legacy(model("A", swapped_triangle + "GeometryLayer: { UVCount: 0 }") + model("A", "") +
                                   model("B", "NurbVersion: 200")))
                    .warnings,
                ElementsAre(HasSubstr("layers of textures and UVs"), HasSubstr("has the name of an earlier object"),
                            HasSubstr("NURBS")));
}

TEST(FbxLegacy, ConstraintsAndAdditiveLinksAreReported) {
    const std::string summary = "Summary: { ContentCount: { Constraint: 0 } } ";
    const std::string link = R"(Link: "B" { Mode: "Additive" Indexes: 0,1,2 Weights: 1,1,1 })";
    EXPECT_THAT(import_file(legacy(summary + model("A", swapped_triangle))).warnings, IsEmpty());
    EXPECT_THAT(import_file(legacy(model("A", swapped_triangle + link) + model("B", "") +
                                   R"(Constraints: { Group: "Global" { Constraint: "Aim" { Version: 100 } } })"))
                    .warnings,
                ElementsAre(HasSubstr("constraints were skipped"), HasSubstr("additive skin clusters")));
}

TEST(FbxLegacy, AModelsNameIsLimited) {
    EXPECT_EQ(error_of(legacy(model(std::string(4096, 'a'), ""))), "no error");
    EXPECT_THAT(error_of(legacy(model(std::string(4097, 'a'), ""))), HasSubstr("longer than 4096 bytes"));
}

TEST(FbxLegacy, TextNeedsNoTakesIfItHasTheSettingsThatFollowThem) {
    const std::string text = "; FBX 5.0.0 project file\n" + model("A", swapped_triangle);
    EXPECT_TRUE(is_triangle_at(drawn(import_bytes(text + "Settings: { TimeMode: 3 }")), dmat4(1)));
    EXPECT_THAT(error_of(text), HasSubstr("cut short"));
}

TEST(FbxLegacy, SourceUpAppliesUnlessARootTurnsTheScene) {
    const ImportOptions z_up{.source_up = UpAxis::z};
    const std::string mesh = model("A", swapped_triangle);
    const std::string root = model("Fbx_Root", channel("Transform", triple("R", -90, 0, 0)) + R"(Children: "A")");
    EXPECT_TRUE(is_triangle_at(drawn(import_file(legacy(mesh), z_up)), turn(-90, 0, 0)));
    EXPECT_TRUE(is_triangle_at(drawn(import_file(legacy(mesh + root), z_up)), turn(-90, 0, 0)));
}

TEST(FbxLegacy, FaultsAreNamedWithTheirLine) {
    EXPECT_THAT(error_of(legacy(model("A", R"(Children: "B")") + model("B", R"(Children: "A")"))),
                HasSubstr("its own ancestor"));
    EXPECT_THAT(error_of(legacy(
                    model("A", swapped_triangle + "GeometryUVInfo: { TextureUV: 0,0 TextureUVVerticeIndex: 0,0,7 }"))),
                AllOf(HasSubstr("model.fbx:11:"), HasSubstr("holds the index 7")));
    EXPECT_THAT(error_of(as_text(legacy(model("A", channel("Visibility", "Default: 1,5"))))),
                HasSubstr("decimal commas"));
}

TEST(FbxLegacy, ACutFileIsRefused) {
    const std::string binary = as_binary(everything()), text = as_text(everything());
    for (std::size_t size = 1; size < binary.size(); ++size)
        ASSERT_THAT(error_of(binary.substr(0, size)), HasSubstr("cut short")) << size;
    for (std::size_t size = 0; size <= text.rfind('}', text.find("Settings")); ++size)
        ASSERT_NE(error_of(text.substr(0, size)), "no error") << size;
}

TEST(FbxLegacy, ADamagedByteGivesASceneOrAFailure) {
    EXPECT_THAT(import_file(everything()).warnings, IsEmpty());
    const std::string whole = as_text(everything());
    std::size_t refused = 0;
    for (std::size_t at = 0; at < whole.size(); ++at) {
        std::string damaged = whole;
        damaged[at] = static_cast<char>(damaged[at] ^ 1);
        refused += error_of(damaged) != "no error";
    }
    EXPECT_GT(refused, 100U);
}

}  // namespace
}  // namespace kiln::offline::fbx
