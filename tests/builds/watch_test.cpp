// kiln watch. Each test waits for a result, however long a busy machine takes.
#include <csignal>
#include <fstream>
#include <future>
#include <thread>

#include "builds.hpp"

namespace kiln::test {
namespace {

using namespace std::chrono_literals;

class Watch : public Builds {
protected:
    Watch() {
        write("streams/log", "");
        process_ = std::async(std::launch::async, [this] {
            kiln({"watch", "art", "-o", "out"}, "echo $$ >streams/pid && exec >>streams/log 2>&1");
        });
        expect_line("1 cooked");
    }

    ~Watch() override {
        EXPECT_EQ(process_.wait_for(0s), std::future_status::timeout) << read("streams/log");
        if (process_.wait_for(0s) == std::future_status::timeout) kill(std::stoi(read("streams/pid")), SIGTERM);
        process_.wait();
    }

    void eventually(const std::function<bool()>& holds) const {
        for (int tries = 0; !holds(); ++tries) {
            ASSERT_LT(tries, 6000) << read("streams/log");
            std::this_thread::sleep_for(10ms);
        }
    }

    /// After the one that was last expected.
    void expect_line(const std::string& text) {
        eventually([&] { return read("streams/log").find(text, seen_) != std::string::npos; });
        seen_ = read("streams/log").find(text, seen_) + text.size();
    }

    void expect_clean() const {
        const Files right = clean();
        eventually([&] {
            try {
                return outputs() == right;
            } catch (const std::exception&) {
                return false;  // A file went while the folder was being read.
            }
        });
    }

    std::future<void> process_;
    std::size_t seen_ = 0;
};

TEST_F(Watch, FollowsEachKindOfInput) {
    write("art/brick.tga", tga_image(2));
    expect_clean();
    write("art/town/inn/inn.obj", hut_obj);
    expect_line("mtl-missing");
    write("art/town/inn/hut.mtl", hut_mtl);
    expect_line("texture-missing");
    write("art/town/textures/brick.tga", tga_image(3));
    expect_clean();
    write("art/kiln.toml", "scale = 2");
    expect_clean();
    erase("art/town");
    erase("out/hut.kmesh");
    expect_clean();

    replace("out/hut.xml", "<Opacity>1<", "<Opacity>0.5<");
    eventually([&] { return material()["opacity"] == 0.5; });
}

TEST_F(Watch, FollowsSavesByRenameAndThroughLinks) {
    for (const std::string& text : {triangle_obj, hut_obj}) {
        write("art/hut.obj.new", text);
        rename(root / "art/hut.obj", root / "art/hut.obj.old");
        rename(root / "art/hut.obj.new", root / "art/hut.obj");
        expect_clean();
    }
    write("far/away.obj", triangle_obj);
    create_symlink(root / "far/away.obj", root / "art/link.obj");
    expect_clean();
    write("far/away.obj", triangle_obj + "f 3 2 1\n");
    expect_clean();
}

TEST_F(Watch, SaysWhyALevelThatWasUpToDateFails) {
    write("art/yard.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "Home", "extras": {"source": "hut.obj"}}]})");
    expect_line("cooked art/yard.gltf");
    write("art/hut.obj", "");
    expect_line("yard.gltf: error[bad-reference]");
}

TEST_F(Watch, WaitsForAnExporterThatPauses) {
    const Files before = outputs();
    std::this_thread::sleep_for(500ms);  // Its own first outputs wake it once more.
    std::ofstream file(root / "art/hut.obj");
    file << triangle_obj << std::flush;
    std::this_thread::sleep_for(500ms);
    EXPECT_EQ(outputs(), before);
    file << "f 3 2 1\n";
    file.close();
    expect_clean();
}

TEST_F(Watch, OutlastsFaultsAndAReplacedFolder) {
    write("art/hut.obj", "f 1 2 3\n");
    expect_line("1 failed");
    write("art/kiln.toml", "scal = 2");
    expect_line("did you mean");
    erase("art");
    expect_line("there is no such folder");
    write("art/well.obj", triangle_obj);
    expect_clean();
}

}  // namespace
}  // namespace kiln::test
