// Neighbouring records nearly always have lists of the same lengths. Such a run is an array of structs, from which each
// property is copied by a loop for its type.
#include <fmt/core.h>

#include <array>
#include <bit>
#include <cstring>

#include "base/parallel.hpp"
#include "ply/body.hpp"

namespace kiln::offline::ply {
namespace {

static_assert(std::endian::native == std::endian::little);

template <class T, bool swapped>
T load(const char* at) {
    std::array<char, sizeof(T)> bytes;
    std::memcpy(bytes.data(), at, sizeof(T));
    if constexpr (swapped) std::ranges::reverse(bytes);
    return std::bit_cast<T>(bytes);
}

/// Consecutive records of one size.
struct Run {
    struct Field {
        std::size_t offset;  ///< Of the first value, in the record.
        std::uint32_t size;  ///< The number of values.
    };

    const char* first = nullptr;
    std::size_t count = 0;
    std::size_t stride = 0;
    std::vector<Field> fields;  ///< For each property.
};

template <bool swapped>
class BinaryBody final : public Body {
public:
    BinaryBody(const Header& header, const TextInput& input, Warnings& warnings) : Body(header, input) {
        std::size_t offset = header.size;
        Run run;
        for (const Element& element : header.elements) {
            if (!element.has_data()) continue;
            const std::size_t alike = count_first_alike(element, offset, run);
            const std::size_t stride = run.stride;
            for (std::size_t first = 0; first < element.count; first += records_in_block) {
                const Block block{offset, first, std::min(records_in_block, element.count - first)};
                blocks_of(element).push_back(block);
                const std::size_t known = std::min(block.count, alike - std::min(alike, first));
                offset += known * stride;
                for (std::size_t left = block.count - known; left > 0; left -= run.count)
                    offset = find_run(element, offset, left, run);
            }
        }
        // A transfer in text mode adds bytes. Some exporters add a line end.
        if (bytes().find_first_not_of(std::string_view("\0\r\n \x1A", 5), offset) == std::string_view::npos) return;
        warnings.add({Code::skipped, fmt::format("skipped {} bytes after the last element", bytes().size() - offset),
                      "if the model looks wrong, the header does not match the data", Place::offset(offset)});
    }

private:
    Decoded decode(const Element& element, const Block& block, std::span<Sink> sinks) const override {
        std::size_t offset = block.offset;
        Run run;
        for (std::size_t done = 0; done < block.count; done += run.count) {
            offset = find_run(element, offset, block.count - done, run);
            for (std::size_t i = 0; i < sinks.size(); ++i) {
                if (sinks[i].kind == Sink::Kind::unused) continue;
                with_type(element.properties[i].type, [&]<class T>(T) { copy<T>(run, run.fields[i], done, sinks[i]); });
            }
        }
        return {.end = offset};
    }

    Place place_at(std::size_t offset) const override { return Place::offset(offset); }

    /// Finds up to `most` records like the one at `offset`, and returns their end.
    std::size_t find_run(const Element& element, std::size_t offset, std::size_t most, Run& run) const {
        const std::string_view rest = bytes().substr(offset);
        const auto take = [&](std::uint64_t size) {
            if (size > rest.size() - run.stride)
                fail_cut_short("in a record of element " + in_quotes(element.name), Place::offset(offset));
            return std::exchange(run.stride, run.stride + size);
        };
        run.first = rest.data();
        run.stride = 0;
        run.fields.clear();
        for (const Property& property : element.properties) {
            std::uint32_t size = 1;
            if (property.count_type) {
                const char* const at = run.first + take(width_of(*property.count_type));
                size = with_type(*property.count_type, [&]<class T>(T) { return to_index(load<T, swapped>(at)); });
                if (size >= 1U << 31) {
                    throw Failure({Code::damaged,
                                   fmt::format("list {} has an impossible length", in_quotes(property.name)),
                                   "copy or export the file again", Place::offset(offset)});
                }
            }
            run.fields.push_back({take(std::uint64_t{size} * width_of(property.type)), size});
        }
        run.count = count_alike(element, run, std::min(most, rest.size() / run.stride));
        return offset + run.count * run.stride;
    }

    /// Counts an element's records until one is unlike the first, in parallel. `run` gets the layout of the first.
    std::size_t count_first_alike(const Element& element, std::size_t offset, Run& run) const {
        find_run(element, offset, 1, run);
        const std::size_t most = std::min(element.count, (bytes().size() - offset) / run.stride);
        std::vector<std::size_t> ends(block_count(most, default_grain) + 1, most);
        parallel_blocks(most, default_grain, [&](std::size_t begin, std::size_t end) {
            Run part = run;
            part.first += begin * run.stride;
            // One record more ties this block to the next.
            const std::size_t size = std::min(end + 1, most) - begin;
            if (const std::size_t alike = count_alike(element, part, size); alike < size)
                ends[begin / default_grain] = begin + alike;
        });
        return *std::min_element(ends.begin(), ends.end());
    }

    /// Looks twice as far in each round, so that a list that keeps its length does not make short runs quadratic.
    static std::size_t count_alike(const Element& element, const Run& run, std::size_t most) {
        std::size_t alike = 1;
        while (alike < most) {
            const std::size_t hoped = std::min(2 * alike, most);
            std::size_t found = hoped;
            for (std::size_t i = 0; i < run.fields.size(); ++i) {
                const std::optional<Type> type = element.properties[i].count_type;
                if (!type) continue;
                found = with_type(*type, [&]<class T>(T) {
                    const char* const length = run.first + run.fields[i].offset - sizeof(T);
                    std::size_t record = alike;
                    while (record < found && std::memcmp(length + record * run.stride, length, sizeof(T)) == 0)
                        ++record;
                    return record;
                });
            }
            alike = found;
            if (found < hoped) break;
        }
        return alike;
    }

    template <class T>
    static void copy(const Run& run, Run::Field field, std::size_t done, Sink& sink) {
        if (sink.kind == Sink::Kind::floats) copy_column<T>(run, field, sink.floats + done * sink.stride, sink.stride);
        if (sink.kind == Sink::Kind::doubles)
            copy_column<T>(run, field, sink.doubles + done * sink.stride, sink.stride);
        if (sink.kind == Sink::Kind::index_lists) copy_lists<T>(run, field, sink.index_lists);
        if (sink.kind == Sink::Kind::float_lists) copy_lists<T>(run, field, sink.float_lists);
    }

    template <class To, class T>
    static To convert(T value) {
        if constexpr (std::is_integral_v<To>) {
            return to_index(value);
        } else {
            return static_cast<To>(value);
        }
    }

    template <class T, class To>
    static void copy_column(const Run& run, Run::Field field, To* to, std::size_t stride) {
        const char* const from = run.first + field.offset;
        for (std::size_t i = 0, count = run.count, step = run.stride; i < count; ++i)
            to[i * stride] = convert<To>(load<T, swapped>(from + i * step));
    }

    template <class T, class To>
    static void copy_lists(const Run& run, Run::Field field, Lists<To>& lists) {
        lists.sizes.resize(lists.sizes.size() + run.count);
        std::fill(lists.sizes.end() - run.count, lists.sizes.end(), field.size);
        const std::size_t before = lists.values.size();
        lists.values.resize(before + run.count * field.size);
        for (std::size_t i = 0; i < field.size; ++i)
            copy_column<T>(run, {field.offset + i * sizeof(T), 1}, lists.values.data() + before + i, field.size);
    }
};

}  // namespace

std::unique_ptr<Body> open_binary_body(const Header& header, const TextInput& input, Warnings& warnings) {
    if (header.format == Format::big_endian) return std::make_unique<BinaryBody<true>>(header, input, warnings);
    return std::make_unique<BinaryBody<false>>(header, input, warnings);
}

}  // namespace kiln::offline::ply
