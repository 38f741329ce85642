// The ways of writing one mesh.
#include "support.hpp"

namespace kiln::offline::ply {
namespace {

void expect_square(const std::string& file) {
    const Imported imported = import_bytes(file);
    EXPECT_THAT(imported.mesh().positions, ElementsAre(vec3(0), vec3(1, 0, 0), vec3(1, 1, 0), vec3(0, 1, 0))) << file;
    EXPECT_THAT(imported.mesh().corners, ElementsAre(0, 1, 2, 0, 2, 3)) << file;
    EXPECT_THAT(imported.warnings, IsEmpty()) << file;
}

std::string with_line_ends(const std::string& text, const std::string& end) {
    std::string changed;
    for (const char c : text) changed += c == '\n' ? end : std::string(1, c);
    return changed;
}

TEST(PlySyntax, PropertiesAndElementsComeInAnyOrderAndType) {
    const std::string declarations =
        "element face 2\nproperty uchar flags\nproperty list ushort uint16 vertex_index\nproperty list int double "
        "extra\n"
        "element nothing 1000000000\nelement vertex 4\nproperty int16 Z\nproperty list uint8 int8 neighbours\n"
        "property double y\nproperty float32 confidence\nproperty char x\n";
    using U = std::uint16_t;
    const auto vertex = [](int x, double y) { return std::vector<Value>{U{0}, byte(1), byte(7), y, 0.5F, byte(x)}; };
    for (const std::string& format : formats) {
        expect_square(file_of(format, declarations,
                              {{byte(9), U{3}, U{0}, U{1}, U{2}, 0},
                               {byte(9), U{3}, U{0}, U{2}, U{3}, 2, 0.25, -8.0},
                               vertex(0, 0),
                               vertex(1, 0),
                               vertex(1, 1),
                               vertex(0, 1)}));
    }
}

TEST(PlySyntax, BinaryDataMayStartWithALineEnd) {
    for (const std::string end : {"\n", "\r\n", "\r"}) {
        for (const int first : {0x0A, 0x0D, 0x20}) {
            const std::string header = file_of(formats[1],
                                               "element vertex 1\nproperty uchar x\nproperty uchar y\nproperty uchar "
                                               "z\nelement face 1\nproperty list uchar uchar vertex_indices\n",
                                               {});
            const std::string data{static_cast<char>(first), '\n', 5, 3, 0, 0, 0};
            const Imported imported = import_bytes(with_line_ends(header, end) + data);
            EXPECT_THAT(imported.mesh().positions, ElementsAre(vec3(first, 10, 5)));
        }
    }
}

TEST(PlySyntax, CommentsBlankLinesAndLineEndsAreFree) {
    const std::string text =
        "ply\nSigned by an exporter\n\nformat ascii 1.0  \nelement vertex 4 { corners }\ncomment end_header\n"
        "  property float x\n\nobj_info 1\nproperty\tfloat y\nproperty float z\nelement face 2\n" +
        index_list +
        "end_header \n\n0 0 0 { first }\ncomment 1 2 3\n  +1e0\t0 0. \n \n# 4\n1.0 1.000000000000 .0\n0 1 0\n3 0 1 "
        "2\n3.0 0 2 3.0 \n\n";
    for (const std::string end : {"\n", "\r\n", "\r", "\r\r\n"}) expect_square(with_line_ends(text, end));
    expect_square("\xEF\xBB\xBF" + text + '\x1A');
    expect_square(square_with(2, "3 0 1 2\n3 0 2 3"));
}

TEST(PlySyntax, RecordsMayShareAndSpanLines) {
    expect_square(square_with(2, "3 0 1 2 3 0 2 3\n"));
    expect_square(square_with(2, "3\n0 1 2\n3\n0 2\n\n3\n"));
}

TEST(PlySyntax, ARecordOfAnotherSizeMayComeAnywhere) {
    constexpr int count = 33'000;
    const std::string declarations = fmt::format("element vertex 4\n{}element face {}\n{}", xyz, count, index_list);
    const std::string start = file_of(formats[1], declarations, Records(4, {0.0F, 0.0F, 0.0F}));
    const std::string triangle("\3\1\0\0\0\2\0\0\0\3\0\0\0", 13);
    for (const int odd : {0, 8192, 32'767, 32'768, count - 1, count}) {
        std::string file = start;
        std::vector<std::uint32_t> corners;
        for (int i = 0; i < count; ++i) {
            file += i == odd ? '\4' + std::string(4, '\0') + triangle.substr(1) : triangle;
            for (std::uint32_t corner = i == odd ? 0 : 1; corner < 4; ++corner) corners.push_back(corner);
        }
        EXPECT_TRUE(std::ranges::equal(import_bytes(file).mesh().corners, corners)) << odd;
    }
}

TEST(PlySyntax, LinesOfOneShapeReadAsTheirBinaryTwinsDo) {
    Records records;
    for (int i = 0; i < 600; ++i)
        records.push_back(
            {static_cast<float>(i) / 7, -i, 0.5, static_cast<float>(i % 9), byte(i % 256), byte(7), byte(i % 11)});
    for (int i = 0; i < 600; ++i) {
        records.push_back({byte(1), 5, byte(3), i, (i + 1) % 600, 7, byte(i % 5 == 0 ? 0 : 6)});
        for (int k = 0; k < 6 && i % 5 != 0; ++k) records.back().emplace_back(static_cast<float>(i + k) / 8);
    }
    const std::string declarations =
        "element vertex 600\nproperty float x\nproperty int y\nproperty double quality\nproperty float z\n"
        "property uchar red\nproperty uchar green\nproperty uchar blue\nelement face 600\n"
        "property list uchar int flags\n" +
        index_list + "property list uchar float texcoord\n";
    const Imported text = import_bytes(file_of(formats[0], declarations, records));
    const Imported binary = import_bytes(file_of(formats[1], declarations, records));
    EXPECT_TRUE(std::ranges::equal(text.mesh().positions, binary.mesh().positions));
    EXPECT_TRUE(std::ranges::equal(text.mesh().corners, binary.mesh().corners));
    EXPECT_TRUE(std::ranges::equal(text.mesh().color_sets.at(0).values, binary.mesh().color_sets.at(0).values));
    EXPECT_TRUE(std::ranges::equal(text.mesh().uv_sets.at(0).values, binary.mesh().uv_sets.at(0).values));
}

TEST(PlySyntax, AListsLengthIsPartOfItsLinesShape) {
    std::string faces;
    for (int i = 0; i < 60; ++i) faces += i == 20 ? "4 0 1 2\n" : "3 0 1 2\n";
    EXPECT_THAT(error_of(square_with(60, faces)), HasSubstr(":34: error[syntax]: the line lacks a value"));
}

TEST(PlySyntax, ManyBlocksJoinInOrder) {
    constexpr int count = 20'000;
    Records records;
    std::vector<std::uint32_t> corners;
    for (int i = 0; i < count; ++i) records.push_back({static_cast<float>(i) / 64, -0.015625F, 0.5F});
    for (int i = 0; i < count; ++i) {
        const int size = i % 1000 < 990 ? 3 : 3 + i % 3;
        records.push_back({byte(size)});
        for (int k = 0; k < size; ++k) records.back().emplace_back(corners.emplace_back((i + k) % count));
    }
    const std::string declarations =
        fmt::format("element vertex {0}\n{1}element face {0}\n{2}", count, xyz, index_list);
    for (const std::string& format : {formats[0], formats[2]}) {
        const Imported imported = import_bytes(file_of(format, declarations, records));
        EXPECT_TRUE(std::ranges::equal(imported.mesh().corners, corners));
        EXPECT_EQ(imported.mesh().face_count(), count);
        for (std::size_t i = 0; i < count; ++i) ASSERT_EQ(imported.mesh().positions[i].x * 64, i);
    }
    records.back().back() = count;
    EXPECT_THAT(error_of(file_of(formats[0], declarations, records)), HasSubstr(":40009: error[bad-index]"));
}

}  // namespace
}  // namespace kiln::offline::ply
