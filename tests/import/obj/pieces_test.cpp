#include <random>

#include "base/parallel.hpp"
#include "obj/cuts.hpp"
#include "support.hpp"

namespace kiln::offline::obj {
namespace {

/// Statements of every kind, in random order. Each line starts with `indent`.
std::string random_file(std::size_t lines, const std::string& indent = "") {
    const std::vector<std::string> statements{"v 1.5 -2.25 3",
                                              "v 1e-3 2 3 0.5 0.5 1",
                                              "v  10.125 0.000001 -7 ",
                                              "vt 0.5 0.25",
                                              "vt 1 2 0",
                                              "vn 0 -1 0",
                                              "f 1 2 3",
                                              "f -1 -2 -3 1",
                                              "f 1/1 2/-1 3/1",
                                              "f 3//1 -2//-1 1//1 ",
                                              "f 1/1/1 12/2/3 3/10/11",
                                              "f 11/1/1 2/-1/1 3/1/-1 4/2/2 -1/3/3",
                                              "f 0000001/1/0000002 00000002/00000003/00000004 3/3/3",
                                              "f  1/1/1  2/2/2\t3/3/3 4/4/4 ",
                                              "f 1 \\\n2 \\ \r\n3",
                                              "f 1 2 3 \\\n",
                                              "f 1/1/1 2/2 3",
                                              "# C:\\",
                                              "",
                                              "g a",
                                              "g b",
                                              "o c",
                                              "s 1",
                                              "s off",
                                              "usemtl x",
                                              "usemtl y",
                                              "l 1 2"};
    const std::vector<std::string> ends{"\n", "\n", "\r\n", " \r"};
    std::mt19937 random(2);
    std::string text;
    for (int i = 0; i < 12; ++i) text += "v 0 0 0\nvt 0 0\nvn 0 0 1\n";
    for (std::size_t i = 0; i < lines; ++i) {
        text += indent + statements[random() % statements.size()];
        text += ends[random() % ends.size()];
    }
    return text + "\n\n";
}

TEST(ObjPieces, TheResultDoesNotDependOnWhereTheyFall) {
    const std::string text = random_file(300);
    const Imported whole = import_text(text);
    for (std::size_t size = 1; size < 100; ++size) {
        const Imported cut = import_text(text, {.piece_size = size});
        ASSERT_EQ(geometry_of(cut), geometry_of(whole)) << size;
        ASSERT_EQ(warnings_of(cut), warnings_of(whole)) << size;
    }
}

TEST(ObjPieces, TheResultDoesNotDependOnThreads) {
    const std::string text = random_file(5000);
    const std::string expected = geometry_of(import_text(text));
    for (const unsigned threads : {1U, 4U}) {
        with_threads(threads, [&] { EXPECT_EQ(geometry_of(import_text(text, {.piece_size = 500})), expected); });
    }
}

TEST(ObjPieces, AnythingMayFirstAppearInAnyWave) {
    std::string smooth;
    for (int i = 0; i < 60; ++i)
        smooth += "v 0 0 " + std::to_string(i) + "\nvn 0 1 " + std::to_string(i) + "\nf -1//-1 1//1 -1//-1\n";
    for (const std::string late : {"", "f 1//2 2//2 3//3\n", "f 1 2 3\n", "vt 1 1\nf 1/1/1 2/1/2 3/1/3\n",
                                   "f 1//1 2//2 3//3 4//4\n", "v 1 2 3 0 0.5 1\n"}) {
        const std::string ended = smooth + late;
        for (const std::string& text : {ended, ended + smooth}) {
            const std::string expected = geometry_of(import_text(text));
            for (const std::size_t size : {1U, 20U})
                EXPECT_EQ(geometry_of(import_text(text, {.piece_size = size})), expected) << late;
        }
    }
}

TEST(ObjPieces, AnIndexMayPointIntoALaterWave) {
    std::string text = "f 1//200 200//1 2//2\n";
    for (int i = 1; i <= 200; ++i) text += "v 0 0 0\nvn 0 0 " + std::to_string(i) + "\n";
    const Imported imported = import_text(text, {.piece_size = 1});
    EXPECT_THAT(imported.mesh().corners, ElementsAre(0, 199, 1));
    EXPECT_THAT(at_corners(imported.mesh(), imported.mesh().normals),
                ElementsAre(vec3(0, 0, 200), vec3(0, 0, 1), vec3(0, 0, 2)));
}

TEST(ObjPieces, TheFastPathAgreesWithTheParser) {
    // An indented line never takes the fast path.
    EXPECT_EQ(geometry_of(import_text(random_file(5000))), geometry_of(import_text(random_file(5000, " "))));
}

TEST(ObjPieces, TheFirstErrorKeepsItsLine) {
    for (const std::string fault : {"v 1 x 3\n", "f 1 2 9999\n", "f 1/-9999 2/1 3/1\n"}) {
        std::string text = random_file(100) + fault;
        text += text;
        const std::string expected = error_of(text);
        ASSERT_THAT(expected, HasSubstr("error["));
        for (const std::size_t size : {1U, 7U, 64U, 500U}) EXPECT_EQ(error_of(text, {.piece_size = size}), expected);
    }
}

TEST(ObjPieces, LongLinesDoNotInflateTheEstimate) {
    constexpr std::size_t count = 400;
    for (const std::size_t length : {1U, 60U, 600U, 2000U}) {
        std::string text;
        for (std::size_t i = 0; i < count; ++i) text += "v 0 0 0\n#" + std::string(length, 'x') + '\n';
        const Input input = Input::from_memory(text);
        const TextInput lines(input, {});
        const std::vector<std::uint64_t> offsets = cut_into_pieces(lines, 10 * text.size() / count);
        const std::size_t estimate = estimate_rest(lines, offsets)[0].pools[position_pool];
        // A piece that starts with a long line shows nothing, which only costs a copy.
        EXPECT_GE(estimate, length < 100 ? count : 1) << length;
        EXPECT_LE(estimate, count * 6) << length;
    }
}

TEST(ObjPieces, ALineMayBeLongerThanManyPieces) {
    std::string face = "f";
    for (int i = 0; i < 1000; ++i) face += i % 100 == 0 ? " 1 \\\n" : " 2";
    const Imported imported =
        import_text(three_positions + face + "\nf 1 2 3\n" + std::string(600, '\0'), {.piece_size = 16});
    EXPECT_THAT(imported.mesh().face_starts, ElementsAre(0, 1000, 1003));
}

}  // namespace
}  // namespace kiln::offline::obj
