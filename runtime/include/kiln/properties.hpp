#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "kiln/list.hpp"
#include "kiln/math.hpp"

namespace kiln {

enum class PropertyType : std::uint8_t {
    null,
    boolean,
    integer,
    number,
    vector,  ///< Two to four numbers, as the source has them: no space or unit applies.
    text,
    list,
    table,
};

/// The most levels of properties, where an owner's own properties are the first. A game may therefore recurse.
inline constexpr std::uint32_t max_property_depth = 32;

class Properties;

/// A value that the artist attached to something. Each function returns nothing for a value of another type. Formats
/// have different types for the same value, so the functions also take the other types that they name.
class Property {
public:
    /// Is empty for an element of a list or vector.
    std::string_view name() const { return name_; }
    PropertyType type() const { return type_; }

    /// Also takes the integers 0 and 1.
    std::optional<bool> boolean() const;
    /// Also takes a whole number.
    std::optional<std::int64_t> integer() const;
    /// Also takes an integer.
    std::optional<double> number() const;
    /// Also takes a list of two to four numbers. Missing components are 0.
    std::optional<Float4> vector() const;
    /// A zero byte follows the text.
    std::optional<std::string_view> text() const;
    /// Returns the elements of a vector, list or table. Other types have none.
    Properties items() const;

private:
    friend class List<Property>;
    Property() = default;

    const std::byte* file_ = nullptr;
    std::string_view name_;
    std::uint64_t value_ = 0;
    PropertyType type_ = PropertyType::null;
};

template <>
Property List<Property>::operator[](std::size_t index) const;

/// A view of properties in the source's order, read in place. A search by name visits each property in turn.
class Properties : public List<Property> {
public:
    using List<Property>::List;

    std::optional<Property> find(std::string_view name) const;

    // As the functions of Property. They also return nothing if no property has the name.
    std::optional<bool> boolean(std::string_view name) const;
    std::optional<std::int64_t> integer(std::string_view name) const;
    std::optional<double> number(std::string_view name) const;
    std::optional<Float4> vector(std::string_view name) const;
    std::optional<std::string_view> text(std::string_view name) const;
    Properties items(std::string_view name) const;
};

namespace detail {

/// Where a node, mesh or material comes from. Its properties are looked up only when they are asked for.
struct Owner {
    const std::byte* file = nullptr;
    std::uint32_t index = 0;
};

}  // namespace detail

}  // namespace kiln
