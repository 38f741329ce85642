#pragma once

#include <gmock/gmock.h>

#include "support/command.hpp"
#include "support/files.hpp"

namespace kiln::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::MatchesRegex;
using testing::StartsWith;

using Arguments = std::vector<std::string>;
using Files = std::map<std::string, std::string>;

inline const std::string triangle_obj = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

inline const std::string hut_obj = R"(# a hut
mtllib hut.mtl
o hut
v 0 0 0
v 1.5 0 0
v 1.5 2.25 0
v 0 1 -0.5
vt 0 0
vt 1 0
vt 1 0.75
usemtl wall
f 1/1 2/2 3/3
f 1/1 3/3 4/2
)";

inline const std::string hut_mtl = "newmtl wall\nKd 0.5 0.25 1\nmap_Kd brick.tga\n";

/// A user's folder, with art/hut.obj, its library and its image.
class Project : public testing::Test {
protected:
    Project() {
        write("art/hut.obj", hut_obj);
        write("art/hut.mtl", hut_mtl);
        write("art/brick.tga", tga_image(1));
    }

    void write(const std::string& path, const std::string& bytes) const { write_file(root / path, bytes); }

    Outcome kiln(const Arguments& arguments, const std::string& setup = ":") const {
        return run_kiln(root.path(), arguments, setup);
    }

    /// Converts into out, which is emptied first.
    Outcome convert(Arguments arguments = {"art/hut.obj"}, const std::string& setup = ":") const {
        remove_all(root / "out");
        arguments.insert(arguments.begin(), {"convert", "-o", "out"});
        return kiln(arguments, setup);
    }

    Files outputs(const std::string& folder = "out") const {
        Files files = read_files(root / folder);
        std::erase_if(files, [](const auto& file) { return file.first.starts_with(".kiln/"); });
        return files;
    }

    std::vector<std::string> output_names() const {
        std::vector<std::string> names;
        for (const auto& file : outputs()) names.push_back(file.first);
        return names;
    }

    /// The outputs of a conversion that must pass without a warning.
    Files cooked(const Arguments& arguments = {"art/hut.obj"}, const std::string& setup = ":") const {
        const Outcome outcome = convert(arguments, setup);
        EXPECT_TRUE(outcome.status == 0 && outcome.err.empty()) << outcome;
        return outputs();
    }

    nlohmann::json info(const std::string& file = "out/hut.kmesh") const {
        return kiln({"info", file, "--json"}).json();
    }

    TempFolder root;
};

MATCHER_P2(Exits, status, errors, "") {
    return testing::Value(arg.status, status) && testing::Value(arg.err, errors);
}

}  // namespace kiln::test
