#include "xml/document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <mutex>

#include "base/numbers.hpp"
#include "inputs/placeholder.hpp"

namespace kiln::offline::xml {
namespace {

constexpr unsigned parse_flags =
    pugi::parse_default | pugi::parse_comments | pugi::parse_declaration | pugi::parse_ws_pcdata_single;

std::string decoded(std::string_view bytes, const Encoding& encoding) {
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return Encoding("utf-16").decode(bytes);
    if (is_utf8(bytes)) return std::string(bytes);
    pugi::xml_document start;
    start.load_buffer(bytes.data(), bytes.size(), parse_flags, pugi::encoding_utf8);
    const Encoding declared(start.first_child().attribute("encoding").as_string("utf-8"));
    return (declared.is_utf8() ? encoding : declared).decode(bytes);
}

struct StringWriter : pugi::xml_writer {
    std::string text;
    void write(const void* data, std::size_t size) override { text.append(static_cast<const char*>(data), size); }
};

/// Saving indents each level, so without a limit the size of a file could grow by its square.
constexpr int max_depth = 32;

struct DepthCheck : pugi::xml_tree_walker {
    pugi::xml_node too_deep;
    bool for_each(pugi::xml_node& node) override {
        if (depth() >= max_depth && node.type() == pugi::node_element) too_deep = node;
        return too_deep.empty();
    }
};

}  // namespace

void throw_when_out_of_memory() {
    static const pugi::allocation_function allocate = pugi::get_memory_allocation_function();
    static std::once_flag once;
    std::call_once(once, [] {
        const auto checked = [](std::size_t size) {
            void* memory = allocate(size);
            return memory != nullptr ? memory : throw std::bad_alloc();
        };
        pugi::set_memory_management_functions(checked, pugi::get_memory_deallocation_function());
    });
}

std::span<const std::string_view> elements() {
    static const std::vector<std::string_view> names = [] {
        std::vector<std::string_view> all{"Name"};
        all.insert(all.end(), file_elements.begin(), file_elements.end());
        for (const Field<MaterialValues>& field : material_fields()) {
            if (field.xml.find('.') == std::string_view::npos) all.push_back(field.xml);
        }
        all.insert(all.end(), {"BumpHolds", "Map", "Cooked"});
        return all;
    }();
    return names;
}

std::span<const std::string_view> attributes_of(std::string_view element) {
    static constexpr std::array<std::string_view, 4> channels{"R", "G", "B", "A"};
    static const std::vector<std::string> map_names = [] {
        std::vector<std::string> all{"File", "Missing"};
        for (const Field<TextureValues>& field : texture_fields()) {
            for (std::size_t i = 0; i < field.components(); ++i) all.push_back(field.xml_name(i));
        }
        return all;
    }();
    static const std::vector<std::string_view> map_attributes(map_names.begin(), map_names.end());
    static constexpr std::array<std::string_view, 3> provenance{"Edited", "Held", "Checksums"};
    if (element == "Map") return map_attributes;
    if (element == "Cooked") return provenance;
    const auto field = std::ranges::find(material_fields(), element, &Field<MaterialValues>::xml);
    if (field != material_fields().end() && field->type == FieldType::color) return channels;
    return {};
}

FieldName::FieldName(std::string_view name) : element(name.substr(0, name.find('.'))) {
    if (element.size() < name.size()) attribute = name.substr(name.rfind('.') + 1);
    if (element.ends_with("File")) role = named<TextureRole>(to_lower(element.substr(0, element.size() - 4)));
    if (const std::size_t dot = name.find('.', 4); element == "Map" && dot != std::string_view::npos) {
        role = named<TextureRole>(name.substr(4, dot - 4));
        std::from_chars(name.data() + dot + 1, name.data() + name.size(), layer);
    }
}

std::optional<float> to_number(std::string_view text) {
    if (text.starts_with('+')) text.remove_prefix(1);
    return parse_finite<float>(text);
}

std::string text_of(pugi::xml_node element) {
    std::string text;
    for (const pugi::xml_node part : element) {
        if (part.type() == pugi::node_pcdata || part.type() == pugi::node_cdata) text += part.value();
    }
    return text;
}

std::vector<Child> children_of(pugi::xml_node material) {
    std::vector<Child> children;
    for (const pugi::xml_node node : material) {
        if (node.type() != pugi::node_element) continue;
        const auto known = std::ranges::find(elements(), node.name());
        children.push_back({node, known == elements().end() ? "" : *known});
    }
    // One intake of one course has no Emissive.
    for (std::size_t i = 0; children.size() >= 7 && i < std::min<std::size_t>(children.size(), 8); ++i) {
        const bool taken = std::ranges::find(children, elements()[i], &Child::meaning) != children.end();
        if (children[i].meaning.empty() && !taken) children[i].meaning = elements()[i];
    }
    return children;
}

pugi::xml_node child_of(pugi::xml_node material, std::string_view meaning) {
    const std::vector<Child> children = children_of(material);
    const auto child = std::ranges::find(children, meaning, &Child::meaning);
    return child == children.end() ? pugi::xml_node() : child->node;
}

std::string saved(const pugi::xml_document& document) {
    StringWriter writer;
    document.save(writer, "    ", pugi::format_default, pugi::encoding_utf8);
    return std::move(writer.text);
}

Document::Document(std::string_view bytes, std::string file, const Encoding& encoding) : file_(std::move(file)) {
    throw_when_out_of_memory();
    refuse_placeholder(bytes, file_);
    const std::string text = decoded(bytes, encoding);
    for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
        end = std::min(text.find_first_of("\r\n", start), text.size());
        if (text.compare(end, 2, "\r\n") == 0) ++end;
        line_starts_.push_back(static_cast<std::ptrdiff_t>(start));
        if (is_utf8(std::string_view(text).substr(start, end - start))) continue;
        throw Failure({Code::encoding, "the text is not UTF-8", "save it as UTF-8, or pass --encoding",
                       Place::line(line_starts_.size()), file_});
    }
    const pugi::xml_parse_result parsed =
        document_.load_buffer(text.data(), text.size(), parse_flags, pugi::encoding_utf8);
    if (!parsed) {
        throw Failure({Code::syntax, "this is not XML: " + to_lower(parsed.description()), "correct the file",
                       place_at(parsed.offset), file_});
    }
    if (DepthCheck check; !document_.traverse(check)) {
        throw Failure({Code::too_large, fmt::format("elements are nested more than {} deep", max_depth),
                       "correct the file", place_of(check.too_deep), file_});
    }
    for (const pugi::xml_node node : document_) {
        if (node.type() != pugi::node_element || (node == root() && node.name() == std::string_view("Materials"))) {
            continue;
        }
        throw Failure(fault(node, fmt::format("<{}> lies outside <Materials>", node.name()),
                            "a material file is one <Materials> element, with a <Material> for each"));
    }
}

Place Document::place_at(std::ptrdiff_t offset) const {
    return Place::line(
        static_cast<std::uint64_t>(std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin()));
}

Diagnostic Document::fault(pugi::xml_node node, std::string message, std::string hint) const {
    return {Code::syntax, std::move(message), std::move(hint), place_of(node), file_};
}

std::string Document::text() {
    document_.remove_child("xml");
    pugi::xml_node declaration = document_.prepend_child(pugi::node_declaration);
    declaration.append_attribute("version") = "1.0";
    declaration.append_attribute("encoding") = "UTF-8";
    for (const pugi::xml_node material : root().children("Material")) {
        for (auto [node, meaning] : children_of(material)) {
            if (meaning.ends_with("File") && !node.first_child()) node.append_child(pugi::node_pcdata);
        }
    }
    return saved(document_);
}

}  // namespace kiln::offline::xml
