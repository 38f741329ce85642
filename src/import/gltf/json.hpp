#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/diagnostics.hpp"

namespace kiln::offline::gltf {

/// A type-checked view of a value in a JsonDocument, or of a property that the file omits.
///
/// A read of the wrong type throws a Failure that gives the value's JSON path. A read with a fallback is for an
/// optional property; a read without one throws if the property is absent. The members of an absent object are absent
/// and an absent array is empty, so lookups chain:
///
///     material.extension("KHR_materials_ior")["ior"].number(1.5)
class Json {
public:
    struct ElementIterator {
        const Json* array;
        std::size_t index;

        Json operator*() const { return array->at(index); }
        void operator++() { ++index; }
        bool operator==(const ElementIterator&) const = default;
    };

    /// Whether the value is present.
    explicit operator bool() const { return !missing_; }

    /// Type tests, for values such as `extras` that may have any type.
    bool is_object() const;
    bool is_array() const;
    bool is_string() const;
    bool is_number() const;
    bool is_boolean() const;
    /// Returns the value if it is a number that was written without a fraction or exponent, and fits.
    std::optional<std::int64_t> written_integer() const;

    Json operator[](std::string_view key) const;
    Json extension(std::string_view name) const { return (*this)["extensions"][name]; }
    /// An object's members, sorted by key.
    std::vector<std::pair<std::string_view, Json>> members() const;
    /// An object's `name`, or "" if that is absent or null.
    std::string_view name() const;

    /// An array's length.
    std::size_t size() const;
    /// An array's element, which is absent past the end.
    Json at(std::size_t index) const;
    ElementIterator begin() const { return {this, 0}; }
    ElementIterator end() const { return {this, size()}; }

    bool boolean() const;
    double number() const;
    /// An index, count or enumerator: from 0 to INT_MAX.
    std::uint32_t integer() const;
    /// A byte offset or length, which may exceed 32 bits.
    std::size_t byte_count() const;
    std::string_view string() const;
    /// Reads an array of exactly `into.size()` numbers.
    void numbers(std::span<double> into) const;

    bool boolean(bool fallback) const { return *this ? boolean() : fallback; }
    double number(double fallback) const { return *this ? number() : fallback; }
    std::uint32_t integer(std::uint32_t fallback) const { return *this ? integer() : fallback; }
    std::size_t byte_count(std::size_t fallback) const { return *this ? byte_count() : fallback; }
    std::string_view string(std::string_view fallback) const { return *this ? string() : fallback; }

    template <glm::length_t N>
    glm::vec<N, double> vector(const glm::vec<N, double>& fallback) const {
        if (!*this) return fallback;
        double values[static_cast<std::size_t>(N)] = {};
        numbers(values);
        glm::vec<N, double> result(0);
        for (glm::length_t i = 0; i < N; ++i) result[i] = values[i];
        return result;
    }

    /// Reads an index, and checks it against the array's length.
    std::uint32_t index_into(const Json& array) const;
    /// Reads an index, and returns that element of the array.
    Json resolve(const Json& array) const { return array.at(index_into(array)); }

    /// The JSON path, such as `meshes[2].primitives[0].indices`. Searches the whole document, so use it only in errors.
    std::string path() const;

    /// Throws a Failure whose message is the path, a space and the formatted text.
    template <class... Values>
    [[noreturn]] void fail(Code code, fmt::format_string<Values...> format, Values&&... values) const {
        throw Failure({code, path() + " " + fmt::format(format, std::forward<Values>(values)...)});
    }

private:
    friend class JsonDocument;

    Json(const nlohmann::json* root, const nlohmann::json* value) : root_(root), value_(value) {}
    Json missing_child(std::string_view key) const;
    void expect(bool has_type, std::string_view type) const;
    std::uint64_t whole_number(std::uint64_t max) const;

    const nlohmann::json* root_;
    const nlohmann::json* value_;  ///< For an absent value, the nearest ancestor that is present.
    bool missing_ = false;
    std::string missing_key_;  ///< The member that the ancestor lacks; empty for an array's element.
};

/// Owns parsed JSON. Views and strings stay valid for as long as the document lives, even if it is moved.
class JsonDocument {
public:
    /// Throws on a syntax error, giving the line, and on nesting deeper than the limit.
    explicit JsonDocument(std::string_view text);

    Json root() const { return {root_.get(), root_.get()}; }

private:
    std::shared_ptr<const nlohmann::json> root_;  ///< Unlike unique_ptr, destructible without the parser's header.
};

}  // namespace kiln::offline::gltf
