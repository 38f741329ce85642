// FBX before 6000 has no lists of objects and connections. A model holds its materials, textures, skin and shapes, and
// names its children. These functions restate such a file as FBX 6100, which the rest of the reader knows.
#pragma once

#include <initializer_list>

#include "fbx/records.hpp"

namespace kiln::offline::fbx {

/// The property for what later versions have as the PostRotation of a light or camera. It turns only that attribute.
inline constexpr std::string_view legacy_axis_turn = "LegacyAxisTurn";

/// Whether the parsed file has the layout of FBX 3000 to 5800.
bool is_legacy(const Document& document);

/// Replaces the document's root. New records have the places of those that they stand for.
void upgrade_legacy(Document& document, Warnings& warnings);

/// Makes records that last as long as the arena.
class RecordMaker {
public:
    explicit RecordMaker(Arena& arena) : arena_(arena) {}

    static Value text(std::string_view text) { return {Value::Kind::string, text}; }

    Record record(std::string_view name, Place place, std::initializer_list<Value> values,
                  std::span<const Record> children = {}) const {
        return {name, arena_.keep(std::span(values)), arena_.keep(children).data(), children.size(), place};
    }

    /// An entry of Properties60, with up to three numbers.
    Record property(std::string_view name, Place place, std::span<const Value> numbers) const {
        std::vector<Value> values{text(name), text(""), text("")};
        for (std::size_t i = 0; i < numbers.size() && i < 3; ++i) values.push_back(numbers[i]);
        return {.name = "Property", .values = arena_.keep<Value>(values), .place = place};
    }

private:
    Arena& arena_;
};

/// Appends a legacy model's positions and polygons, and a layer element for each of its other arrays.
void append_legacy_geometry(const Record& model, std::int64_t version, const RecordMaker& make,
                            std::vector<Record>& parts);

}  // namespace kiln::offline::fbx
