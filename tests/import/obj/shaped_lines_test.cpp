#include "obj/shaped_lines.hpp"

#include <bit>
#include <random>

#include "base/instructions.hpp"
#include "obj/numbers.hpp"
#include "support.hpp"

namespace kiln::offline::obj {
namespace {

/// Keeps the lines before it within the kernel's reach.
const std::string last_comment = '#' + std::string(shape_reach, ' ') + '\n';

std::string repeated(const std::string& text, int times) {
    std::string all;
    for (int i = 0; i < times; ++i) all += text;
    return all;
}

bool has_shape_kernel() {
#ifdef __aarch64__
    return true;
#else
    return runs_avx2(Instructions::best);
#endif
}

Piece take_shaped(const std::string& lines) {
    const std::string text = lines + last_comment;
    Piece piece;
    ShapedLines().take(text.data(), text.data() + text.size(), piece);
    return piece;
}

/// The geometry or the error. An indented line never takes a fast path.
std::string outcome(const std::vector<std::string>& lines, const std::string& indent) {
    std::string text = repeated("v 0 0 0\nvt 0 0\nvn 0 0 1\n", 99) + "f 1 2 3\n";
    for (const std::string& line : lines) text += indent + line;
    try {
        const Imported imported = import_text(text + last_comment);
        return geometry_of(imported) + testing::PrintToString(warnings_of(imported));
    } catch (const Failure& failure) {
        return describe(failure.diagnostic(), "model.obj");
    }
}

TEST(ObjShapedLines, ReadsWhatExportersWrite) {
    if (!has_shape_kernel()) GTEST_SKIP();
    const Piece piece = take_shaped(
        "v  1.5000 -20.2500 300\r\nvn 0.000000 -1.000000 0.000000\nv 0.10000000000000001 2 3 1.0 0.5 0 \n"
        "vt 0.25 0.75 0.0000\nf 9//87 654//3210 12345678//7\r\nf -1/-2 -2/-1 -1/-1 -2/-2 -1/-1 \n");
    EXPECT_EQ(piece.line_count, 6);
    EXPECT_THAT(piece.positions, ElementsAre(vec3(1.5, -20.25, 300), vec3(0.1F, 2, 3)));
    EXPECT_THAT(piece.colors, ElementsAre(vec4(no_color), vec4(1, 0.5, 0, no_color)));
    EXPECT_THAT(piece.normals, ElementsAre(vec3(0, -1, 0)));
    EXPECT_THAT(piece.uvs, ElementsAre(vec2(0.25, 0.75)));
    const Reference zero = relative_origin, one = zero + 1;
    EXPECT_THAT(piece.references[position_pool], ElementsAre(9, 654, 12345678, one, zero, one, zero, one));
    EXPECT_THAT(piece.references[uv_pool], ElementsAre(0, 0, 0, zero - 1, zero, zero, zero - 1, zero));
    EXPECT_THAT(piece.references[normal_pool], ElementsAre(87, 3210, 7));
    EXPECT_THAT(piece.face_sizes, ElementsAre(3, 5));
}

TEST(ObjShapedLines, RoundsAsFastFloatDoes) {
    std::mt19937 random(3);
    const auto digits = [&](std::size_t count) {
        std::string text(count, '0');
        for (char& c : text) c = static_cast<char>('0' + random() % 10);
        return text;
    };
    std::vector<std::string> words{"8388608.5",
                                   "8388609.5",
                                   "8388608.50000001",
                                   "8388609.49999999",
                                   "16777217",
                                   "-0.0",
                                   "1.00000005960464477539",
                                   "1.00000005960464477540",
                                   "0.000000000000000000001",
                                   "7."};
    for (std::size_t whole = 1; whole <= 16; ++whole) {
        for (std::size_t fraction = 0; fraction <= 20; ++fraction) {
            for (int i = 0; i < 40; ++i)
                words.push_back((i % 2 == 0 ? "-" : "") + digits(whole) + '.' + digits(fraction));
        }
    }
    std::string text = three_positions + "f 1 2 3\n";
    // Plain lines between them keep the fast path from resting after a number that it leaves.
    for (const std::string& word : words)
        text += "v 0 0 " + word + '\n' + (word.size() % 8 == 0 ? repeated("vt 0 0\n", 9) : "");
    const Imported imported = import_text(text + last_comment);
    for (std::size_t i = 0; i < words.size(); ++i) {
        ASSERT_EQ(std::bit_cast<std::uint32_t>(imported.mesh().positions[3 + i].z),
                  std::bit_cast<std::uint32_t>(to_float(words[i]).value_or(1)))
            << words[i];
    }
}

TEST(ObjShapedLines, AnyOneChangedByteReadsAsTheParserReadsIt) {
    const std::string long_line = "f" + repeated(" 0000001/0000002/0000003", 3) + '\n';
    for (const std::string& line :
         std::vector<std::string>{"f 1 22 3\n", "f 1/2 3/4 5/66 7/8\r\n", "f\t1//2  3//4 5//6 \n", "f 1 2 3 4 5\n",
                                  "f 1/2/3 4/5/6 77/88/99\n", "f 1 -2 3\n", "f -1 -2 -3\n", "f 1 2 3\r",
                                  "v -1.5 2 3.25\n", "vt 1.5 2 0\n", "v 1 2 3 0.5 1 0\n", long_line}) {
        for (std::size_t at = line == long_line ? 60 : 1; at + 1 < line.size(); ++at) {
            for (const char byte : std::string("09/: -#.\xB1")) {
                std::vector lines(8, line);
                lines[6][at] = byte;
                ASSERT_EQ(outcome(lines, ""), outcome(lines, " ")) << lines[6];
            }
        }
    }
}

TEST(ObjShapedLines, AFormMayComeBackAfterOthers) {
    const std::vector<std::string> forms{"f 1 2 3\n",    "f 4 5 6 7\n", "f 1/2 3/4 5/6\n",  "f 1//2 3//4 5//6 7//8\n",
                                         "f -1 -2 -3\n", "v 1 2 3\n",   "v 1 2 3 0 1 -1\n", "vn 1 2 3\n"};
    for (const std::string& run : forms) {
        for (const std::string& other : forms) {
            std::vector lines(9, run);
            lines[5] = other;
            EXPECT_EQ(outcome(lines, ""), outcome(lines, " ")) << run << other;
        }
    }
}

TEST(ObjShapedLines, AFileMayHaveMoreShapesThanTheTableHolds) {
    std::vector<std::string> lines;
    for (std::size_t i = 0; i < ShapeTable::max_shapes * 3 / 2; ++i) {
        std::string line = "v";
        for (const std::size_t size : {i % 19, i / 19 % 19, i / 361}) line += " 1." + std::string(size, '3');
        lines.push_back(line + '\n' + repeated("vt 0 0\n", 9));
    }
    EXPECT_EQ(outcome(lines, ""), outcome(lines, " "));
}

TEST(ObjShapedLines, ALongRunKeepsCountOfItsLines) {
    EXPECT_THAT(error_of(three_positions + repeated("f 1 2 3\n", 3000) + "f 1 0 3\n" + last_comment),
                HasSubstr(":3004"));
}

}  // namespace
}  // namespace kiln::offline::obj
