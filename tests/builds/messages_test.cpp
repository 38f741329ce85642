// What a build prints, and the warnings that the user accepts.
#include <algorithm>
#include <regex>

#include "builds.hpp"

namespace kiln::test {
namespace {

using testing::EndsWith;

class Messages : public Builds {
protected:
    /// Each source lacks a library of its own name.
    void add_untidy(const std::string& folder, int count) const {
        for (int i = 0; i < count; ++i) {
            const std::string name = "p" + std::to_string(i);
            write((std::filesystem::path(folder) / name).string() + ".obj",
                  std::string("mtllib gone_").append(name).append(".mtl\n") + triangle_obj);
        }
    }

    Outcome plain_build(Arguments arguments = {}, const std::string& setup = ":") const {
        arguments.insert(arguments.begin(), {"build", "art", "-o", "out"});
        return kiln(arguments, setup);
    }

    static std::ptrdiff_t lines(const std::string& text) { return std::ranges::count(text, '\n'); }
};

TEST_F(Messages, RepeatsAreCountedAndErrorsComeLast) {
    add_untidy("art", 9);
    write("art/a.obj", "f 1 2 3\n");
    write("art/b.fbx", "no FBX");
    EXPECT_THAT(plain_build().err, AllOf(HasSubstr("gone_p2.mtl"), Not(HasSubstr("gone_p3.mtl")),
                                         HasSubstr("warning[mtl-missing]: 6 more, in art/p3.obj, art/p4.obj, "
                                                   "art/p5.obj and 3 other sources\n")));
    const Outcome idle = plain_build({}, "exec 2>&1");
    EXPECT_THAT(idle.out, MatchesRegex("warning.mtl-missing.: 9 as before, in art/p0.obj[^\n]*\n  --verbose[^\n]*\n"
                                       "art/a.obj:1: error.*\nart/b.fbx[^\n]* error.*\nfailed: art/a.obj, art/b.fbx\n"
                                       "0 cooked, 10 up to date, 2 failed in [^\n]*\n"));
    EXPECT_LE(lines(idle.out), 8);
    EXPECT_THAT(plain_build({"--verbose"}).err, AllOf(HasSubstr("gone_p8.mtl"), EndsWith("art/b.fbx\n")));
    EXPECT_EQ(build().json()["assets"].back()["diagnostics"][0]["code"], "mtl-missing");

    const Outcome quiet = plain_build({"--quiet", "--force"});
    EXPECT_THAT(quiet, Exits(1, AllOf(StartsWith("art/a.obj:1: error"), Not(HasSubstr("warning")))));
    EXPECT_EQ(quiet.out, "");
}

TEST_F(Messages, OneErrorOfManySourcesIsPrintedOnce) {
    add_untidy("art", 5);
    const Outcome outcome = plain_build({"--strict", "--quiet"});
    EXPECT_THAT(outcome,
                Exits(1, AllOf(HasSubstr("warning[mtl-missing]"), HasSubstr("  likewise for art/p1.obj"),
                               EndsWith("failed: art/p0.obj, art/p1.obj, art/p2.obj, art/p3.obj, art/p4.obj\n"))));
    EXPECT_EQ(outcome.err.find("error[strict]"), outcome.err.rfind("error[strict]"));
}

TEST_F(Messages, AcceptedWarningsPassStrictAndCookNothing) {
    add_untidy("art/bought", 1);
    add_untidy("art/own", 1);
    rebuilt();
    write("art/kiln.toml", "strict = true\naccept = ['mtl-missing:bought/**', 'skipped']\n");
    const Outcome outcome = build();
    EXPECT_THAT(with_status(outcome, "failed"), ElementsAre("art/own/p0.obj"));
    EXPECT_THAT(with_status(outcome, "cooked"), IsEmpty());
    EXPECT_THAT(outcome.err, Not(HasSubstr("bought")));
    EXPECT_EQ(outcome.json()["assets"][0]["accepted"][0]["code"], "mtl-missing");
    for (const char* entry : {"mtl-missing:own/*.obj", "mtl-missing:art/own"})
        EXPECT_THAT(build({"--accept", entry}), Exits(0, "")) << entry;
    EXPECT_EQ(build({"--accept", "texture-missing"}).status, 1);

    write("art/kiln.toml", read("art/kiln.toml") +
                               "[[asset]]\nfiles = 'own'\naccept = 'mtl-missing'\n"
                               "[[asset]]\nfiles = 'none.obj'\nscale = 2\n");
    EXPECT_THAT(build({"--force"}), Exits(0, ""));
    EXPECT_THAT(build({"--verbose"}).err, HasSubstr("(accepted)"));
    erase("art/kiln.toml");
    EXPECT_THAT(build(), Exits(0, AllOf(HasSubstr("bought/p0.obj"), HasSubstr("own/p0.obj"))));
}

TEST_F(Messages, OnlyWarningsOfKnownCodesAreAccepted) {
    EXPECT_THAT(build({"--accept", "texture-mising:*.obj"}), Exits(2, HasSubstr("did you mean \"texture-missing\"?")));
    EXPECT_THAT(build({"--accept", "skipped:"}), Exits(2, HasSubstr("no glob")));
    write("art/a.obj", "f 1 2 3\n");
    EXPECT_THAT(build({"--accept", "bad-index"}), Exits(1, HasSubstr("error[bad-index]")));
    write("art/kiln.toml", "\naccept = 'skiped'");
    EXPECT_THAT(build(), Exits(1, AllOf(HasSubstr("kiln.toml:2: error"), HasSubstr("did you mean \"skipped\"?"))));
}

TEST_F(Messages, AnEmptySourceIsAWarningInAProject) {
    write("art/points.obj", "v 0 0 0\n");
    rebuilt();
    replace("out/hut.xml", "<Opacity>1<", "<Opacity>0.5<");
    rebuilt();
    write("art/hut.obj", "");
    EXPECT_THAT(build(), Exits(0, AllOf(HasSubstr("hut.obj: warning[nothing-to-cook]"),
                                        HasSubstr("points.obj: warning[nothing-to-cook]"))));
    EXPECT_THAT(output_names(), ElementsAre("hut.xml"));
    EXPECT_THAT(rebuilt(), IsEmpty());
    EXPECT_EQ(build({"--strict"}).status, 1);
    write("art/hut.obj", hut_obj);
    rebuilt();
    EXPECT_EQ(material()["opacity"], 0.5);
}

TEST_F(Messages, AMistypedWordGetsTheNearest) {
    EXPECT_THAT(kiln({"biuld", "art"}), Exits(2, "kiln: there is no command \"biuld\"; did you mean \"build\"?\n"));
    EXPECT_THAT(kiln({"xylophone"}), Exits(2, HasSubstr("the commands are convert, build")));
    EXPECT_THAT(kiln({"build", "--dryrun"}), Exits(2, HasSubstr("did you mean \"--dry-run\"?")));
    EXPECT_THAT(kiln({"convert", "art/hut.obj", "--ouptut=out"}), Exits(2, HasSubstr("did you mean \"--output\"?")));
    EXPECT_THAT(kiln({"info", "art/hut.obj", "--xylophone"}), Exits(2, HasSubstr("--help lists its flags")));
}

TEST_F(Messages, InitOverwritesNothingAndItsExamplesAreValid) {
    write("art/.gitignore", "*.bak");
    EXPECT_THAT(kiln({"init", "art"}), Exits(0, ""));
    EXPECT_EQ(read("art/.gitignore"), "*.bak\n.kiln/\n/cooked/\n");
    EXPECT_THAT(build(), Exits(0, ""));

    const std::string in_use = std::regex_replace(read("art/kiln.toml"), std::regex("\n#([^ ])"), "\n$1");
    write("art/kiln.toml", in_use);
    EXPECT_THAT(with_status(build(), "cooked"), ElementsAre("art/./hut.obj"));
    EXPECT_EQ(kiln({"init", "art"}).out, "kept art/kiln.toml\n");
    EXPECT_EQ(read("art/kiln.toml"), in_use);
    EXPECT_EQ(read("art/.gitignore"), "*.bak\n.kiln/\n/cooked/\n");
}

TEST_F(Messages, ConvertFollowsAProjectOnlyWhenTold) {
    const Files plain = cooked();
    write("art/town/well.obj", triangle_obj);
    write("art/kiln.toml", "scale = 2\n[[asset]]\nfiles = 'well.obj'\nname = 'Pump'\n");
    EXPECT_EQ(cooked(), plain);
    EXPECT_EQ(cooked({"art/hut.obj", "art/town/well.obj", "--project", "art"}), clean());
    EXPECT_THAT(rebuilt(), IsEmpty());
    write("far.obj", triangle_obj);
    EXPECT_THAT(convert({"far.obj", "--project", "art"}), Exits(1, HasSubstr("not among the sources")));
}

}  // namespace
}  // namespace kiln::test
