// The command line's contract: flags, exit status, JSON, and what is left on disk.
#include <cmath>
#include <map>
#include <set>

#include "project.hpp"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using Convert = Project;
using Info = Project;
using Export = Project;

const auto brick = MatchesRegex("textures/brick-[0-9a-f]{8}\\.tga");

/// A bumpy sheet, large enough for every pass to be shared out between threads.
std::string large_obj() {
    constexpr int side = 220;
    std::string text = "s 1\n";
    for (int i = 0; i < side * side; ++i) {
        const std::string u = std::to_string(i % side), v = std::to_string(i / side);
        text.append("v ").append(u).append(" 0.").append(std::to_string(i * 37 % 1009)).append(" ").append(v);
        text.append("\nvt ").append(std::to_string(std::abs(i % side - 100))).append(" ").append(v).append("\n");
        if (i % 20'000 == 0) text += i % 40'000 == 0 ? "usemtl a\n" : "usemtl b\n";
        if (i >= side && i % side != 0) text += "f -1/-1 -221/-221 -222/-222 -2/-2\n";
    }
    return text;
}

TEST_F(Convert, WritesTheModelTheMaterialsAndTheImages) {
    const Outcome outcome = convert();
    EXPECT_THAT(outcome, Exits(0, ""));
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("art/hut.obj"), HasSubstr("out/hut.kmesh")));
    ASSERT_THAT(output_names(), ElementsAre("hut.kmesh", "hut.xml", brick));
    EXPECT_EQ(outputs().at(output_names()[2]), tga_image(1));
}

TEST_F(Convert, NameAndOnlyChooseTheOutputs) {
    const Files all = cooked();
    EXPECT_EQ(cooked({"art/hut.obj", "--only", "mesh", "--name", "집 v1.2"}),
              (Files{{"집 v1.2.kmesh", all.at("hut.kmesh")}}));
    cooked({"--only", "materials", "art/hut.obj"});
    EXPECT_THAT(output_names(), ElementsAre("hut.xml", brick));
    EXPECT_EQ(cooked({"--only", "materials,mesh", "art/hut.obj"}), all);
}

TEST_F(Convert, SpaceAndUnitFlagsReachTheModel) {
    cooked({"art/hut.obj", "--space", "gltf", "--source-units", "mm", "--source-up", "z", "--units", "cm", "--scale",
            "20"});
    const json model = info();
    EXPECT_EQ(model["space"], "gltf");
    EXPECT_EQ(model["metres_per_unit"], 0.01);
    EXPECT_THAT(model["bounds"]["min"].get<std::vector<float>>(),
                testing::Pointwise(testing::FloatEq(), {0.0F, -1.0F, -4.5F}));
}

TEST_F(Convert, WrongUsageExitsWithTwoAndWritesNothing) {
    for (const Arguments& extra : std::vector<Arguments>{{"--fast"},
                                                         {"--space", "vulkan"},
                                                         {"--only", "lights"},
                                                         {"--scale", "0"},
                                                         {"--scale", "1,5"},
                                                         {"--scale", "nan"},
                                                         {"-j", "0"},
                                                         {"--encoding", "klingon"},
                                                         {"--texture-dir", "nowhere"},
                                                         {"--name", "../hut"},
                                                         {"--name", "..\\hut"},
                                                         {"--name", "one", "art/second.obj"}}) {
        Arguments arguments{"art/hut.obj"};
        arguments.insert(arguments.end(), extra.begin(), extra.end());
        EXPECT_THAT(convert(arguments), Exits(2, HasSubstr(extra[0])));
        EXPECT_FALSE(exists(root / "out"));
    }
    for (const Arguments& arguments : std::vector<Arguments>{{},
                                                             {"bake"},
                                                             {"info"},
                                                             {"convert", "art/hut.obj"},
                                                             {"convert", "-o", "out"},
                                                             {"export", "art/hut.obj", "-o", "a.png"}}) {
        EXPECT_THAT(kiln(arguments), Exits(2, testing::Not("")));
    }
    EXPECT_THAT(kiln({"convert", "--help"}), Exits(0, ""));
    EXPECT_THAT(kiln({"--version"}).out, StartsWith("kiln "));
}

TEST_F(Convert, BadFilesFailWithTheirCauseWhileGoodOnesAreCooked) {
    const std::string tank = read_file(in_repository("samples/tank/Tank.fbx"));
    write("index.obj", triangle_obj + "f 1 2 9\n");
    write("cut.fbx", tank.substr(0, tank.size() / 2));
    write("empty.obj", "");
    write("points.obj", "v 0 0 0\n");
    write("collapsed.obj", "v 0 0 0\nf 1 1 1\n");
    write("notes.txt", "hello");
    write("last.obj", triangle_obj);
    const Outcome outcome = convert({"index.obj", "cut.fbx", "art/hut.obj", "empty.obj", "points.obj", "collapsed.obj",
                                     "notes.txt", "absent.obj", "art", "last.obj"});
    for (const char* message :
         {"index.obj:5: error[bad-index]", "cut.fbx: error[damaged]: at offset ", "empty.obj: error[nothing-to-cook]",
          "points.obj: error[nothing-to-cook]", "collapsed.obj: error[nothing-to-cook]",
          "notes.txt: error[unknown-format]", "absent.obj: error[unreadable]", "art: error[unreadable]"}) {
        EXPECT_THAT(outcome, Exits(1, HasSubstr(message)));
    }
    EXPECT_THAT(output_names(), ElementsAre("hut.kmesh", "hut.xml", "last.kmesh", "last.xml", brick));
}

TEST_F(Convert, JsonReportsEachSourceInOrder) {
    write("bad\xFF.obj", "v 0 0\n");
    write("집.obj", "mtllib gone.mtl\n" + triangle_obj);
    const Outcome outcome = convert({"bad\xFF.obj", "집.obj", "--json", "--timings"});
    EXPECT_EQ(outcome.status, 1);
    const json assets = outcome.json().at("assets");
    ASSERT_EQ(assets.size(), 2);
    EXPECT_EQ(assets[0].at("source"), "bad%FF.obj");
    EXPECT_EQ(assets[0].at("status"), "failed");
    EXPECT_EQ(assets[0].at("outputs"), json::array());
    EXPECT_EQ(assets[0].at("diagnostics").at(0).at("severity"), "error");
    EXPECT_EQ(assets[0].at("diagnostics").at(0).at("line"), 1);
    EXPECT_EQ(assets[1].at("status"), "cooked");
    EXPECT_EQ(assets[1].at("outputs"), json::array({"out/집.xml", "out/집.kmesh"}));
    EXPECT_EQ(assets[1].at("diagnostics").at(0).at("code"), "mtl-missing");
    EXPECT_TRUE(assets[1].at("timings").contains("import"));
}

/// Returns the names of a trace's spans by category, having checked that each thread's spans nest.
std::map<std::string, std::set<std::string>> names_in_trace(const json& trace) {
    std::map<std::string, std::set<std::string>> names;
    std::map<int, std::vector<std::pair<long long, long long>>> threads;  // The start, and the negated end.
    for (const json& event : trace.at("traceEvents")) {
        EXPECT_EQ(event.at("ph"), "X");
        names[event.at("cat")].insert(event.at("name"));
        const long long begin = std::llround(event.at("ts").get<double>() * 1000);
        threads[event.at("tid")].emplace_back(begin, -begin - std::llround(event.at("dur").get<double>() * 1000));
    }
    for (auto& [thread, spans] : threads) {
        std::sort(spans.begin(), spans.end());
        std::vector<long long> open;
        for (const auto& [begin, negated_end] : spans) {
            while (!open.empty() && open.back() <= begin) open.pop_back();
            EXPECT_TRUE(open.empty() || -negated_end <= open.back()) << "thread " << thread << " at " << begin;
            open.push_back(-negated_end);
        }
    }
    return names;
}

TEST_F(Convert, ATraceNestsFilesStagesAndTasksAndChangesNoOutput) {
    write("a \"b\".obj", large_obj());
    ASSERT_EQ(convert({"a \"b\".obj", "art/hut.obj"}).status, 0);
    const Files plain = outputs();
    ASSERT_EQ(convert({"a \"b\".obj", "art/hut.obj", "-j", "3", "--trace", "trace.json"}).status, 0);
    EXPECT_TRUE(outputs() == plain);
    auto names = names_in_trace(json::parse(read_file(root / "trace.json")));
    EXPECT_THAT(names["file"], testing::IsSupersetOf({"a \"b\".obj", "art/hut.obj"}));
    EXPECT_THAT(names["stage"], testing::IsSupersetOf({"import", "write"}));
    EXPECT_THAT(names["task"], ElementsAre("task"));
}

TEST_F(Convert, ATraceThatCannotBeWrittenFailsTheRunAndKeepsTheOutputs) {
    EXPECT_THAT(convert({"art/hut.obj", "--trace", "art/hut.obj/trace.json"}), Exits(1, HasSubstr("art/hut.obj")));
    EXPECT_THAT(output_names(), ElementsAre("hut.kmesh", "hut.xml", brick));
}

TEST_F(Convert, AFlagWithoutItsFileDoesNotReplaceASource) {
    for (const char* name : {"first.OBJ", "first.png"}) {
        write(name, triangle_obj);
        const auto is_refused = Exits(2, HasSubstr("has the name of a model or an image"));
        EXPECT_THAT(convert({"--trace", name, "art/hut.obj"}), is_refused);
        EXPECT_THAT(convert({"--depfile", name, "art/hut.obj"}), is_refused);
        EXPECT_THAT(kiln({"build", "--bazel-inputs", name, "art"}), is_refused);
        EXPECT_EQ(read_file(root / name), triangle_obj);
    }
}

TEST_F(Convert, StrictFailsOnlySourcesWithWarnings) {
    write("lines.obj", triangle_obj + "l 1 2\n");
    EXPECT_THAT(convert({"lines.obj", "art/hut.obj", "--strict"}),
                Exits(1, AllOf(HasSubstr("lines.obj:5: warning[skipped]"), HasSubstr("lines.obj: error[strict]"))));
    EXPECT_THAT(output_names(), ElementsAre("hut.kmesh", "hut.xml", brick));
}

TEST_F(Convert, ASecondSourceOfTheSameStemDoesNotReplaceTheFirst) {
    const Files alone = cooked();
    write("other/HUT.obj", triangle_obj);
    EXPECT_THAT(convert({"art/hut.obj", "other/HUT.obj"}), Exits(1, StartsWith("other/HUT.obj: error[output-clash]")));
    EXPECT_EQ(outputs(), alone);
    EXPECT_EQ(cooked({"art/hut.obj", "./art/hut.obj"}), alone);
}

TEST_F(Convert, AnOutputThatCannotBeWrittenLeavesNoneOfTheOthers) {
    write("file", "");
    EXPECT_THAT(kiln({"convert", "art/hut.obj", "-o", "file"}), Exits(1, HasSubstr("error[unwritable]")));

    create_directories(root / "out/hut.kmesh");
    EXPECT_THAT(kiln({"convert", "art/hut.obj", "-o", "out"}), Exits(1, HasSubstr("cannot write out/hut.kmesh")));
    EXPECT_THAT(outputs(), IsEmpty());

    // Short enough with ".xml", and too long with ".kmesh".
    EXPECT_THAT(convert({"art/hut.obj", "--name", std::string(250, 'n')}), Exits(1, HasSubstr("too long")));
    EXPECT_THAT(outputs(), IsEmpty());
}

TEST_F(Convert, AFailedWriteKeepsTheEarlierOutputs) {
    const Files before = cooked();
    write("art/hut.obj", "mtllib hut.mtl\n" + large_obj());
    EXPECT_THAT(kiln({"convert", "art/hut.obj", "-o", "out"}, "ulimit -f 64"),
                Exits(1, HasSubstr("error[unwritable]")));
    EXPECT_EQ(outputs(), before);
}

TEST_F(Convert, TheBytesDoNotDependOnThreadsOrderOrFolder) {
    fs::copy(in_repository("samples"), root / "art", fs::copy_options::recursive);
    write("art/sheet.obj", large_obj());
    write("art/sheet.mtl", "newmtl a\nnewmtl b\nmap_Kd brick.tga\n");
    Arguments sources{"art/sheet.obj", "art/hut.obj", "art/house/House.obj", "art/tank/Tank.fbx",
                      "art/robot/Robot.fbx"};
    const auto with_threads = [&](const char* count) {
        Arguments arguments{"-j", count};
        arguments.insert(arguments.end(), sources.begin(), sources.end());
        EXPECT_EQ(convert(arguments).status, 0);
        return outputs();
    };
    const Files expected = with_threads("1");
    EXPECT_TRUE(with_threads("2") == expected);
    std::reverse(sources.begin(), sources.end());
    EXPECT_TRUE(with_threads("7") == expected);

    fs::rename(root / "art", root / "다른 곳");
    for (const std::string& source : sources) {
        const fs::path path = root / "다른 곳" / source.substr(4);
        EXPECT_EQ(run_kiln(path.parent_path(), {"convert", path.filename(), "-o", root / "again"}).status, 0);
    }
    EXPECT_TRUE(outputs("again") == expected);
}

TEST_F(Info, DescribesACookedModelAndItsSourceAlike) {
    cooked();
    json model = info();
    EXPECT_EQ(model["triangles"], 2);
    EXPECT_EQ(model["vertices"], 6);
    EXPECT_EQ(model["nodes"], 1);
    EXPECT_EQ(model["bounds"], json::parse(R"({"min": [0, 0, 0], "max": [1.5, 2.25, 0.5]})"));
    EXPECT_EQ(model["materials"][0]["name"], "wall");
    EXPECT_THAT(model["materials"][0]["textures"]["diffuse"].get<std::string>(), brick);
    model["materials"][0]["textures"]["diffuse"] = model["materials"][0]["maps"][0]["path"] = "brick.tga";
    model["images"][0]["path"] = "brick.tga";
    json source = info("art/hut.obj");
    source["file_size"] = model["file_size"];  // The image's path differs.
    EXPECT_EQ(source, model);
    EXPECT_THAT(kiln({"info", "out/hut.kmesh"}).out, HasSubstr("hut: 2 triangles"));
}

TEST_F(Info, DamageExitsWithOne) {
    std::string bytes = cooked().at("hut.kmesh");
    write("cut.kmesh", bytes.substr(0, 100));
    bytes[bytes.size() - 64] ^= 1;
    write("changed.kmesh", bytes);
    EXPECT_THAT(kiln({"info", "cut.kmesh"}), Exits(1, StartsWith("cut.kmesh: error[damaged]")));
    EXPECT_THAT(kiln({"info", "changed.kmesh"}), Exits(1, HasSubstr("hash")));
    EXPECT_THAT(kiln({"info", "art/hut.mtl"}), Exits(1, HasSubstr("error[unknown-format]")));
    write("cut.dds", cooked({"art/brick.tga"}).at("brick.dds").substr(0, 150));
    EXPECT_THAT(kiln({"info", "cut.dds"}), Exits(1, HasSubstr("error[damaged]")));
    EXPECT_THAT(kiln({"export", "changed.kmesh", "-o", "a.obj"}), Exits(1, HasSubstr("hash")));
    EXPECT_FALSE(exists(root / "a.obj"));
}

TEST_F(Export, UndoesEverySpaceAndUnit) {
    write("fin.obj", "v 1 2 3\nv 3 2 3\nv 1 5 7\nvt 0.25 0.875\nvt 0.25 0.625\nvt 0.75 0.875\nf 1/1 2/2 3/3\n");
    for (const char* space : {"d3d", "d3d-z-up", "gltf", "opengl"}) {
        cooked({"fin.obj", "--space", space, "--units", "cm"});
        EXPECT_THAT(kiln({"export", "out/fin.kmesh", "-o", "back.obj"}), Exits(0, ""));
        std::map<std::string, std::vector<std::vector<double>>> lines;
        std::istringstream text(read_file(root / "back.obj"));
        for (std::string line, word; std::getline(text, line);) {
            std::istringstream words(line);
            if (!(words >> word) || (word[0] != 'v' && word != "f")) continue;
            std::vector<double>& numbers = lines[word].emplace_back();
            while (words >> word) numbers.push_back(std::round(std::stod(word) * 1e4) / 1e4);
        }
        std::vector<std::vector<double>> corners;
        for (const double index : lines["f"].at(0)) {
            std::vector<double>& corner = corners.emplace_back();
            for (const char* kind : {"v", "vt", "vn"}) {
                const std::vector<double>& numbers = lines[kind].at(static_cast<std::size_t>(index) - 1);
                corner.insert(corner.end(), numbers.begin(), numbers.end());
            }
        }
        std::rotate(corners.begin(), std::min_element(corners.begin(), corners.end()), corners.end());
        EXPECT_THAT(corners, ElementsAre(ElementsAre(1, 2, 3, 0.25, 0.875, 0, -0.8, 0.6),
                                         ElementsAre(3, 2, 3, 0.25, 0.625, 0, -0.8, 0.6),
                                         ElementsAre(1, 5, 7, 0.75, 0.875, 0, -0.8, 0.6)))
            << space;
    }
}

TEST_F(Export, NeverReplacesItsSource) {
    EXPECT_THAT(kiln({"export", "art/hut.obj", "-o", "art/../art/hut.obj"}), Exits(1, HasSubstr("output-clash")));
    EXPECT_EQ(read_file(root / "art/hut.obj"), hut_obj);
}

}  // namespace
}  // namespace kiln::test
