// What the reader and the editor of material XML share.
#pragma once

#include <array>
#include <optional>
#include <pugixml.hpp>

#include "write/material_xml.hpp"

namespace kiln::offline::xml {

/// A material's elements. Classic engines read the first eight by position.
inline constexpr std::array<std::string_view, 13> elements{
    "Name",     "DiffuseFile", "SpecularFile", "NormalFile", "Ambient",   "Diffuse", "Specular",
    "Emissive", "Opacity",     "Metallic",     "Roughness",  "BumpHolds", "Map"};
inline constexpr std::array<std::string_view, 4> channels{"R", "G", "B", "A"};
inline constexpr std::array<std::string_view, 13> map_attributes{"Role",    "Missing", "File",    "UVSet",    "OffsetU",
                                                                 "OffsetV", "ScaleU",  "ScaleV",  "Rotation", "WrapU",
                                                                 "WrapV",   "Blend",   "Strength"};

/// The attributes that one of `elements` may have.
std::span<const std::string_view> attributes_of(std::string_view element);

/// A field's name, taken apart. The three ...File elements count as the File of their role's first map.
struct FieldName {
    explicit FieldName(std::string_view name);

    std::string element;
    std::string attribute;  ///< Empty for the element's text.
    std::optional<TextureRole> role;
    std::size_t layer = 0;
};

/// The value with this name_of(), up to `last`.
template <class Enum>
std::optional<Enum> named(std::string_view name, Enum last) {
    for (int i = 0; i <= static_cast<int>(last); ++i) {
        if (name_of(static_cast<Enum>(i)) == name) return static_cast<Enum>(i);
    }
    return std::nullopt;
}

std::optional<float> to_number(std::string_view text);

/// An element's text, which comments may interrupt.
std::string text_of(pugi::xml_node element);

struct Child {
    pugi::xml_node node;
    std::string_view meaning;  ///< One of `elements`, or empty.
};

/// A material's child elements.
std::vector<Child> children_of(pugi::xml_node material);

/// The first with this meaning, or null.
pugi::xml_node child_of(pugi::xml_node material, std::string_view meaning);

class Document {
public:
    /// Throws unless it is XML whose root is Materials.
    Document(std::string_view bytes, std::string file, const Encoding& encoding = {});

    pugi::xml_node root() const { return document_.document_element(); }
    Place place_of(pugi::xml_node node) const { return place_at(node.offset_debug()); }
    Diagnostic fault(pugi::xml_node node, std::string message, std::string hint) const;

    /// UTF-8, laid out as kiln writes it.
    std::string text();

private:
    Place place_at(std::ptrdiff_t offset) const;

    std::string file_;
    std::vector<std::ptrdiff_t> line_starts_;
    pugi::xml_document document_;
};

}  // namespace kiln::offline::xml
