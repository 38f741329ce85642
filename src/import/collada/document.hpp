// A Collada file as XML: its elements by id, the line of each, and what the import may spend on it.
#pragma once

#include <fmt/core.h>

#include <glm/ext/matrix_double4x4.hpp>
#include <map>
#include <pugixml.hpp>
#include <string_view>
#include <tuple>
#include <vector>

#include "common/blender_version.hpp"
#include "common/properties.hpp"
#include "import/import.hpp"
#include "scene/basis.hpp"
#include "scene/limits.hpp"

namespace kiln::offline::collada {

using Element = pugi::xml_node;

/// Empty if the element has no such attribute.
std::string_view attribute(Element element, const char* name);
/// An element's text, without the white space around it.
std::string_view text_of(Element element);
bool has_tag(Element element, std::string_view tag);
/// The first of an element's name, id and sid that it has.
std::string display_name(Element element);
/// The first `<extra><technique><TAG>` of an element, of any profile.
Element find_extra(Element element, const char* tag);
/// Reads an extra's flag, which exporters write as 1, 1.000000, true or TRUE.
bool read_flag(Element element, bool fallback);
/// Quotes the start of some text from the file, for a message.
std::string in_quotes(std::string_view text);

class Document {
public:
    /// Throws unless the source is well-formed XML with a `<COLLADA>` root.
    Document(const Source& source, const Encoding& encoding, Warnings& warnings);

    Element root() const { return xml_.document_element(); }
    /// Every element with this tag that has an id, in the file's order.
    std::vector<Element> all(std::string_view tag) const;
    /// Finds the element with this tag that a URL or a bare id names, or returns null. Exporters repeat ids, so a
    /// child of `scope` takes precedence over the file's first.
    Element find(std::string_view tag, std::string_view url, Element scope = {}) const;
    /// As find(), for the URL in an attribute of `from`. Throws if nothing is found.
    Element require(std::string_view tag, Element from, const char* name, Element scope = {}) const;
    /// Warns that the element that `from` instantiates was not found, and is left out.
    void skip_unresolved(Element from);

    /// Whether the name of the program that wrote the file contains `tool`.
    bool is_from(std::string_view tool) const { return tools_.find(tool) != std::string::npos; }
    /// Whether the exporter of Blender 2.80 or later wrote the file.
    bool is_from_modern_blender() const {
        return tools_.starts_with("Blender ") && blender_version(tools_) >= first_principled_blender;
    }

    /// From the file's unit and up axis to metres and Y up.
    const Basis& basis() const { return basis_; }
    /// From the unit and up axis of the nearest `<asset>` around a node, geometry or controller, to the file's.
    glm::dmat4 to_file_space(Element element) const;

    /// Reads a whole number from an attribute. Throws if it is something else.
    std::uint32_t whole_number(Element element, const char* name, std::uint32_t fallback) const;

    /// Pays for values before they are made. Instances and accessors let a few bytes stand for many.
    void spend(std::uint64_t values) { budget_.spend(values); }
    /// Pays for searching an element's content, where each of many references does that anew.
    void spend_on(Element element);

    Place place_of(const char* in_text) const;
    Place place_of(Element element) const;

    template <class Where, class... Args>
    [[noreturn]] void fail(Where where, Code code, fmt::format_string<Args...> format, Args&&... args) const {
        throw Failure({code, fmt::format(format, std::forward<Args>(args)...), "export it again", place_of(where)});
    }
    void warn(Element where, Code code, std::string message, std::string hint = {}, std::size_t count = 1);
    /// Counts what is left out. `what` is a plural.
    void skip(Element where, std::string_view what, std::size_t count = 1);

    Warnings& warnings() const { return warnings_; }
    PropertyKeeper& keeper() { return keeper_; }

private:
    void parse();
    void index_elements();
    void index_id(Element element);
    Basis read_basis(Element asset, Basis outer) const;

    Warnings& warnings_;
    std::string file_name_;
    Budget budget_;
    PropertyKeeper keeper_;
    Buffer<char> text_;  ///< Parsed in place, so every string of the XML points into it.
    Buffer<std::size_t> line_ends_;
    pugi::xml_document xml_;
    std::string tools_;
    Basis basis_;
    /// By tag, id and parent. The first of each tag and id has a null parent.
    std::map<std::tuple<std::string_view, std::string_view, Element>, Element> ids_;
    std::map<Element, glm::dmat4> spaces_;
};

}  // namespace kiln::offline::collada
