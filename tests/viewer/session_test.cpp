// What a window does on events that xdotool cannot send, such as a dropped file.
#include <thread>

#include "pictures.hpp"
#include "system/headless.hpp"
#include "ui/session.hpp"

namespace kiln::test {
namespace {

class Session : public testing::Test {
protected:
    void drop(const std::filesystem::path& file) {
        session.open(file);
        finish_loading();
    }
    void finish_loading() {
        while (session.poll() || session.loading()) std::this_thread::yield();
    }
    void edit(const std::string& field, const std::string& value) {
        session.edit_material(field, value);
        session.save_edits();
        finish_loading();
    }
    void convert(const Words& arguments) const {
        ASSERT_EQ(run_kiln(folder.path(), Words{"convert", "-o", "."} + arguments).status, 0);
    }
    const MaterialValues& material() const { return session.shown->preview().materials[0]; }

    const std::filesystem::path robot = in_repository("samples/robot/Robot.fbx");
    const std::filesystem::path wave = in_repository("samples/robot/Wave.fbx");
    TempFolder folder;
    const std::shared_ptr<void> context = viewer::make_headless_context();
    viewer::Gui gui{1};
    viewer::Session session{{.load = {.clips_beside = true}}, gui};
};

TEST_F(Session, ADroppedModelReplacesTheLastAndADroppedClipPlaysOnIt) {
    drop(in_repository("samples/tank/Tank.fbx"));
    drop(wave);
    EXPECT_THAT(session.error, testing::HasSubstr("skeleton-mismatch"));
    EXPECT_EQ(session.title(), "Tank.fbx - error - kiln");
    drop(robot);
    EXPECT_EQ(session.title(), "Robot.fbx - kiln");
    drop(wave);
    EXPECT_EQ(session.title(), "Robot.fbx - Wave - kiln");
    EXPECT_EQ(session.shown->preview().animations.size(), 3);
}

TEST_F(Session, ClipsFadeStepAndStop) {
    drop(robot);
    const viewer::Actor& actor = session.shown->actor;
    session.choose_clip(0);
    session.choose_clip(1);
    session.advance(session.fade_seconds / 2);
    EXPECT_NEAR(actor.player().fade(), 0.5, 1e-6);
    session.shown->actor.set_repeat(Repeat::once);
    session.advance(5);
    EXPECT_EQ(session.title(), "Robot.fbx - Walk at 1.000 s - kiln");
    session.step(-3);
    EXPECT_NEAR(actor.player().time(), 0.9, 1e-6);
}

TEST_F(Session, ACookedModelListsItsSeparateClipsAndSavesToItsOwnXml) {
    convert({robot});
    convert({wave, "--skeleton", "Robot.kmesh"});
    drop(folder / "Robot.kmesh");
    EXPECT_EQ(session.shown->preview().animations.size(), 3);
    edit("Roughness", "0.125");
    EXPECT_THAT(read_file(folder / "Robot.xml"), testing::HasSubstr("<Roughness>0.125<"));
    EXPECT_EQ(material().roughness, 0.125);

    convert({robot});
    const nlohmann::json info = run_kiln(folder.path(), {"info", "Robot.kmesh", "--json"}).json();
    EXPECT_EQ(info["materials"][0]["roughness"], 0.125);
}

TEST_F(Session, AClassicMeshSavesToTheFileThatItsEngineReads) {
    convert({robot, "--format", "classic"});
    drop(folder / "Robot.mesh");
    EXPECT_EQ(session.shown->preview().animations.size(), 2);
    edit("Diffuse.G", "0.125");
    EXPECT_THAT(read_file(folder / "Robot.xml"), testing::HasSubstr("G=\"0.125\""));
    EXPECT_EQ(material().diffuse.y, 0.125);
}

TEST_F(Session, AMissingImageThatArrivesCallsForAReloadAndOtherFilesDoNot) {
    write_file(folder / "Robot.fbx", read_file(robot));
    const offline::PreviewResult loaded = offline::load_preview(folder / "Robot.fbx", {});
    write_file(folder / "notes.txt", "");
    EXPECT_TRUE(offline::are_unchanged(loaded.dependencies));
    write_file(folder / "art/Robot.png", tga_image(1));
    EXPECT_FALSE(offline::are_unchanged(loaded.dependencies));
}

TEST_F(Session, ALevelIsPickedThroughItsCameraAndKeepsThatOverAReload) {
    drop(in_repository("samples/level/Courtyard_glTF.glb"));
    const auto node = [this](const char* name) { return session.shown->model().find_node(name); };
    const auto draw = [this] {
        gui.begin_without_window({96, 96});
        session.draw({{0, 0}, {96, 96}});
        ImGui::EndFrame();
        glGetError();  // There is no window to copy the picture to.
    };
    draw();
    session.look_through(node("Map"));
    session.display.markers = true;
    draw();
    // The camera looks down on 24 metres, with -Z at the top.
    const auto pick_at = [&](const char* name) {
        const glm::vec3 at = session.shown->actor.placements({})[0].node_to_world(node(name).value())[3];
        session.pick(48.0F + glm::vec2(at.x, at.z) * 4.0F);
        return session.display.node;
    };
    EXPECT_EQ(pick_at("Spawn"), node("Spawn"));
    EXPECT_EQ(pick_at("Barrel1"), node("Barrel1"));
    session.toggle_hidden();
    session.reload();
    finish_loading();
    draw();
    EXPECT_EQ(session.display.camera, node("Map"));
    ASSERT_TRUE(pick_at("Barrel1"));
    EXPECT_THAT(session.shown->model().nodes()[session.display.node.value()].name, testing::StartsWith("Floor"));
    session.pick({1, 1});
    EXPECT_FALSE(session.display.node);
    EXPECT_EQ(session.error, "");
}

TEST_F(Session, KoreanNamesGetGlyphs) {
    write_file(folder / "a.obj", "o 탱크\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    drop(folder / "a.obj");
    gui.begin_without_window({100, 100});
    for (const ImWchar syllable : {u'탱', u'크'}) EXPECT_NE(ImGui::GetFont()->FindGlyphNoFallback(syllable), nullptr);
    ImGui::EndFrame();
}

}  // namespace
}  // namespace kiln::test
