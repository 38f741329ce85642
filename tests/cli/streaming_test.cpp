// A model with many vertices is written before its record can be made.
#include <fmt/core.h>

#include "project.hpp"

namespace kiln::test {
namespace {

class LargeModel : public Project {
protected:
    LargeModel() {
        for (int i = 0; i < 11'000; ++i) source += fmt::format("v {0} 0 0\nv {0} 1 0\nv {0} 0 1\nf -3 -2 -1\n", i);
        write("art/fence.obj", source);
    }

    Outcome convert_again() const { return kiln({"convert", "art/fence.obj", "-o", "out"}); }

    std::string source;
};

TEST_F(LargeModel, IsWholeAndThenUpToDate) {
    cooked({"art/fence.obj"});
    EXPECT_THAT(kiln({"info", "out/fence.kmesh"}), Exits(0, ""));
    EXPECT_THAT(convert_again().out, HasSubstr("up to date"));
}

TEST_F(LargeModel, IsReplacedOnlyIfItsBytesChange) {
    const Files first = cooked({"art/fence.obj"});
    create_hard_link(root / "out/fence.kmesh", root / "link");
    write("art/fence.obj", source + "# a comment\n");
    EXPECT_THAT(convert_again().out, HasSubstr("cooked"));
    EXPECT_TRUE(equivalent(root / "out/fence.kmesh", root / "link"));
    EXPECT_TRUE(outputs() == first);

    write("art/fence.obj", source + "f 1 5 9\n");
    EXPECT_THAT(convert_again(), Exits(0, ""));
    EXPECT_THAT(output_names(), ElementsAre("fence.kmesh", "fence.xml"));
    EXPECT_GT(outputs().at("fence.kmesh").size(), first.at("fence.kmesh").size());
}

}  // namespace
}  // namespace kiln::test
