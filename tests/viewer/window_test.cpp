// Drives the real window on a display of its own, and compares what it shows with what `kiln render` draws.
#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "pictures.hpp"

namespace kiln::test {
namespace {

/// A program that runs until this is destroyed, with its standard output in a file.
class Child {
public:
    Child(Words words, const std::filesystem::path& output) {
        std::vector<char*> argv;
        for (std::string& word : words) argv.push_back(word.data());
        argv.push_back(nullptr);
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
        const int error = posix_spawnp(&id_, argv[0], &actions, nullptr, argv.data(), environ);
        posix_spawn_file_actions_destroy(&actions);
        if (error != 0) throw std::system_error(error, std::generic_category(), words[0]);
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() {
        if (id_ != 0) kill(id_, SIGTERM);
        wait();
    }

    void wait() {
        if (id_ != 0) waitpid(std::exchange(id_, 0), nullptr, 0);
    }

private:
    pid_t id_ = 0;
};

/// The limit only keeps a failure from hanging.
bool eventually(const std::function<bool()>& holds) {
    const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    while (!holds()) {
        if (std::chrono::steady_clock::now() > limit) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(30));
    }
    return true;
}

class Window : public testing::Test {
protected:
    static constexpr int width = 960, height = 600;
    /// The viewport between the panels.
    static constexpr int left = 240, top = 44, picture_width = 400, picture_height = 512;

    void SetUp() override {
        std::filesystem::copy(in_repository("samples/robot"), folder.path(), std::filesystem::copy_options::recursive);
        server = std::make_unique<Child>(Words{"Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-fbdir",
                                               scratch.path(), "-screen", "0", fmt::format("{}x{}x24", width, height)},
                                         scratch / "display");
        ASSERT_TRUE(eventually([&] { return read_file(scratch / "display").ends_with('\n'); }));
        display = fmt::format("DISPLAY=:{}", std::stoi(read_file(scratch / "display")));
        viewer = std::make_unique<Child>(Words{"env", display, kiln_program(), "view", folder / "Robot.fbx", "--size",
                                               fmt::format("{}x{}", width, height), "--aim", aim},
                                         scratch / "viewer");
        ASSERT_TRUE(titled("Robot.fbx - kiln"));
    }

    std::string xdotool(const Words& words) const {
        Child(Words{"env", display, "xdotool"} + words, scratch / "answer").wait();
        return read_file(scratch / "answer");
    }

    void move_to(int x, int y) const { xdotool({"mousemove", std::to_string(x), std::to_string(y)}); }

    /// Returns once the control has lit up, so that the window knows where the pointer is.
    void hover(int x, int y) const {
        const Rgb before = screen().at(x, y);
        move_to(x, y);
        ASSERT_TRUE(eventually([&] { return screen().at(x, y) != before; })) << "no control at " << x << ", " << y;
    }

    std::string title() const { return xdotool({"search", "--name", "kiln$", "getwindowname"}); }

    testing::AssertionResult titled(const std::string& start) const {
        return testing::AssertionResult(eventually([&] { return title().starts_with(start); })) << title();
    }

    /// Xvfb keeps its screen in a file, whose pixels come last.
    Image screen() const {
        const std::string file = read_file(scratch / "Xvfb_screen0");
        Image image{width, height, {}};
        const auto byte = [&](std::size_t at) { return int{static_cast<unsigned char>(file[at])}; };
        for (std::size_t at = file.size() - std::size_t{4} * width * height; at < file.size(); at += 4)
            image.pixels.push_back({byte(at + 2), byte(at + 1), byte(at)});
        return image;
    }

    Image rendered(const Words& options) const {
        return render(folder, "Robot.fbx",
                      Words{"--size", fmt::format("{}x{}", picture_width, picture_height), "--aim", aim} + options);
    }

    /// Leaves out the top, where the window has its frame time or an error.
    testing::AssertionResult shows(const Image& expected) const {
        constexpr int notice = 90;
        const Image wanted = expected.part(0, notice, picture_width, picture_height - notice);
        double gap = 1;
        const bool same = eventually([&] {
            gap = difference(screen().part(left, top + notice, wanted.width, wanted.height), wanted);
            return gap < 0.001;
        });
        return testing::AssertionResult(same) << gap << " of the picture differs";
    }

    const std::string aim = "0,1,0.3,5";
    TempFolder folder, scratch;
    std::string display;
    std::unique_ptr<Child> server, viewer;
};

TEST_F(Window, PicksAClipScrubsAndReloads) {
    const Image rest = rendered({});
    ASSERT_TRUE(shows(rest));

    hover(110, 143);
    xdotool({"click", "1"});
    ASSERT_TRUE(titled("Robot.fbx - Walk - kiln"));

    hover(254, height - 22);  // A quarter of the way along the timeline.
    xdotool({"mousedown", "1"});
    ASSERT_TRUE(titled("Robot.fbx - Walk at 0.2"));
    move_to(519, height - 22);
    ASSERT_TRUE(titled("Robot.fbx - Walk at 0.7"));
    xdotool({"mouseup", "1"});
    const Image scrubbed = rendered({"--clip", "Walk", "--time", title().substr(20, 5)});
    EXPECT_GT(difference(rest, scrubbed), 0.05);
    ASSERT_TRUE(shows(scrubbed));
    xdotool({"key", "Right"});
    ASSERT_TRUE(titled("Robot.fbx - Walk at 0.800 s"));

    move_to(left + 20, top + 300);
    xdotool({"click", "5"});
    const Words moved{"--clip", "Walk", "--time", "0.8", "--camera", fmt::format("32,18,{}", 1 / 1.15)};
    const Image before = rendered(moved);
    ASSERT_TRUE(shows(before));

    write_file(folder / "textures/Robot.png", read_file(in_repository("samples/house/textures/Brick.png")));
    const Image repainted = rendered(moved);
    EXPECT_GT(difference(before, repainted), 0.02);
    ASSERT_TRUE(shows(repainted));

    const std::string source = read_file(folder / "Robot.fbx");
    write_file(folder / "Robot.fbx", source.substr(0, source.size() / 2));
    ASSERT_TRUE(titled("Robot.fbx - Walk at 0.800 s - error"));
    EXPECT_THAT(screen().at(left + 3, top + 3), is_color(104, 34, 38));
    ASSERT_TRUE(shows(repainted));

    write_file(folder / "Robot.fbx", source);
    ASSERT_TRUE(titled("Robot.fbx - Walk at 0.800 s - kiln"));
    ASSERT_TRUE(shows(repainted));
}

TEST_F(Window, SavesAMaterialEditAndSwitchesViews) {
    hover(800, 310);  // The opacity slider.
    xdotool({"click", "1"});
    ASSERT_TRUE(eventually([&] { return exists(folder / "Robot.materials.xml"); }));
    EXPECT_THAT(read_file(folder / "Robot.materials.xml"), testing::HasSubstr("<Opacity>0.2"));
    ASSERT_TRUE(shows(rendered({})));

    xdotool({"key", "3", "w"});
    ASSERT_TRUE(shows(rendered({"--show", "normals,wireframe"})));
    xdotool({"key", "1", "w", "c"});
    ASSERT_TRUE(titled("Robot.fbx - crowd of 500"));
    // The crowd's slider is the toolbar's last control, and ends inside the window.
    const auto is_bar = [](const Rgb& p) { return p == Rgb{24, 26, 31}; };
    ASSERT_TRUE(eventually([&] { return screen().part(width - 200, 0, 190, top).share(is_bar) < 0.9; }));
    EXPECT_EQ(screen().part(width - 10, 0, 10, top).share(is_bar), 1);
}

TEST_F(Window, AClickSelectsAMeshWhichAKeyHides) {
    const Image rest = rendered({});
    ASSERT_TRUE(shows(rest));
    move_to(468, 255);  // The chest.
    xdotool({"click", "1"});
    ASSERT_TRUE(
        eventually([&] { return difference(screen().part(left, top, picture_width, picture_height), rest) > 0.04; }));
    move_to(0, 0);  // The pointer is part of the screen.
    ASSERT_TRUE(shows(rendered({"--node", "Body"})));
    xdotool({"key", "h", "Escape"});
    ASSERT_TRUE(shows(rendered({"--hide", "Body"})));
    xdotool({"key", "u"});
    ASSERT_TRUE(shows(rest));
}

}  // namespace
}  // namespace kiln::test
