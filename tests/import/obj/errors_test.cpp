#include "support.hpp"

namespace kiln::offline::obj {
namespace {

std::string error_after_positions(const std::string& text) {
    return error_of(three_positions + text);
}

TEST(ObjErrors, BadIndicesNameTheirLine) {
    EXPECT_EQ(error_after_positions("f 1 2 3\nf 1 2 4\n"),
              "model.obj:5: error[bad-index]: v index 4 is out of range: the file has 3");
    EXPECT_EQ(error_after_positions("f 1 2 -4\nv 0 0 0\n"),
              "model.obj:4: error[bad-index]: v index -4 is out of range: the file has 3 before this line");
    EXPECT_THAT(error_after_positions("f 0 1 2\n"), HasSubstr(":4: error[bad-index]: v index 0"));
    EXPECT_THAT(error_after_positions("vt 0 0\nf 1/1 2/1 3/2\nf 1 2 3\n"),
                HasSubstr(":5: error[bad-index]: vt index 2"));
    EXPECT_THAT(error_after_positions("vn 0 0 1\nf 1//1 2//1 3//2\n"), HasSubstr(":5: error[bad-index]: vn index 2"));
    for (const std::string index :
         {"4294967297", "-4294967297", "99999999999999999999999", "1073741824", "-1073741824", "-0"}) {
        EXPECT_THAT(error_after_positions("f 1 2 " + index + "\n"), HasSubstr(":4: error[bad-index]")) << index;
    }
}

TEST(ObjErrors, MalformedCornersAreRefused) {
    for (const std::string corner : {"x", "3.0", "3-1", "/1", "3/1/1/1", "-", "3/a"}) {
        EXPECT_THAT(error_after_positions("f 1 2 " + corner + "\n"), HasSubstr(":4: error[syntax]")) << corner;
    }
}

TEST(ObjErrors, BadPositionsAreRefused) {
    for (const std::string number : {"nan", "-inf", "1e39", "1.#QNAN", "1.2.3", "1x", "-", "+-1", "1-2"}) {
        EXPECT_THAT(error_after_positions("v 1 2 " + number + "\n"), HasSubstr(":4: error[bad-number]")) << number;
    }
    EXPECT_EQ(error_of("v 1 2\nv 1 2 3\n"), "model.obj:1: error[syntax]: \"v 1 2\" lacks a coordinate");
}

TEST(ObjErrors, DecimalCommasAreNamed) {
    EXPECT_THAT(error_of("#\nv 1 0,5 0\n"), HasSubstr(":2: error[bad-number]: \"0,5\" has a decimal comma"));
    EXPECT_THAT(error_of("vt 1 0,5\n"), HasSubstr("decimal comma"));
    EXPECT_THAT(error_of("v 1, 2, 3\n"), HasSubstr("\"1,\" is not a number"));
}

TEST(ObjErrors, AFileCutInALineIsRefused) {
    for (const std::string end : {"v 1 2", "vn", "f 1 2", "f 1/1 2/1 3/", "f 1/1/1 2/1/1 3/1", "f 1 2 3 \\\n"}) {
        EXPECT_THAT(error_after_positions(end), HasSubstr(":4: error[damaged]: the file ends in the middle")) << end;
    }
}

TEST(ObjErrors, ZeroBytesInTheMiddleAreDamage) {
    EXPECT_THAT(error_after_positions(std::string(9, '\0') + "0 0\nf 1 2 3\n"), HasSubstr(":4: error[damaged]"));
}

TEST(ObjErrors, ContinuedLinesAndCarriageReturnsAreCounted) {
    EXPECT_THAT(error_of("v 0 \\\r\n0 0\r\n\r\nv 0 0 0\rv x\n"), HasSubstr(":5: error"));
}

TEST(ObjWarnings, SkippedContentIsCounted) {
    const Imported imported = import_text(
        three_positions + "l 1 2\nl 2 3\np 1\ncstype bezier\ncurv 0 1 1 2\nend\nf 1 2\nfoo\nbar 1\nf 1 2 3\n");
    EXPECT_THAT(warnings_of(imported),
                ElementsAre(HasSubstr(":4: warning[skipped]: skipped a line element (2 times)"), HasSubstr("a point"),
                            HasSubstr("free-form"), HasSubstr("fewer than three corners"),
                            HasSubstr("unknown statement (2 times)\n  the first is \"foo\"")));
    EXPECT_EQ(imported.mesh().face_count(), 1);
}

TEST(ObjWarnings, IndicesToUvsOrNormalsThatTheFileLacksAreIgnored) {
    const Imported neither = import_text(three_positions + "f 1/1/1 2/2/2 3/-1/3\n");
    EXPECT_TRUE(neither.mesh().normals.empty() && neither.mesh().uv_sets.empty());
    EXPECT_THAT(warnings_of(neither), ElementsAre(HasSubstr("of which the file has none (6 times)")));

    const Imported no_uvs = import_text(three_positions + "vn 0 0 1\nf 1/1/1 2/2/1 3/3/1\n");
    EXPECT_THAT(at_corners(no_uvs.mesh(), no_uvs.mesh().normals), testing::Each(vec3(0, 0, 1)));
    EXPECT_THAT(warnings_of(no_uvs), ElementsAre(HasSubstr("(3 times)")));

    EXPECT_THAT(error_after_positions("f 1/1 2/2 3/3\nf 1/1 2/2 4/3\n"), HasSubstr(":5: error[bad-index]: v index 4"));
}

TEST(ObjWarnings, AUvOrNormalIndexOfZeroMeansNone) {
    const Imported imported = import_text(three_positions + "vt 1 1\nf 1/0/0 2/1/0 3/1/0");
    EXPECT_TRUE(imported.mesh().normals.empty());
    EXPECT_THAT(at_corners(imported.mesh(), imported.mesh().uv_sets.at(0)), ElementsAre(vec2(0), vec2(1), vec2(1)));
    EXPECT_THAT(
        warnings_of(imported),
        ElementsAre(HasSubstr(":5: warning[bad-index]: took a UV or normal index of 0 to mean none (4 times)")));
}

TEST(ObjWarnings, NormalsAndUvsThatAreNotFiniteBecomeZero) {
    const Imported imported =
        import_text(three_positions + "vn -1.#IND00 0 1\nvn -nan(ind) 1 1\nvt 1 inf\nf 1/1/1 2/1/2 3/1/1\n");
    EXPECT_THAT(imported.mesh().normals.values, ElementsAre(vec3(0), vec3(0), vec3(0)));
    EXPECT_THAT(imported.mesh().uv_sets.at(0).values, ElementsAre(vec2(0), vec2(0), vec2(0)));
    EXPECT_THAT(warnings_of(imported), ElementsAre(HasSubstr("with zero (3 times)")));
}

}  // namespace
}  // namespace kiln::offline::obj
