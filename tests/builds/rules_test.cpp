// The rule tables of kiln.toml.
#include "builds.hpp"
#include "inputs/glob.hpp"
#include "kiln/cook.hpp"

namespace kiln::test {
namespace {

using offline::GlobSet;
using offline::GlobStyle;

class RuleTables : public Builds {
protected:
    void SetUp() override {
        Builds::SetUp();
        add_sample("robot/Wave.fbx", "art/Wave.fbx");
        add_sample("robot/Wave.fbx", "art/more/Greet.fbx");
    }
};

TEST(Globs, AmongManyEachFindsJustItsOwn) {
    GlobSet globs;
    for (std::size_t i = 0; i < 500; ++i) globs.add("props/Crate" + std::to_string(i) + ".*", i);
    globs.add("**", 1000);
    globs.add("*7?.OBJ", 1001);
    globs.add("props", 1001);
    EXPECT_THAT(globs.find("Props/crate77.obj"), testing::ElementsAre(77, 1000, 1001));
    EXPECT_THAT(globs.find("old/crate499.fbx"), testing::ElementsAre(1000));
}

TEST(Globs, ANameHasNoFolders) {
    GlobSet globs(GlobStyle::name);
    globs.add("run", 0);
    globs.add("run*t", 1);
    EXPECT_THAT(globs.find("Run"), testing::ElementsAre(0));
    EXPECT_THAT(globs.find("Run/Left"), testing::ElementsAre(1));
    EXPECT_FALSE(globs.matches("Slow/Run"));
}

TEST_F(RuleTables, AnEditCooksOnlyTheAssetsWithANameThatItMatches) {
    rebuilt();
    write("art/kiln.toml", "[[clip]]\nmatch = 'gr*'\nskip = true\n");
    EXPECT_THAT(rebuilt(), UnorderedElementsAre("art/more/Greet.fbx"));
    EXPECT_EQ(outputs(), clean());
    write("art/kiln.toml", "\n\n[[clip]]\nfiles = 'more'\nskip = true\n");
    EXPECT_THAT(rebuilt(), IsEmpty());
    erase("art/kiln.toml");
    EXPECT_THAT(rebuilt(), UnorderedElementsAre("art/more/Greet.fbx"));
    EXPECT_TRUE(has("out/more/Greet@Greet.kclip"));
}

TEST_F(RuleTables, ALaterRuleWinsAndCookFollowsThem) {
    write("art/kiln.toml", "[[clip]]\nfiles = '*.fbx'\nskip = true\n[[clip]]\nmatch = 'Greet'\nskip = false\n");
    EXPECT_EQ(cook(root / "art/more/Greet.fbx").clips.size(), 1U);
    EXPECT_EQ(cook(root / "art/Wave.fbx").clips.size(), 0U);
}

TEST_F(RuleTables, OneThatMatchesNothingWarnsOnEveryBuild) {
    write("art/kiln.toml", "[[clip]]\nmatch = 'Grete'\n[[clip]]\nfiles = 'less'\n[[clip]]\nmatch = 'Wave'\n");
    for (int run = 0; run < 2; ++run) {
        const Outcome outcome = kiln({"build", "art"});
        EXPECT_THAT(outcome.err, HasSubstr("kiln.toml:1: warning[skipped]: no clip matches \"Grete\""));
        EXPECT_THAT(outcome.err, HasSubstr("did you mean \"Greet\"?"));
        EXPECT_THAT(outcome.err, HasSubstr("kiln.toml:3: warning[skipped]: no source matches \"less\""));
        EXPECT_THAT(outcome.err, Not(HasSubstr("kiln.toml:5")));
    }
}

TEST_F(RuleTables, AMistakeHasItsLine) {
    const std::pair<const char*, const char*> mistakes[] = {
        {"[[clip]]\nskp = true", "there is no setting \"skp\" for [[clip]]"},
        {"[[clip]]\nskip = 'yes'", "skip: must be true or false"},
        {"[[clip]]\nmatch = []", "match: the list is empty"},
        {"\n[clip]", "clip: each must start with [[clip]]"},
        {"[joint-map]\nHips = 3", "Hips: must be text in quotes"},
        {"\njoint-map = 'Hips'", "joint-map: must be a table"},
    };
    for (const auto& [text, message] : mistakes) {
        write("art/kiln.toml", text);
        EXPECT_THAT(kiln({"build", "art"}).err, HasSubstr(std::string("kiln.toml:2: error[syntax]: ") + message));
    }
}

}  // namespace
}  // namespace kiln::test
