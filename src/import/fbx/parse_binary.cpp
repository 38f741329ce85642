#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "base/parallel.hpp"
#include "fbx/parse.hpp"
#include "scene/limits.hpp"

namespace kiln::offline::fbx {
namespace {

constexpr std::size_t byte_order_offset = 22;
constexpr std::int64_t first_wide_version = 7500;
constexpr std::string_view footer_magic = "\xf8\x5a\x8c\x6a\xde\xf5\xd9\x7e\xec\xe9\x0c\xe3\x75\x8f\x29\x0b";
/// Deflate spends at least two bits on a run of 258 bytes.
constexpr std::size_t max_deflate_ratio = 1032;
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
constexpr std::size_t records_in_run = 2;  // So that a fuzzer's small inputs are read in runs too.
#else
constexpr std::size_t records_in_run = 256;
#endif
constexpr std::size_t min_parallel_bytes = records_in_run << 10;

class BinaryParser {
public:
    BinaryParser(Document& document, Budget& inflated)
        : document_(document),
          inflated_(inflated),
          file_(document.bytes.data(), document.bytes.size()),
          limit_(file_.size()) {}

    void parse() {
        take(byte_order_offset);
        swapped_ = (read<std::uint8_t>() != 0) != (std::endian::native == std::endian::big);
        document_.version = read<std::uint32_t>();
        refuse_if_too_old(document_.version, Place::offset(byte_order_offset + 1));

        while (read_record(file_.size(), 0)) {
        }
        adopt_children(arena_, document_.root, pending_, 0);
        document_.arenas.push_back(std::move(arena_));
        // Up to FBX 5800, the header says 3000 whatever the version is.
        if (const Record* header = document_.root.find("FBXHeaderExtension"); header && document_.version == 3000)
            document_.version = std::max(document_.version, header->value_of("FBXVersion").integer());
        if (file_.find(footer_magic, at_) == std::string_view::npos) {
            fail(Code::damaged, Place::offset(at_), "the file is cut short: its footer is missing", cut_hint);
        }
    }

private:
    static constexpr const char* cut_hint = "copy or export it again";

    [[noreturn]] void overrun(std::size_t limit) const {
        if (limit == file_.size()) {
            fail(Code::damaged, place_, fmt::format("the file is cut short: it ends at byte {}", limit), cut_hint);
        }
        fail(Code::damaged, place_, "a record's content runs past its end");
    }

    [[gnu::always_inline]] std::string_view take(std::size_t size) {
        if (size > limit_ - at_) overrun(limit_);
        return {file_.data() + std::exchange(at_, at_ + size), size};
    }

    template <class T>
    [[gnu::noinline]] static T reversed(const char* stored) {
        std::array<char, sizeof(T)> bytes;
        std::reverse_copy(stored, stored + sizeof(T), bytes.begin());
        return std::bit_cast<T>(bytes);
    }

    template <class T>
    [[gnu::always_inline]] T read() {
        const char* stored = take(sizeof(T)).data();
        if (swapped_) return reversed<T>(stored);
        T value;
        std::memcpy(&value, stored, sizeof(T));
        return value;
    }

    [[gnu::always_inline]] std::uint64_t read_size() {
        return document_.version >= first_wide_version ? read<std::uint64_t>() : read<std::uint32_t>();
    }

    /// Returns false at the all-zero record that ends a list.
    bool read_record(std::size_t parent_end, int depth) {
        place_ = Place::offset(at_);
        limit_ = parent_end;
        refuse_if_too_deep(depth, place_);
        std::uint64_t end = read_size();
        const std::uint64_t value_count = read_size();
        const std::uint64_t value_bytes = read_size();
        Record record{.name = take(read<std::uint8_t>()), .place = place_};
        if (end == 0 && record.name.empty()) return false;

        if (end > parent_end || value_bytes > parent_end - at_) overrun(parent_end);
        limit_ = at_ + value_bytes;
        if (end == 0) end = limit_;  // Some writers leave the end offset at 0 in a record without children.
        if (end < limit_) fail(Code::damaged, place_, "a record ends before its values do");
        values_.clear();
        for (std::uint64_t i = 0; i < value_count; ++i) values_.push_back(read_value());
        if (at_ != limit_) fail(Code::damaged, place_, "a record's values are shorter than it declares");
        record.values = arena_.keep<Value>(values_);

        const std::size_t first = pending_.size();
        if (depth == 0 && end - at_ > min_parallel_bytes) read_runs(end);
        while (at_ < end && read_record(end, depth + 1)) {
        }
        if (at_ != end) fail(Code::damaged, record.place, "a record's children end before it does");
        adopt_children(arena_, record, pending_, first);
        pending_.push_back(record);
        return true;
    }

    /// Where runs of a section's children start, and where the last ends. Each record states its end, which is only
    /// believed as far as it leads forward; reading the record checks it.
    std::vector<std::size_t> find_runs(std::size_t section_end) {
        std::vector<std::size_t> starts{at_};
        limit_ = section_end;
        std::size_t reached = at_;
        for (std::size_t count = 1; section_end - reached > sizeof(std::uint64_t); ++count) {
            const std::uint64_t next = read_size();
            if (next <= reached || next > section_end) break;
            at_ = reached = next;
            if (count % records_in_run == 0) starts.push_back(reached);
        }
        starts.push_back(at_ = reached);
        return starts;
    }

    /// Reads most of a section's children, in parallel.
    void read_runs(std::size_t section_end) {
        const std::vector<std::size_t> starts = find_runs(section_end);
        std::vector<Buffer<Record>> runs(starts.size() - 1);
        const std::size_t first_arena = document_.arenas.size();
        document_.arenas.resize(first_arena + runs.size());
        parallel_tasks(runs.size(), [&](std::size_t run) {
            BinaryParser parser(document_, inflated_);
            parser.swapped_ = swapped_;
            for (parser.at_ = starts[run]; parser.at_ < starts[run + 1];) parser.read_record(section_end, 1);
            runs[run] = std::move(parser.pending_);
            document_.arenas[first_arena + run] = std::move(parser.arena_);
        });
        pending_.reserve(pending_.size() + runs.size() * records_in_run);
        for (const Buffer<Record>& run : runs) pending_.append(run);
    }

    Value read_value() {
        const char type = read<char>();
        switch (type) {
            case 'B':
            case 'C':
                return byte_value(take(1));
            case 'Z':
                return Value(std::int64_t{read<std::uint8_t>()});
            case 'Y':
                return Value(std::int64_t{read<std::int16_t>()});
            case 'I':
                return Value(std::int64_t{read<std::int32_t>()});
            case 'L':
                return Value(read<std::int64_t>());
            case 'F':
                return Value(double{read<float>()});
            case 'D':
                return Value(read<double>());
            case 'S':
            case 'R':
                return {Value::Kind::string, take(read<std::uint32_t>())};
            case 'b':
            case 'c':
                return read_array(Array::Element::byte);
            case 'i':
                return read_array(Array::Element::int32);
            case 'l':
                return read_array(Array::Element::int64);
            case 'f':
                return read_array(Array::Element::float32);
            case 'd':
                return read_array(Array::Element::float64);
            default:
                fail(Code::damaged, place_, fmt::format("a value has the unknown type {:#04x}", type & 0xFF));
        }
    }

    /// One type serves for booleans and for the letters that the text form writes bare.
    static Value byte_value(std::string_view byte) {
        return byte[0] > ' ' ? Value(Value::Kind::word, byte) : Value(std::int64_t{byte[0] & 0xFF});
    }

    Value read_array(Array::Element element) {
        Array array{.count = read<std::uint32_t>(), .element = element, .swapped = swapped_};
        const auto encoding = read<std::uint32_t>();
        if (encoding > 1) fail(Code::damaged, place_, fmt::format("an array has the unknown encoding {}", encoding));
        array.deflated = encoding == 1;
        array.stored = take(read<std::uint32_t>());
        const std::size_t size = array.count * array.element_size();
        if (array.deflated ? size > array.stored.size() * max_deflate_ratio : size != array.stored.size()) {
            fail(Code::damaged, place_,
                 fmt::format("an array declares {} elements in {} bytes", array.count, array.stored.size()));
        }
        if (array.deflated) inflated_.spend(size);
        return Value(arena_.keep<Array>({&array, 1}).data());
    }

    Document& document_;
    Budget& inflated_;
    Arena arena_;
    std::string_view file_;
    std::size_t at_ = 0;
    std::size_t limit_;
    bool swapped_ = false;
    Place place_ = Place::offset(0);
    std::vector<Value> values_;
    Buffer<Record> pending_;
};

}  // namespace

void parse_binary(Document& document) {
    Budget inflated = Budget::of_inflated_bytes(document.bytes.size());
    BinaryParser(document, inflated).parse();
}

}  // namespace kiln::offline::fbx
