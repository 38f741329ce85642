// Classic output, drawn by the engines' formulas, against the native runtime.
#include <set>

#include "engine.hpp"
#include "import/fbx/support.hpp"

namespace kiln::test::engine {
namespace {

using namespace offline::fbx;
using offline::fbx::property;

std::string place(const std::string& translation, const std::string& rotation = "0,0,0",
                  const std::string& scaling = "1,1,1") {
    return property("Lcl Translation", translation) + property("Lcl Rotation", rotation) +
           property("Lcl Scaling", scaling);
}

std::string cluster(const std::string& weights, const dmat4& bone, const dmat4& mesh) {
    std::string text = "Indexes: [0,1,2] Weights: [" + weights + "] ";
    for (const auto& [name, value] : {std::pair("Transform", inverse(bone) * mesh), std::pair("TransformLink", bone)}) {
        text += fmt::format("{}: [", name);
        for (int i = 0; i < 16; ++i) text += fmt::format("{:.17f},", value[i / 4][i % 4]);
        text += "] ";
    }
    return text;
}

/// Hips (10) > Spine (11) > Head (12). The take turns the hips and head, with keys only at its ends.
File skeleton(File file = {}, bool with_take = true) {
    file.model(10, "Hips", 0, place("0,1,0", "0,20,0"))
        .model(11, "Spine", 10,
               place("0,0.5,0", "0,0,35") + property("RotationActive", "1") + property("PreRotation", "10,0,0"))
        .model(12, "Head", 11, place("0,0.4,0", "15,0,0"));
    if (!with_take) return file;
    file.stack(100, "Nod", 0, 3).animate(110, 101, 10, "Lcl Rotation", {"", keys({{0, 0}, {3, 90}})});
    file.animate(120, 101, 10, "Lcl Translation", {keys({{0, 0}, {3, 2}})});
    return file.animate(130, 101, 12, "Lcl Rotation", {keys({{0, 0}, {3, -60}})});
}

const dmat4 hips_bind = move(0, 1, 0), spine_bind = move(0, 1.5, 0), head_bind = move(0, 1.9, 0);

/// A triangle on all three joints, with ids from `id`. None of them rests where it was bound.
void add_skin(File& file, int id, const std::string& name, const dmat4& head = head_bind) {
    const dmat4 mesh = move(0.25, 0, 0) * turn(0, 0, 10);
    file.model(id, name, 0, place("0.25,0,0", "0,0,10")).geometry(id + 1, id);
    file.object("Deformer", id + 2, "", "Skin").link(id + 2, id + 1);
    const std::array clusters{cluster("0.7,0.1,0.2", hips_bind, mesh), cluster("0.2,0.6,0.1", spine_bind, mesh),
                              cluster("0.1,0.3,0.7", head, mesh)};
    for (int i = 0; i < 3; ++i) {
        file.object("Deformer", id + 3 + i, "", "Cluster", clusters.at(static_cast<std::size_t>(i)));
        file.link(id + 3 + i, id + 2).link(10 + i, id + 3 + i);
    }
}

File character(File file = {}, bool with_take = true) {
    file = skeleton(file, with_take);
    add_skin(file, 20, "Body");
    return file.model(30, "Hat", 12, place("0,0.3,0", "0,45,0", "0.2,0.2,0.2")).geometry(31, 30);
}

class ClassicOutput : public Classic {
protected:
    Model cook(const File& file, Arguments arguments = {}) {
        write("a.fbx", as_text(file));
        arguments.insert(arguments.begin(), {"convert", "a.fbx", "-o", "out", "--format", "classic"});
        warnings = run(arguments).err;
        return model("out/a.mesh");
    }

    void expect_plays_own(const Model& cooked, float unit = 1) const {
        expect_plays(cooked, "out/a.clip", {"a.fbx", "--clip", "Nod"}, unit);
    }

    std::string warnings;
};

std::string sample(const std::string& path) {
    return in_repository("samples/" + path).string();
}

void expect_well_formed(const Model& model) {
    EXPECT_EQ(model.bones.at(0).index, -1);
    EXPECT_EQ(model.bones[0].transform, glm::mat4(1));
    std::set<std::string> names;
    int position = 0;
    for (const Bone& bone : model.bones) {
        EXPECT_TRUE(position == 0 || bone.index == position);
        EXPECT_TRUE(bone.parent == -1 || (bone.parent > 0 && bone.parent < position));
        EXPECT_TRUE(!bone.name.empty() && names.insert(bone.name).second) << bone.name;
        EXPECT_TRUE(std::isnormal(determinant(bone.transform))) << bone.name;
        ++position;
    }
    for (const Mesh& mesh : model.meshes) {
        ASSERT_GT(mesh.bone, 0);
        ASSERT_FALSE(mesh.indices.empty());
        for (const Vertex& v : mesh.vertices) {
            ASSERT_NEAR(length(v.normal), 1, 1e-4);
            ASSERT_NEAR(length(v.tangent), 1, 1e-4);
            ASSERT_NEAR(dot(v.tangent, v.normal), 0, 1e-4);
            ASSERT_TRUE(v.weights.x >= v.weights.y && v.weights.y >= v.weights.z && v.weights.z >= v.weights.w);
            ASSERT_NEAR(dot(v.weights, vec4(1)), v.weights.x == 0 ? 0 : 1, 1e-5);
        }
        for (const Part& part : mesh.parts) {
            for (std::size_t i = part.first_index; i < part.first_index + part.index_count; i += 3) {
                ASSERT_LT(mesh.indices[i] - part.first_vertex, part.vertex_count);
                const auto corner = [&](std::size_t k) { return mesh.vertices[mesh.indices[i + k]]; };
                const vec3 face =
                    cross(corner(1).position - corner(0).position, corner(2).position - corner(0).position);
                ASSERT_GE(dot(face, corner(0).normal + corner(1).normal + corner(2).normal), -1e-6);
            }
        }
    }
}

TEST_F(ClassicOutput, StillSamplesKeepEachMaterialsTrianglesInBothLayouts) {
    for (const auto& [source, unit] : {std::pair("house/House.obj", 1.0F), std::pair("tank/Tank.fbx", 0.01F)}) {
        const Picture native = exported({sample(source)});
        for (const bool parts : {false, true}) {
            run({"convert", sample(source), "-o", "out", "--name", "m", "--format",
                 parts ? "classic-parts" : "classic"});
            const Model cooked = load_model(root / "out/m.mesh", parts);
            expect_well_formed(cooked);
            EXPECT_TRUE(same(draw(cooked, unit), native)) << source;
            const std::vector<Material> materials = load_materials(root / (parts ? "out/m.material" : "out/m.xml"));
            for (const Mesh& mesh : cooked.meshes) {
                EXPECT_EQ(mesh.vertices[0].weights, vec4(0));
                for (const Part& part : mesh.parts)
                    EXPECT_EQ(std::ranges::count(materials, part.material, &Material::name), 1);
            }
            EXPECT_TRUE(std::ranges::any_of(materials, [&](const Material& material) {
                return is_regular_file(root / "out" / material.files[0]);
            }));
            remove_all(root / "out");
        }
    }
}

TEST_F(ClassicOutput, VerticesAreWeldedAndTangentsFollowU) {
    write("q.obj",
          "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 0\nvt 0 0\nvt 0 1\nvt -1 1\nvt -1 0\n"
          "f 1/1 2/2 3/3\nf 5/1 3/3 4/4\n");
    run({"convert", "q.obj", "-o", "out", "--format", "classic"});
    const Mesh mesh = model("out/q.mesh").meshes.at(0);
    ASSERT_EQ(mesh.vertices.size(), 4U);
    for (const Vertex& vertex : mesh.vertices) EXPECT_LT(distance(vertex.tangent, vec3(0, -1, 0)), 1e-5);
    EXPECT_EQ(load_materials(root / "out/q.xml").at(0).name, "DefaultMaterial");
}

TEST_F(ClassicOutput, TheRobotPlaysItsOwnTakesAndASeparateOne) {
    const std::string robot = sample("robot/Robot.fbx"), wave = sample("robot/Wave.fbx");
    EXPECT_THAT(run({"convert", robot, wave, "-o", "out", "--format", "classic"}).err, HasSubstr("blend shapes"));
    EXPECT_THAT(output_names(),
                ElementsAre("Robot.clip", "Robot.mesh", "Robot.png", "Robot.xml", "Robot@Walk.clip", "Wave.clip"));
    const Model cooked = model("out/Robot.mesh");
    expect_well_formed(cooked);
    EXPECT_TRUE(same(draw(cooked, 0.01F), exported({robot})));
    expect_plays(cooked, "out/Robot@Walk.clip", {robot, "--clip", "Walk"}, 0.01F, 17);
    expect_plays(cooked, "out/Wave.clip", {robot, "--clip", wave}, 0.01F, 40);

    run({"convert", wave, "-o", "later", "--format", "classic", "--skeleton", "out/Robot.mesh"});
    expect_plays(cooked, "later/Wave.clip", {robot, "--clip", wave}, 0.01F, 40);
}

TEST_F(ClassicOutput, BonesHoldTheBindPoseWhenTheRestPoseDiffers) {
    const Model cooked = cook(character());
    expect_well_formed(cooked);
    EXPECT_THAT(cooked.bone_names(), ElementsAre("RootNode", "Hips", "Spine", "Head", "Hat", "Body"));
    EXPECT_TRUE(near(cooked.bone("Spine").transform, spine_bind));
    EXPECT_TRUE(near(cooked.bone("Head").transform, head_bind));
    for (const Mesh& mesh : cooked.meshes)
        EXPECT_EQ(cooked.bones.at(static_cast<std::size_t>(mesh.bone)).transform, glm::mat4(1));
    expect_plays_own(cooked);
    EXPECT_EQ(warnings, "");
}

TEST_F(ClassicOutput, AZUpSourceInInchesStandsUpAndKeepsItsUnit) {
    const File z_up{.settings = property("UpAxis", "2") + property("FrontAxis", "1") + property("FrontAxisSign", "-1") +
                                property("UnitScaleFactor", "2.54")};
    const Model cooked = cook(character(z_up));
    expect_well_formed(cooked);
    EXPECT_LT(distance(vec3(cooked.bone("Hips").transform[3]), vec3(0, 0, 1)), 1e-5);
    expect_plays_own(cook(character(z_up), {"--units", "cm"}), 0.01F);
    expect_plays_own(cook(character(z_up)), 0.0254F);
}

TEST_F(ClassicOutput, AJointThatTwoSkinsBindDifferentlyGetsOneMoreBone) {
    File file = character();
    add_skin(file, 40, "Shirt");
    add_skin(file, 50, "Scarf", head_bind * turn(0, 50, 0));
    const Model cooked = cook(file);
    EXPECT_THAT(cooked.bone_names(),
                ElementsAre("RootNode", "Hips", "Spine", "Head", "Hat", "Body", "Shirt", "Scarf", "Head$bind"));
    expect_plays_own(cooked);
}

/// Mirrored parts, two of one name, one called as the root is, and a shared mesh under different geometric transforms.
File machine(bool with_take) {
    File file = skeleton({}, with_take);
    file.model(20, "Wheel", 11, place("1,0,0", "0,30,0", "-1,2,1")).geometry(21, 20);
    file.model(22, "Wheel", 12, place("-1,0,0") + property("GeometricTranslation", "0,0,2")).link(21, 22);
    file.model(23, "RootNode", 20, place("0,1,0", "20,0,40") + property("GeometricScaling", "1,-1,1")).link(21, 23);
    return file;
}

TEST_F(ClassicOutput, RigidPartsAreRightStillAndAnimatedAndHelpersTakeNoBones) {
    for (const bool with_take : {false, true}) {
        const Model cooked = cook(machine(with_take));
        expect_well_formed(cooked);
        EXPECT_EQ(cooked.bones.size(), with_take ? 8U : 7U);  // The eighth is the identity that holds the meshes.
        EXPECT_TRUE(same(draw(cooked), exported({"a.fbx"})));
        if (with_take) expect_plays_own(cooked);
    }
}

TEST_F(ClassicOutput, AStillModelGetsWeightsWhenItsClipsAreConvertedWithIt) {
    write("Nod.fbx", as_text(skeleton()));
    cook(machine(false));
    EXPECT_THAT(run({"convert", "Nod.fbx", "-o", "x", "--format", "classic", "--skeleton", "out/a.mesh"}).err,
                HasSubstr("no weights"));
    EXPECT_THAT(convert({"Nod.fbx", "--format", "classic", "--skeleton", "a.fbx"}), Exits(0, ""));
    const std::string alone = read_file(root / "out/Nod.clip");
    EXPECT_THAT(convert({"a.fbx", "Nod.fbx", "--format", "classic"}), Exits(0, ""));
    EXPECT_EQ(read_file(root / "out/Nod.clip"), alone);
    expect_plays(model("out/a.mesh"), "out/Nod.clip", {"a.fbx", "--clip", "Nod.fbx"});
}

TEST_F(ClassicOutput, NodesOfOneNameFindTheirBonesInAMesh) {
    File file = machine(true);
    file.animate(140, 101, 22, "Lcl Rotation", {keys({{0, 0}, {3, 170}})});
    const Model cooked = cook(file.animate(150, 101, 23, "Lcl Translation", {keys({{0, 0}, {3, 1}})}));
    EXPECT_EQ(run({"convert", "a.fbx", "-o", "later", "--format", "classic", "--skeleton", "out/a.mesh"}).err, "");
    expect_plays(cooked, "later/a.clip", {"a.fbx", "--clip", "Nod"});
}

TEST_F(ClassicOutput, AnEmbeddedImageIsExtractedUnderItsBareName) {
    File file;
    file.model(1, "A").geometry(2, 1).object("Material", 3, "Paint", "").link(3, 1);
    file.object("Texture", 4, "", "", R"(FileName: "D:\art\hull.png")").link(4, 3, "DiffuseColor");
    file.object("Video", 5, "", "Clip", R"(Filename: "D:\art\hull.png" Content: "iVBORw0KGgpoaSE=")").link(5, 4);
    cook(file);
    EXPECT_THAT(load_materials(root / "out/a.xml").at(0).files, ElementsAre("hull.png", "", ""));
    EXPECT_EQ(read_file(root / "out/hull.png"), "\x89PNG\r\n\x1A\nhi!");
}

TEST_F(ClassicOutput, APartThatRestsAtZeroScaleStillGrows) {
    File file = skeleton();
    file.model(20, "Flash", 12, place("0,1,0", "0,0,0", "0,0,0")).geometry(21, 20);
    const std::string grow = keys({{0, 0.5}, {3, 2}});
    const Model cooked = cook(file.animate(140, 101, 20, "Lcl Scaling", {grow, grow, grow}));
    expect_well_formed(cooked);
    expect_plays_own(cooked);

    file.model(22, "Spark", 20, place("1,0,0")).model(23, "Smoke", 22, place("1,0,0"));
    const Model longer = cook(file.model(24, "Ash", 23, place("1,0,0")).link(21, 24));
    EXPECT_EQ(run({"convert", "a.fbx", "-o", "later", "--format", "classic", "--skeleton", "out/a.mesh"}).err, "");
    expect_plays(longer, "later/a.clip", {"a.fbx", "--clip", "Nod"});

    const Model flat = cook(File().model(20, "Decal", 0, place("0,1,0", "0,30,0", "2,1,0")).geometry(21, 20));
    EXPECT_TRUE(std::isnormal(determinant(flat.bone("Decal").transform)));
    EXPECT_TRUE(same(draw(flat), exported({"a.fbx"})));
}

TEST_F(ClassicOutput, BlendShapesStayAtTheirDefaultWeightsWithAWarning) {
    File file = character();
    file.object("Deformer", 60, "", "BlendShape").link(60, 21);
    file.object("Deformer", 61, "Smile", "BlendShapeChannel", "DeformPercent: 40 FullWeights: [100]").link(61, 60);
    file.object("Geometry", 62, "", "Shape", "Indexes: [1] Vertices: [0,1,0]").link(62, 61);
    const Model plain = cook(character()), cooked = cook(file);
    EXPECT_THAT(warnings, AllOf(HasSubstr("classic-limit"), HasSubstr("blend shapes")));
    EXPECT_FALSE(same(draw(plain), draw(cooked)));
    expect_plays_own(cooked);
}

TEST_F(ClassicOutput, AScanInMapCoordinatesSaysWhereItWas) {
    write_file(root / "scan.obj", "v 500000 0 0\nv 500001 0 0\nv 500000 1 0\nf 1 2 3\n");
    const Outcome outcome = run_kiln(root.path(), {"convert", "scan.obj", "--format", "classic", "-o", "out"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("classic-limit"), HasSubstr("moved from (50000")));
}

TEST_F(ClassicOutput, ClipsHaveWholeFramesAndAFullTrackForEveryBone) {
    const Model cooked = cook(character(), {"--fps", "2.5"});
    const Clip clip = load_clip(root / "out/a.clip");
    EXPECT_EQ(clip.name, "Nod");
    EXPECT_EQ(clip.frame_count, 8U);  // It lasts 7.5 frames.
    EXPECT_EQ(clip.duration, 7);
    ASSERT_EQ(clip.tracks.size(), cooked.bones.size());
    for (std::size_t i = 0; i < clip.tracks.size(); ++i) {
        EXPECT_EQ(clip.tracks[i].first, cooked.bones[i].name);
        EXPECT_EQ(clip.tracks[i].second.size(), 8U);
    }
    expect_plays(cooked, "out/a.clip", {"a.fbx", "--clip", "Nod", "--fps", "2.5"});
}

TEST_F(ClassicOutput, RefusesWhatWouldOverrunAStockEngine) {
    File file = character();
    for (int i = 0; i < 244; ++i) file.model(1000 + i, fmt::format("n{}", i));
    EXPECT_EQ(cook(file, {"--fps", "166.4"}).bones.size(), 250U);
    EXPECT_EQ(load_clip(root / "out/a.clip").frame_count, 500U);
    EXPECT_THAT(convert({"a.fbx", "--format", "classic", "--fps", "166.7"}),
                Exits(1, AllOf(HasSubstr("501 frames"), HasSubstr("500"), HasSubstr("--max-frames"))));
    write("a.fbx", as_text(file.model(999, "straw")));
    EXPECT_THAT(convert({"a.fbx", "--format", "classic"}),
                Exits(1, AllOf(HasSubstr("251 bones"), HasSubstr("250"), HasSubstr("--max-bones"))));
    EXPECT_THAT(outputs(), IsEmpty());
    EXPECT_EQ(cook(file, {"--fps", "166.7", "--max-bones", "251", "--max-frames", "501"}).bones.size(), 251U);
}

TEST_F(ClassicOutput, FlagsThatTheFormatCannotHonourAreUsageErrors) {
    for (Arguments flags : std::vector<Arguments>{
             {"--space", "gltf"}, {"--influences", "8"}, {"--bone-texture"}, {"--root-motion", "extract"}}) {
        const std::string flag = flags[0];
        flags.insert(flags.end(), {"art/hut.obj", "--format", "classic"});
        EXPECT_THAT(convert(flags), Exits(2, HasSubstr(flag)));
    }
    EXPECT_THAT(convert({"art/hut.obj", "--course", "a"}), Exits(2, HasSubstr("--format classic")));
}

/// The character as an old converter writes it: each joint's transform spelled out in pivots, then the joint itself.
/// The head has a geometric offset.
Model with_pivots(const Model& plain) {
    Model old{{plain.bones[0]}, plain.meshes};
    std::vector<int> last_of{0}, bone_of{0};
    for (const Bone& bone : std::span(plain.bones).subspan(1)) {
        int parent = bone.parent < 0 ? -1 : last_of[static_cast<std::size_t>(bone.parent)];
        const auto add = [&](const std::string& stage, const glm::mat4& transform) {
            old.bones.push_back({bone.name + (stage.empty() ? "" : "_$AssimpFbx$_" + stage), parent, transform});
            parent = static_cast<int>(old.bones.size() - 1);
        };
        const glm::mat4 own = bone.transform, offset(bone.name == "Head" ? move(0.3, 0, 0.1) : dmat4(1));
        add("Translation", glm::translate(glm::mat4(1), vec3(own[3])));
        add("PreRotation", own * glm::mat4(turn(0, 0, 25)));
        add("Rotation", own);
        if (bone.name == "Head") add("GeometricTranslation", own * offset);
        add("", own * offset);
        bone_of.push_back(parent);
        if (bone.name == "Head") add("GeometricTranslationInverse", own);
        last_of.push_back(parent);
    }
    for (Mesh& mesh : old.meshes) {
        mesh.bone = 0;
        for (Vertex& vertex : mesh.vertices) {
            for (int k = 0; k < 4; ++k)
                vertex.bones[k] = static_cast<float>(bone_of[static_cast<std::size_t>(vertex.bones[k])]);
        }
    }
    return old;
}

TEST_F(ClassicOutput, NewClipsFitAnOldMeshWithPivots) {
    const File inches{.settings = property("UnitScaleFactor", "2.54")};
    write("Nod.fbx", as_text(skeleton(inches)));
    const Model old = with_pivots(cook(character(inches, false)));
    write("Old.mesh", bytes_of(old));
    run({"convert", "Nod.fbx", "-o", "out", "--format", "classic", "--skeleton", "Old.mesh"});
    EXPECT_EQ(load_clip(root / "out/Nod.clip").tracks.size(), old.bones.size());
    expect_plays(old, "out/Nod.clip", {"a.fbx", "--clip", "Nod.fbx"}, 0.0254F);

    write("game/_Assets/x/Nod.fbx", as_text(skeleton(inches)));
    write("game/_Models/x/Old.mesh", bytes_of(old));
    run({"convert", "game", "--format", "classic"});
    EXPECT_EQ(read_file(root / "game/_Models/x/Nod.clip"), read_file(root / "out/Nod.clip"));

    run({"convert", "Old.mesh", "Nod.fbx", "-o", "native", "--skeleton", "Old.mesh", "--source-units", "in"});
    expect_plays(old, "out/Nod.clip", {"native/Old.kmesh", "--clip", "Nod"}, 0.0254F);
    // Without its unit the model is 39 times too large, and the clip follows.
    run({"convert", "Nod.fbx", "-o", "large", "--skeleton", "Old.mesh"});
    expect_plays(old, "out/Nod.clip", {"Old.mesh", "--clip", "large/Nod@Nod.kclip"}, 1);
    EXPECT_THAT(convert({"Nod.fbx", "--skeleton", "native/Old.kmesh", "--format", "classic"}),
                Exits(1, HasSubstr(".mesh or its source")));
}

TEST_F(ClassicOutput, NewClipsFitAnOldMeshWhoseBonesKeepBlendersScale) {
    const std::string robot = sample("robot/Robot.fbx"), wave = sample("robot/Wave.fbx");
    run({"convert", robot, "-o", "out", "--format", "classic"});
    Model old = model("out/Robot.mesh");
    for (Bone& bone : std::span(old.bones).subspan(1)) bone.transform = glm::scale(bone.transform, vec3(100));
    write("Old.mesh", bytes_of(old));
    run({"convert", wave, "-o", "out", "--format", "classic", "--skeleton", "Old.mesh"});
    expect_plays(old, "out/Wave.clip", {robot, "--clip", wave}, 0.01F, 40);
}

}  // namespace
}  // namespace kiln::test::engine
