#include "collada/document.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <glm/matrix.hpp>

#include "collada/words.hpp"
#include "common/text_input.hpp"
#include "common/uri.hpp"

namespace kiln::offline::collada {
namespace {

constexpr std::size_t max_depth = 4096;
constexpr std::size_t max_tool_names = 512;
constexpr std::ptrdiff_t max_attributes = 256;  // Finding an attribute takes a linear search.

/// The encoding in the XML declaration, in lower case. Empty for Unicode, which the first bytes tell better: .NET
/// declares UTF-16 in files that it saves as UTF-8.
std::string declared_encoding(std::string_view head) {
    head = trimmed(head.substr(0, head.find("?>")));
    const std::size_t open = head.find_first_of("\"'", head.find("encoding"));
    if (!head.starts_with("<?xml") || open == std::string_view::npos) return {};
    std::string name = to_lower(head.substr(open + 1, head.find(head[open], open + 1) - open - 1));
    if (name.starts_with("utf") || name == "unicode") return {};
    // Windows writes its own supersets under these names. In strict Shift JIS a backslash would become a yen sign.
    if (name == "shift_jis" || name == "shift-jis") return "cp932";
    if (name == "euc-kr" || name == "ks_c_5601-1987") return "cp949";
    if (name == "gb2312") return "gbk";
    return name;
}

Buffer<char> read_as_utf8(const Input& input, const Encoding& option) {
    using namespace std::string_view_literals;
    const std::string head = input.head(256);
    if (head.starts_with("<\0"sv)) return TextInput(input, Encoding("utf-16le")).read_all(1);
    if (head.starts_with("\0<"sv)) return TextInput(input, Encoding("utf-16be")).read_all(1);
    Buffer<char> text = TextInput(input, {}).read_all(1);
    const std::string declared = declared_encoding(head);
    if (declared.empty() && option.is_utf8()) return text;
    if (std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; })) return text;
    const bool is_valid = is_utf8({text.data(), text.size()});
    if (!option.is_utf8() && !is_valid) return TextInput(input, option).read_all(1);
    if (declared.empty()) return text;
    try {
        return TextInput(input, Encoding(declared)).read_all(1);
    } catch (const Failure&) {
        throw Failure({Code::encoding, "the file declares the unknown encoding " + in_quotes(declared),
                       "save it as UTF-8, or name its encoding with --encoding", Place::line(1)});
    }
}

Buffer<std::size_t> find_line_ends(std::string_view text) {
    const char end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
    Buffer<std::size_t> ends;
    for (std::size_t at = text.find(end); at != std::string_view::npos; at = text.find(end, at + 1)) ends.push_back(at);
    return ends;
}

glm::dmat4 basis_matrix(const Basis& basis) {
    glm::dmat3 matrix(0);
    for (std::size_t i = 0; i < 3; ++i) matrix[basis.axis[i]][static_cast<int>(i)] = basis.sign[i] * basis.scale;
    return {matrix};
}

Element element_from(Element node) {
    while (node && node.type() != pugi::node_element) node = node.next_sibling();
    return node;
}

/// Removes the namespace prefix from every tag. pugixml writes a shorter name over the old one, where it stands.
void drop_prefixes(pugi::xml_document& xml) {
    struct Walker : pugi::xml_tree_walker {
        bool for_each(pugi::xml_node& node) override {
            if (const char* colon = std::strchr(node.name(), ':'); colon != nullptr && colon[1] != '\0')
                node.set_name(std::string(colon + 1).c_str());
            return true;
        }
    } walker;
    xml.traverse(walker);
}

}  // namespace

std::string_view attribute(Element element, const char* name) {
    return element.attribute(name).value();
}

std::string_view text_of(Element element) {
    return trimmed(element.child_value());
}

bool has_tag(Element element, std::string_view tag) {
    return element.name() == tag;
}

std::string display_name(Element element) {
    for (const char* name : {"name", "id", "sid"}) {
        if (const std::string_view value = attribute(element, name); !value.empty()) return std::string(value);
    }
    return {};
}

Element find_extra(Element element, const char* tag) {
    for (const Element extra : element.children("extra")) {
        for (const Element technique : extra.children("technique")) {
            if (const Element found = technique.child(tag)) return found;
        }
    }
    return {};
}

bool read_flag(Element element, bool fallback) {
    const std::string word = to_lower(text_of(element));
    if (word == "true" || word == "false") return word == "true";
    const std::optional<double> number = to_number(word);
    return number ? *number != 0 : fallback;
}

std::string in_quotes(std::string_view text) {
    constexpr std::size_t longest = 80;
    return fmt::format("\"{}{}\"", text.substr(0, longest), text.size() > longest ? "..." : "");
}

Document::Document(const Source& source, const Encoding& encoding, Warnings& warnings)
    : warnings_(warnings),
      file_name_(to_lower(source.stem) + source.extension),
      budget_(Budget::of_collada_values(source.input.size())),
      keeper_(source.input.size(), warnings),
      text_(read_as_utf8(source.input, encoding)),
      line_ends_(find_line_ends({text_.data(), text_.size()})) {
    parse();
    for (const Element contributor : root().child("asset").children("contributor"))
        tools_ += text_of(contributor.child("authoring_tool"));
    tools_.resize(std::min(tools_.size(), max_tool_names));
    basis_ = read_basis(root().child("asset"), {});
    index_elements();
}

void Document::parse() {
    const std::string_view text = trimmed({text_.data(), text_.size() - 1});
    if (text.starts_with("PK\3\4")) {
        throw Failure({Code::unknown_format, "the file is a ZIP archive", "unpack it, or have its name end in .zae"});
    }
    if (!text.starts_with('<')) throw Failure({Code::unknown_format, "the file is not XML, so it is not Collada"});
    // Line ends are left as they are, so that text keeps its offsets. pugixml expands no entity of a DTD.
    constexpr unsigned flags = pugi::parse_cdata | pugi::parse_escapes | pugi::parse_wconv_attribute;
    const pugi::xml_parse_result result =
        xml_.load_buffer_inplace(text_.data(), text_.size(), flags, pugi::encoding_utf8);
    if (result.status == pugi::status_out_of_memory) throw std::bad_alloc();
    if (!result) {
        const char* last = text.data() + text.size() - 1;
        const char* at = std::min<const char*>(text_.data() + result.offset, last);
        if (at == last) fail(at, Code::damaged, "the file is cut short: its XML elements are not all closed");
        fail(at, Code::syntax, "the XML is malformed: {}", to_lower(result.description()));
    }
    if (std::string_view(root().name()).ends_with(":COLLADA")) drop_prefixes(xml_);
    if (const std::string_view tag = root().name(); tag != "COLLADA") {
        throw Failure({Code::unknown_format, "the root element is " + in_quotes(tag) + ", not \"COLLADA\"", "",
                       place_of(root())});
    }
    if (const std::string_view version = attribute(root(), "version"); !version.empty() && version < "1.4") {
        throw Failure({Code::unsupported_version, "kiln reads Collada 1.4 and 1.5, and this is " + in_quotes(version),
                       "export it again", place_of(root())});
    }
}

Basis Document::read_basis(Element asset, Basis outer) const {
    if (const std::string_view meter = trimmed(attribute(asset.child("unit"), "meter")); !meter.empty()) {
        outer.scale = to_number(meter).value_or(0);
        if (!(outer.scale > 1e-12 && outer.scale < 1e12))
            fail(asset.child("unit"), Code::bad_number, "{} is not the length of a unit in metres", in_quotes(meter));
    }
    const std::string up = to_lower(text_of(asset.child("up_axis")));
    if (up.empty()) return outer;
    if (up == "x_up") return {{1, 0, 2}, {-1, 1, 1}, outer.scale};
    if (up == "y_up") return {.scale = outer.scale};
    if (up == "z_up") return {{0, 2, 1}, {1, 1, -1}, outer.scale};
    fail(asset.child("up_axis"), Code::syntax, "the up axis is {}, not X_UP, Y_UP or Z_UP",
         in_quotes(text_of(asset.child("up_axis"))));
}

void Document::index_id(Element element) {
    const std::string_view id = attribute(element, "id");
    if (id.empty() || ids_.try_emplace({element.name(), id, Element()}, element).second) return;
    ids_.try_emplace({element.name(), id, element.parent()}, element);
}

void Document::index_elements() {
    const glm::dmat4 file_space = basis_matrix(basis_);
    std::vector<Basis> open{basis_};  // That of each element that is open.
    for (Element element = element_from(root().first_child()); element;) {
        if (std::distance(element.attributes_begin(), element.attributes_end()) > max_attributes)
            fail(element, Code::too_large, "an element has more than {} attributes", max_attributes);
        if (open.size() >= max_depth) fail(element, Code::too_large, "elements nest more than {} deep", max_depth);
        index_id(element);
        const Element asset = element.child("asset");
        const Basis basis = asset ? read_basis(asset, open.back()) : open.back();
        if ((basis.scale != basis_.scale || basis.axis != basis_.axis) &&
            (has_tag(element, "node") || has_tag(element, "geometry") || has_tag(element, "controller"))) {
            spaces_.emplace(element, glm::inverse(file_space) * basis_matrix(basis));
        }
        if (const Element child = element_from(element.first_child())) {
            open.push_back(basis);
            element = child;
            continue;
        }
        for (; open.size() > 1 && !element_from(element.next_sibling()); open.pop_back()) element = element.parent();
        element = element_from(element.next_sibling());
    }
}

std::vector<Element> Document::all(std::string_view tag) const {
    std::vector<Element> elements;
    for (auto at = ids_.lower_bound({tag, {}, {}}); at != ids_.end() && std::get<0>(at->first) == tag; ++at)
        elements.push_back(at->second);
    std::ranges::sort(elements, {}, &Element::offset_debug);
    return elements;
}

Element Document::find(std::string_view tag, std::string_view url, Element scope) const {
    const auto by_id = [&](std::string_view id) {
        auto found = ids_.find({tag, id, scope});
        if (found == ids_.end()) found = ids_.find({tag, id, Element()});
        return found == ids_.end() ? Element() : found->second;
    };
    if (const Element found = by_id(url.substr(url.starts_with('#') ? 1 : 0))) return found;
    const std::size_t hash = url.find('#');
    if (hash == std::string_view::npos) return {};
    const std::string file = to_lower(percent_decoded(url.substr(0, hash)));
    if (!file.empty() && file != file_name_ && file != "./" + file_name_) return {};
    return by_id(percent_decoded(url.substr(hash + 1)));
}

Element Document::require(std::string_view tag, Element from, const char* name, Element scope) const {
    const Element found = find(tag, attribute(from, name), scope);
    if (!found) {
        fail(from, Code::bad_index, "<{}> refers to {}, but the file has no such <{}>", from.name(),
             in_quotes(attribute(from, name)), tag);
    }
    return found;
}

void Document::skip_unresolved(Element from) {
    const bool is_local = attribute(from, "url").starts_with('#');
    warn(from, Code::skipped,
         fmt::format("an <{}> was skipped, as it refers to {}", from.name(), is_local ? "nothing" : "another file"),
         is_local ? "" : "export the scene with its references merged in");
}

glm::dmat4 Document::to_file_space(Element element) const {
    const auto found = spaces_.find(element);
    return found == spaces_.end() ? glm::dmat4(1) : found->second;
}

std::uint32_t Document::whole_number(Element element, const char* name, std::uint32_t fallback) const {
    const std::string_view text = trimmed(attribute(element, name));
    if (text.empty()) return fallback;
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size())
        fail(element, Code::bad_number, "the {} of <{}> cannot be {}", name, element.name(), in_quotes(text));
    return value;
}

void Document::spend_on(Element element) {
    if (!element) return;
    // The element ends before the next one that is not inside it starts.
    Element outer = element;
    std::size_t levels = 1;
    for (; outer && !outer.next_sibling(); outer = outer.parent()) ++levels;
    const std::size_t end = outer ? static_cast<std::size_t>(outer.next_sibling().offset_debug()) : text_.size();
    spend(levels + (end - static_cast<std::size_t>(element.offset_debug())) / 8);
}

Place Document::place_of(const char* in_text) const {
    const auto offset = static_cast<std::size_t>(in_text - text_.data());
    return Place::line(static_cast<std::size_t>(std::ranges::lower_bound(line_ends_, offset) - line_ends_.begin()) + 1);
}

Place Document::place_of(Element element) const {
    return element ? place_of(element.name()) : Place();
}

void Document::warn(Element where, Code code, std::string message, std::string hint, std::size_t count) {
    if (count == 0) return;
    warnings_.add({code, std::move(message), std::move(hint), place_of(where), {}, count});
}

void Document::skip(Element where, std::string_view what, std::size_t count) {
    if (count != 0) warn(where, Code::skipped, fmt::format("{} were skipped", what), {}, count);
}

}  // namespace kiln::offline::collada
