// The shapes that LineShapes has learnt, and the vector kernel that reads lines with them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace kiln::offline {

inline constexpr std::size_t longest_shaped_line = 128;
/// How far the kernel looks from the start of a line.
inline constexpr std::size_t shape_reach = longest_shaped_line + 16;

/// Consecutive lines, and where their numbers go.
struct LineRun {
    static constexpr std::size_t max_lines = 256;
    static constexpr std::size_t stream_count = 8;
    /// A stream needs room for this many numbers after its last.
    static constexpr std::size_t overrun = 4;

    explicit LineRun(const char* text) : next(text) {}

    const char* next;  ///< The start of the line after the run.
    std::size_t most = max_lines;
    std::size_t lines = 0;
    std::uint32_t forms = UINT32_MAX;  ///< The forms that all of the lines allow.
    /// Where each stream's next number goes.
    std::array<void*, stream_count> streams{};
    std::array<std::uint32_t, max_lines> notes;  ///< For each line.
};

/// Up to four numbers for one stream.
struct alignas(32) NumberGroup {
    /// Byte shuffles that put each number's digits at the end of its place, with zeros before them. Naturals take 8
    /// bytes each; decimals take 16, in the order 0, 2, 1, 3.
    std::array<std::uint8_t, 64> order;
    /// A decimal lies between digits * low and (digits + cut) * high, where cut is 1 if it has more digits than are
    /// read.
    std::array<double, 4> low, high, cut;
    std::array<std::uint32_t, 4> forbidden;  ///< For naturals.
    std::array<std::uint8_t, 4> offsets;     ///< Of each number's first digit, in the line.
    std::uint8_t stream;
    /// The bytes that a line adds to the stream: with earlier groups, with this one, and in all.
    std::uint16_t start, bytes, stride;
    bool is_decimal;
};

struct alignas(32) LineShape {
    /// Each byte of a line lies between `lowest` and `lowest + range`.
    std::array<std::uint8_t, longest_shaped_line> lowest, range;
    std::uint32_t length;
    std::uint32_t forms;
    std::uint32_t note;
    std::uint32_t first_group;
    std::uint32_t group_count;
};

struct ShapeTable {
    static constexpr int slot_bits = 13;
    static constexpr std::size_t max_shapes = 4096;
    static constexpr std::size_t probes = 4;

    /// A hash table of each shape's number plus one.
    std::array<std::uint16_t, (std::size_t{1} << slot_bits) + probes> slots{};
    std::vector<LineShape> shapes;
    std::vector<NumberGroup> groups;
};

/// Why the kernel stopped.
struct ShapeStop {
    enum class Reason : std::uint8_t { run_ended, unknown_shape, hard_line };
    Reason reason;
    std::size_t length = 0;  ///< Of the line whose shape is unknown.
    std::size_t slot = 0;    ///< Free for that shape.
};

/// Adds lines of known shapes to the run. Every line is hard for a processor that lacks the instructions.
ShapeStop read_known_shapes(const ShapeTable& table, LineRun& run, const char* end);

}  // namespace kiln::offline
