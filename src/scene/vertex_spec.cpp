#include "scene/vertex_spec.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>

#include "base/diagnostics.hpp"
#include "format/compressed.hpp"
#include "shared/vertex.hpp"

namespace kiln::offline {
namespace {

using namespace std::string_view_literals;

constexpr std::array semantic_names{"position"sv, "normal"sv, "tangent"sv, "uv"sv,
                                    "color"sv,    "joints"sv, "weights"sv, "bitangent"sv};
constexpr std::array format_names{"float2"sv,    "float3"sv,    "float4"sv,   "uint8x4"sv,  "uint16x4"sv,
                                  "unorm16x4"sv, "unorm16x2"sv, "unorm8x4"sv, "snorm8x4"sv, "snorm16x4"sv,
                                  "half2"sv,     "half4"sv,     "uint32x4"sv};

struct Rules {
    std::uint32_t sets;
    std::vector<VertexFormat> formats;  ///< The first is the default.
};

Rules rules_for(Semantic semantic) {
    using enum VertexFormat;
    switch (semantic) {
        case Semantic::position:
            return {1, {float3, float4, half4, unorm16x4}};
        case Semantic::normal:
        case Semantic::bitangent:
            return {1, {float3, float4, half4, snorm16x4, snorm8x4}};
        case Semantic::tangent:
            return {1, {float4, float3, half4, snorm16x4, snorm8x4}};
        case Semantic::uv:
            return {8, {float2, half2, unorm16x2}};
        case Semantic::color:
            return {8, {float4, float3, half4, unorm16x4, unorm8x4}};
        case Semantic::joints:
            return {max_influence_sets, {uint8x4, uint16x4, uint32x4, float4}};
        case Semantic::weights:
            return {max_influence_sets, {unorm16x4, unorm8x4, float4}};
    }
    return {};
}

[[noreturn]] void refuse(std::string message, std::string hint = {}) {
    throw Failure({Code::syntax, std::move(message), std::move(hint)});
}

std::string_view trimmed_word(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

VertexAttribute parse_attribute(std::string_view name, std::optional<std::string_view> format) {
    const bool numbered = !name.empty() && name.back() >= '0' && name.back() <= '9';
    const std::string_view stem = name.substr(0, name.size() - (numbered ? 1 : 0));
    const auto found = std::find(semantic_names.begin(), semantic_names.end(), stem);
    if (found == semantic_names.end()) {
        refuse(fmt::format("there is no attribute \"{}\"", name),
               fmt::format("give full, compact, or a list of {} and pad:BYTES", fmt::join(semantic_names, ", ")));
    }
    const auto semantic = static_cast<Semantic>(found - semantic_names.begin());
    const Rules rules = rules_for(semantic);
    const auto set = static_cast<std::uint32_t>(numbered ? name.back() - '0' : 0);
    if (set >= rules.sets) {
        refuse(fmt::format("there is no attribute \"{}\"", name),
               fmt::format("the last of its kind is {}", name_of(VertexAttribute{semantic, rules.sets - 1})));
    }
    std::vector<std::string_view> allowed;
    for (const VertexFormat candidate : rules.formats) {
        if (!format || name_of(candidate) == *format) return {semantic, set, candidate};
        allowed.push_back(name_of(candidate));
    }
    refuse(fmt::format("{} cannot be \"{}\"", name, format.value_or("")),
           fmt::format("it takes {}", fmt::join(allowed, ", ")));
}

std::uint32_t parse_padding(std::string_view text) {
    std::uint16_t bytes = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), bytes);
    if (error != std::errc() || end != text.data() + text.size() || bytes % 4 != 0)
        refuse("pad takes a multiple of 4 bytes, as in pad:4");
    return bytes;
}

const VertexAttribute* find_in(const VertexSpec& spec, Semantic semantic, std::uint32_t set) {
    for (const VertexAttribute& attribute : spec.attributes) {
        if (attribute.semantic == semantic && attribute.set == set) return &attribute;
    }
    return nullptr;
}

void check_whole(const VertexSpec& spec) {
    if (!find_in(spec, Semantic::position, 0)) refuse("the list has no position");
    for (const VertexAttribute& attribute : spec.attributes) {
        const auto [semantic, set] = std::pair(attribute.semantic, attribute.set);
        if (find_in(spec, semantic, set) != &attribute) refuse(name_of(attribute) + " is in the list twice");
        if (semantic != Semantic::joints && semantic != Semantic::weights) continue;
        if (!find_in(spec, Semantic::joints, set) || !find_in(spec, Semantic::weights, set))
            refuse("joints and weights come in pairs");
        const VertexAttribute* first = find_in(spec, semantic, 0);
        if (!first || first->format != attribute.format)
            refuse(name_of(attribute) + " needs a first set, in the same format");
        if (set > 0 && !find_in(spec, semantic, set - 1))
            refuse(fmt::format("{} needs {}", name_of(attribute), name_of(VertexAttribute{semantic, set - 1})));
    }
}

}  // namespace

std::size_t VertexSpec::sets_of(Semantic semantic) const {
    if (kind != Kind::exact) return UINT8_MAX + 1;
    std::size_t sets = 0;
    for (const VertexAttribute& attribute : attributes) {
        if (attribute.semantic == semantic) sets = std::max<std::size_t>(sets, attribute.set + 1);
    }
    return sets;
}

VertexSpec parse_vertex_spec(std::string_view text) {
    if (text == "full") return {};
    if (text == "compact") return {VertexSpec::Kind::compact};
    VertexSpec spec{VertexSpec::Kind::exact};
    for (std::size_t start = 0; start <= text.size();) {
        const std::string_view item = text.substr(start, text.find(',', start) - start);
        start += item.size() + 1;
        const std::size_t colon = item.find(':');
        const std::string_view name = trimmed_word(item.substr(0, colon));
        std::optional<std::string_view> argument;
        if (colon != std::string_view::npos) argument = trimmed_word(item.substr(colon + 1));
        if (name == "pad") {
            spec.stride += parse_padding(argument.value_or(""));
        } else {
            VertexAttribute& attribute = spec.attributes.emplace_back(parse_attribute(name, argument));
            attribute.offset = spec.stride;
            spec.stride += format::size_of(attribute.format);
        }
        if (spec.stride > format::max_vertex_size)
            refuse(fmt::format("a vertex has at most {} bytes", format::max_vertex_size));
    }
    check_whole(spec);
    return spec;
}

std::string to_string(const VertexSpec& spec) {
    if (spec.kind != VertexSpec::Kind::exact) return spec.kind == VertexSpec::Kind::full ? "full" : "compact";
    std::vector<std::string> items;
    std::uint32_t end = 0;
    const auto pad_to = [&](std::uint32_t offset) {
        if (offset > end) items.push_back(fmt::format("pad:{}", offset - end));
    };
    for (const VertexAttribute& attribute : spec.attributes) {
        pad_to(attribute.offset);
        items.push_back(fmt::format("{}:{}", name_of(attribute), name_of(attribute.format)));
        end = attribute.offset + format::size_of(attribute.format);
    }
    pad_to(spec.stride);
    return fmt::format("{}", fmt::join(items, ","));
}

std::string name_of(const VertexAttribute& attribute) {
    const auto index = static_cast<std::size_t>(attribute.semantic);
    const std::string name(index < semantic_names.size() ? semantic_names[index] : "unknown");
    return attribute.set == 0 ? name : name + std::to_string(attribute.set);
}

std::string_view name_of(VertexFormat format) {
    return format_names.at(static_cast<std::size_t>(format));
}

}  // namespace kiln::offline
