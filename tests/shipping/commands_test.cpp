#include <gmock/gmock.h>

#include <cmath>
#include <sstream>

#include "support/command.hpp"
#include "support/files.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;
using Words = std::vector<std::string>;

class ShippingCommands : public testing::Test {
protected:
    Outcome run(const Words& arguments) const { return run_kiln(folder.path(), arguments); }

    Outcome convert(const std::string& source, const std::string& output, Words options) const {
        options.insert(options.begin(), {"convert", source, "-o", output});
        Outcome outcome = run(options);
        EXPECT_EQ(outcome.status, 0) << outcome;
        return outcome;
    }

    nlohmann::json info(const std::string& file) const { return run({"info", file, "--json"}).json(); }

    /// Each coordinate of the robot's corners in mid-stride, in ascending order.
    std::array<std::vector<double>, 3> walking(const std::string& model) const {
        EXPECT_EQ(run({"export", model, "-o", "x.obj", "--clip", "Walk", "--time", "0.3"}).status, 0);
        std::array<std::vector<double>, 3> coordinates;
        std::istringstream lines(read_file(folder / "x.obj"));
        for (std::string word; lines >> word;) {
            for (std::size_t i = 0; i < 3 && word == "v"; ++i) lines >> coordinates[i].emplace_back();
        }
        for (std::vector<double>& values : coordinates) std::ranges::sort(values);
        return coordinates;
    }

    void write_hills(int side) const {
        std::ostringstream obj;
        for (int y = 0; y < side; ++y) {
            for (int x = 0; x < side; ++x)
                obj << "v " << x << ' ' << y << ' ' << std::sin(x / 5.0) * std::cos(y / 7.0) << '\n';
        }
        obj << "s 1\n";
        for (int i = 1; i < side * (side - 1); ++i) {
            if (i % side != 0) obj << "f " << i << ' ' << i + 1 << ' ' << i + side + 1 << ' ' << i + side << '\n';
        }
        write_file(folder / "art/hills.obj", obj.str());
    }

    TempFolder folder;
    const std::string robot = in_repository("samples/robot/Robot.fbx").string();
};

TEST_F(ShippingCommands, AShippedCharacterIsSmallerAndPosesTheSame) {
    convert(robot, "full", {});
    EXPECT_EQ(convert(robot, "ship", {"--preset", "ship", "--meshlets"}).err, "");
    const nlohmann::json full = info("full/Robot.kmesh"), ship = info("ship/Robot.kmesh");
    EXPECT_EQ(full["compressed"], false);
    EXPECT_EQ(ship["compressed"], true);
    EXPECT_EQ(ship["file_size"], std::filesystem::file_size(folder / "ship/Robot.kmesh"));
    EXPECT_LT(ship["file_size"], full["file_size"]);
    EXPECT_EQ(ship["triangles"], full["triangles"]);
    for (const nlohmann::json& mesh : ship["meshes"]) {
        EXPECT_LE(mesh["vertex_stride"], 28);
        EXPECT_GT(mesh["meshlets"], 0);
        EXPECT_EQ(mesh["layout"][0]["format"], "unorm16x4");
        EXPECT_GT(mesh["layout"][0]["error"], 0);
    }

    const auto given = walking("full/Robot.kmesh"), shipped = walking("ship/Robot.kmesh");
    ASSERT_GT(given[0].size(), 1000);
    for (std::size_t i = 0; i < 3; ++i)
        EXPECT_THAT(shipped[i], testing::Pointwise(testing::DoubleNear(1e-3), given[i]));
}

TEST_F(ShippingCommands, EveryCommandTakesACompressedModel) {
    convert(robot, "ship", {"--preset", "ship", "--bone-texture"});
    EXPECT_TRUE(std::filesystem::exists(folder / "ship/Robot.kbones"));
    convert(in_repository("samples/robot/Wave.fbx").string(), "ship", {"--skeleton", "ship/Robot.kmesh"});
    convert("ship/Robot.kmesh", "classic", {"--format", "classic"});

    std::string bytes = read_file(folder / "ship/Robot.kmesh");
    bytes[bytes.size() / 2] ^= 1;
    write_file(folder / "bad.kmesh", bytes);
    const Outcome damaged = run({"info", "bad.kmesh"});
    EXPECT_EQ(damaged.status, 1);
    EXPECT_THAT(damaged.err, HasSubstr("damaged"));
}

TEST_F(ShippingCommands, InfoDescribesASourceAsItWouldShip) {
    write_hills(20);
    const Outcome outcome = run({"info", "art/hills.obj", "--preset", "ship", "--meshlets"});
    for (const char* part : {"compressed from", "12 bytes", "position:unorm16x4", " mm", "level 3", "meshlets"})
        EXPECT_THAT(outcome.out, HasSubstr(part));
}

TEST_F(ShippingCommands, AnOptionBeatsThePresetWhereverItStands) {
    write_hills(20);
    convert("art/hills.obj", "plain", {});
    convert("art/hills.obj", "undone", {"--vertex", "full", "--lods", "0", "--preset", "ship", "--compress=false"});
    EXPECT_TRUE(read_file(folder / "plain/hills.kmesh") == read_file(folder / "undone/hills.kmesh"));

    const std::string project =
        "sources = 'art'\noutput = 'out'\nlods = 1\n[[asset]]\nfiles = '*.obj'\npreset = 'ship'\n";
    write_file(folder / "kiln.toml", project + "vertex = 'position, uv:half2'\n");
    ASSERT_EQ(run({"build"}).status, 0);
    nlohmann::json model = info("out/hills.kmesh");
    EXPECT_EQ(model["compressed"], true);
    EXPECT_EQ(model["meshes"][0]["vertex_stride"], 16);
    EXPECT_EQ(model["meshes"][0]["lods"].size(), 1);

    write_file(folder / "kiln.toml", project + "vertex = 'position, uv:half2, pad:4'\n");
    ASSERT_EQ(run({"build"}).status, 0);
    EXPECT_EQ(info("out/hills.kmesh")["meshes"][0]["vertex_stride"], 20);
}

TEST_F(ShippingCommands, GiveTheSameBytesAtAnyThreadCount) {
    write_hills(200);
    for (const char* threads : {"1", "5"})
        convert("art/hills.obj", threads, {"--preset", "ship", "--meshlets", "-j", threads});
    EXPECT_TRUE(read_file(folder / "1/hills.kmesh") == read_file(folder / "5/hills.kmesh"));
}

TEST_F(ShippingCommands, SayWhatIsWrong) {
    for (const Words& wrong :
         {Words{"--vertex", "position,colour"}, {"--lods", "17"}, {"--lods", "1.5"}, {"--preset", "x"}}) {
        const Outcome outcome = run({"convert", robot, "-o", "out", wrong[0], wrong[1]});
        EXPECT_EQ(outcome.status, 2) << outcome;
        EXPECT_THAT(outcome.err, HasSubstr(wrong[0]));
    }
    const Outcome rigid = run({"convert", robot, "-o", "out", "--vertex", "position,normal"});
    EXPECT_EQ(rigid.status, 1);
    EXPECT_THAT(rigid.err, HasSubstr("error[vertex-format]: the model is skinned"));
}

TEST_F(ShippingCommands, LeaveClassicFilesAlone) {
    write_hills(8);
    convert("art/hills.obj", "a", {"--format", "classic"});
    convert("art/hills.obj", "b", {"--format", "classic", "--preset", "ship"});
    for (const std::string option : {"--vertex=position", "--lods=1", "--meshlets", "--compress"}) {
        const Outcome refused = run({"convert", "art/hills.obj", "-o", "c", "--format", "classic", option});
        EXPECT_EQ(refused.status, 2);
        EXPECT_THAT(refused.err, HasSubstr(option.substr(0, option.find('=')) + ": "));
    }
    for (const std::string& name : list_files(folder / "a")) {
        if (name.starts_with(".kiln")) continue;
        EXPECT_TRUE(read_file(folder / "a" / name) == read_file(folder / "b" / name)) << name;
    }
}

}  // namespace
}  // namespace kiln::test
