// The records that follow the header. They are cut into blocks, which are then decoded in parallel.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <variant>

#include "base/buffer.hpp"
#include "ply/header.hpp"

namespace kiln::offline::ply {

/// Where a scalar property goes: record i to first[i * stride].
template <class T>
struct Column {
    T* first;
    std::size_t stride = 1;
};

/// Where a list property goes.
template <class T>
struct Lists {
    Buffer<std::uint32_t> sizes;  ///< For each record.
    Buffer<T> values;
};

/// As an index, -1 wraps to `none`. Any other number that is not a whole one below 2^31 becomes this.
inline constexpr std::uint32_t unusable_index = UINT32_MAX - 1;

template <class Number>
std::uint32_t to_index(Number number) {
    const auto real = static_cast<double>(number);
    if constexpr (std::is_integral_v<Number> && sizeof(Number) <= 4) return static_cast<std::uint32_t>(number);
    if (!(real >= -1 && real < 0x1p31) || static_cast<std::int32_t>(real) != real) return unusable_index;
    return static_cast<std::uint32_t>(static_cast<std::int32_t>(real));
}

/// A property and where it goes. A request for a null property is ignored.
struct Request {
    const Property* property = nullptr;
    std::variant<Column<float>, Column<double>, Lists<std::uint32_t>*, Lists<float>*> destination;
};

/// Where one block puts one property. A column starts at the block's first record.
struct Sink {
    enum class Kind : std::uint8_t { unused, floats, doubles, index_lists, float_lists };
    Kind kind = Kind::unused;
    float* floats = nullptr;
    double* doubles = nullptr;
    std::size_t stride = 0;
    Lists<std::uint32_t> index_lists;
    Lists<float> float_lists;
};

class Body {
public:
    Body(const Body&) = delete;
    Body& operator=(const Body&) = delete;
    virtual ~Body() = default;

    /// Decodes the requested properties of all records of one of the header's elements.
    void read(const Element& element, std::span<const Request> requests, Warnings& warnings) const;

    /// Finds a record for a message. Slow.
    Place place_of(const Element& element, std::size_t record) const;

protected:
    struct Block {
        std::size_t offset;  ///< In the file.
        std::size_t first_record;
        std::size_t count;
    };

    struct Decoded {
        std::size_t end = 0;
        std::size_t long_lines = 0;  ///< Lines of text with more values than their element has properties.
        std::size_t first_long_line = 0;
    };

    static constexpr std::size_t records_in_block = 8192;

    Body(const Header& header, const TextInput& input);

    /// `sinks` has one for each property.
    virtual Decoded decode(const Element& element, const Block& block, std::span<Sink> sinks) const = 0;
    /// Does what decode() does, for one block after another with sinks of the same kinds, and may learn from each.
    using Decoder = std::function<Decoded(const Block&, std::span<Sink>)>;
    virtual Decoder make_decoder(const Element& element, std::span<const Sink> sinks) const;
    /// Returns the place of the first record at or after `offset`.
    virtual Place place_at(std::size_t offset) const = 0;

    std::vector<Block>& blocks_of(const Element& element) { return blocks_[index_of(element)]; }
    /// The whole file. Zero bytes follow it, for scanners that read ahead.
    std::string_view bytes() const;

private:
    std::size_t index_of(const Element& element) const { return static_cast<std::size_t>(&element - elements_); }

    const Element* elements_;
    Buffer<char> bytes_;
    std::vector<std::vector<Block>> blocks_;
};

/// These find every element's blocks, and throw if the file ends early. The header must outlive the body.
std::unique_ptr<Body> open_text_body(const Header& header, const TextInput& input, Warnings& warnings);
std::unique_ptr<Body> open_binary_body(const Header& header, const TextInput& input, Warnings& warnings);

}  // namespace kiln::offline::ply
