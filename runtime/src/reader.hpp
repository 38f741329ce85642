#pragma once

#include <cstring>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "format/container.hpp"
#include "kiln/list.hpp"

namespace kiln::format {

/// The records that a checked range names.
template <class T>
std::span<const T> records_at(const std::byte* file, Range range) {
    return {reinterpret_cast<const T*>(file + range.offset), range.count};
}

template <class T>
const T& record_at(const std::byte* records, std::size_t index) {
    return reinterpret_cast<const T*>(records)[index];
}

inline std::string_view string_at(const std::byte* file, Range range) {
    return {reinterpret_cast<const char*>(file + range.offset), range.count};
}

/// Checks a cooked file. It remembers the first fault and returns empty spans for whatever is faulty, so that a
/// validator can be a straight list of conditions with one test at the end.
class Reader {
public:
    /// Checks the header, the block table and the strings. `known` lists the blocks that the caller reads.
    Reader(std::span<const std::byte> bytes, Kind kind, std::initializer_list<Tag> known);

    const std::optional<Error>& error() const { return error_; }
    const Header& header() const { return header_; }

    /// Returns `holds`. `place` is the record that is at fault if it does not.
    bool check(bool holds, const void* place, const char* message, ErrorCode code = ErrorCode::corrupt);

    /// A block's records; none if the file has no such block.
    template <class T>
    std::span<const T> block(Tag tag) {
        const std::span<const std::byte> bytes = block_bytes(tag);
        if (!check(bytes.size() % sizeof(T) == 0, bytes.data(), "a block does not hold whole records")) return {};
        return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
    }

    /// Takes `count` records at `offset` out of `rest`, and drops all before them. Ranges must therefore ascend
    /// without overlap, which keeps the time to check a file linear in its size.
    template <class T>
    std::span<const T> take(std::span<const T>& rest, std::uint64_t offset, std::uint64_t count, const void* place) {
        const std::uint64_t skipped = offset - offset_of(rest.data());  // Wraps to a huge value if too low.
        const std::uint64_t first = skipped / sizeof(T);
        const bool inside = skipped % sizeof(T) == 0 && first <= rest.size() && count <= rest.size() - first;
        if (count == 0 && offset == 0) return {};
        if (!check(inside, place, "a range lies outside its block")) return {};
        const std::span<const T> taken = rest.subspan(static_cast<std::size_t>(first), static_cast<std::size_t>(count));
        rest = rest.subspan(static_cast<std::size_t>(first + count));
        return taken;
    }

    template <class T>
    std::span<const T> take(std::span<const T>& rest, const Range& range) {
        return take(rest, range.offset, range.count, &range);
    }

    void check_string(const Range& range);

    /// Checks that the bytes from `first` to the end of `record` are finite floats.
    template <class T>
    void check_finite(const T& record, const void* first) {
        check_floats(static_cast<const std::byte*>(first), reinterpret_cast<const std::byte*>(&record + 1));
    }

    template <class T>
    void check_finite(const T& record) {
        check_finite(record, &record);
    }

    template <class View, class Record>
    List<View> list(std::span<const Record> records, const void* extras = nullptr) const {
        return {bytes_.data(), offset_of(records.data()), records.size(), extras ? offset_of(extras) : 0};
    }

    std::size_t offset_of(const void* place) const {
        return static_cast<std::size_t>(static_cast<const std::byte*>(place) - bytes_.data());
    }

private:
    void check_table(std::initializer_list<Tag> known);
    void check_floats(const std::byte* first, const std::byte* last);
    std::span<const std::byte> block_bytes(Tag tag) const;

    std::span<const std::byte> bytes_;
    Header header_{};
    std::span<const Block> blocks_;
    std::span<const std::byte> strings_;
    std::optional<Error> error_;
};

}  // namespace kiln::format
