// Lines of numbers that differ only in their digits have one shape, and a file has few shapes. The first line of a
// shape is split into words; the others are checked against it whole, and read with vector instructions and no
// scanning.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "common/shape_table.hpp"

namespace kiln::offline {

/// What a format makes of a line, and of every other line of its shape.
struct LinePlan {
    enum class Kind : std::uint8_t {
        decimal,   ///< As in -12.345, to the nearest float.
        unread,    ///< A decimal that is not wanted.
        natural,   ///< Up to eight digits, to a std::uint32_t.
        positive,  ///< The same, but not zero.
        literal,   ///< Not read. Its digits are part of the shape.
    };

    struct Number {
        std::string_view text;  ///< A part of the line.
        Kind kind;
        std::size_t stream = 0;  ///< The numbers of one stream are of one kind.
    };

    std::vector<Number> numbers;
    /// A bit for each form of run that the line may be part of. Zero refuses the line.
    std::uint32_t forms = 0;
    std::uint32_t note = 0;
};

/// Returns the buffer's end, with room after it for a run.
template <class T>
T* open_stream(Buffer<T>& buffer, std::size_t most_in_a_line) {
    const std::size_t size = buffer.size();
    buffer.resize(size + LineRun::max_lines * most_in_a_line + LineRun::overrun);
    buffer.resize(size);
    return buffer.end();
}

/// Takes in what a run has put after the buffer's end, and returns that.
template <class T>
std::span<T> close_stream(Buffer<T>& buffer, void* stream) {
    const std::span<T> added(buffer.end(), static_cast<T*>(stream));
    buffer.resize(buffer.size() + added.size());
    return added;
}

class LineShapes {
public:
    /// Fills in an empty plan from a line's words. Only the digits of literal numbers may bear on the plan.
    using Planner = std::function<void(std::span<const std::string_view> words, LinePlan& plan)>;

    explicit LineShapes(Planner planner) : planner_(std::move(planner)) {}

    /// Whether to try read() on the next line. Where few lines have had a usable shape, it says no for a while.
    bool worth_trying() {
        if (rest_ == 0) return true;
        --rest_;
        return false;
    }

    /// Adds lines that share a form to an empty run, until it is full. Any line may be left to the caller's own parser,
    /// and those in the last `shape_reach` bytes before `end` always are.
    void read(LineRun& run, const char* end);

private:
    bool learn(std::string_view line, std::size_t slot);

    Planner planner_;
    ShapeTable table_;

    std::size_t rest_ = 0;  ///< Lines to leave to the caller before the next try.
    std::size_t last_rest_ = 0;
    std::size_t lines_since_miss_ = 0;
    std::size_t left_while_full_ = 0;  ///< Lines that the table had no room for.

    std::vector<std::string_view> words_;
    LinePlan plan_;
};

}  // namespace kiln::offline
