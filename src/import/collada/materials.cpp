#include "collada/materials.hpp"

#include <algorithm>
#include <charconv>

#include "collada/properties.hpp"

namespace kiln::offline::collada {
namespace {

/// The number at the end of a name such as CHANNEL2 or TEX0.
std::optional<std::uint32_t> trailing_number(std::string_view name) {
    const std::string_view digits = name.substr(name.find_last_not_of("0123456789") + 1);
    std::uint32_t number = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc()) return std::nullopt;
    return number;
}

/// The index of the UV set that an effect calls `texcoord`.
std::uint32_t find_uv_set(Document& document, Element binding, std::string_view texcoord, const MaterialSlot& slot) {
    if (slot.uv_sets.size() < 2) return 0;
    document.spend_on(binding);
    document.spend(slot.uv_sets.size() + texcoord.size());
    std::optional<std::uint32_t> set;
    for (const Element input : binding.children("bind_vertex_input")) {
        if (attribute(input, "semantic") == texcoord) set = trailing_number(attribute(input, "input_set")).value_or(0);
    }
    // Without a binding, 3ds Max's CHANNEL1 is its first map channel, whatever number the exporter gave the set.
    if (const std::optional<std::uint32_t> number = trailing_number(texcoord); !set && number) {
        if (texcoord.starts_with("CHANNEL") && slot.uv_sets[0] == 0) set = std::max(*number, 1U) - 1;
        if (!set && (texcoord.starts_with("CHANNEL") || texcoord.starts_with("TEX"))) set = number;
    }
    const auto found = std::ranges::find(slot.uv_sets, set.value_or(slot.uv_sets[0]));
    return found == slot.uv_sets.end() ? 0 : static_cast<std::uint32_t>(found - slot.uv_sets.begin());
}

}  // namespace

std::vector<std::uint32_t> Materials::bind(Element instance, std::span<const MaterialSlot> slots, bool double_sided) {
    std::map<std::string_view, Element> by_symbol;
    for (const Element binding :
         instance.child("bind_material").child("technique_common").children("instance_material"))
        by_symbol.try_emplace(attribute(binding, "symbol"), binding);
    std::vector<std::uint32_t> materials;
    for (const MaterialSlot& slot : slots) {
        auto found = by_symbol.find(slot.symbol);
        if (found == by_symbol.end() && by_symbol.size() == 1 && slots.size() == 1) found = by_symbol.begin();
        materials.push_back(bind_slot(found == by_symbol.end() ? Element() : found->second, slot));
        if (double_sided) scene_.materials[materials.back()].double_sided = 1;
    }
    return materials;
}

std::uint32_t Materials::bind_slot(Element binding, const MaterialSlot& slot) {
    // Some exporters bind nothing, and write the material's id for the symbol.
    const std::string_view url = binding ? attribute(binding, "target") : slot.symbol;
    document_.spend(4 + url.size() / 8);
    const Element element = document_.find("material", url);
    if (!element && binding) {
        document_.warn(binding, Code::material_missing,
                       fmt::format("the file has no material {}, so its faces get the default one", in_quotes(url)));
    }
    auto entry = variants_.find(element);
    if (entry == variants_.end())
        entry = variants_.emplace(element, Variants{element ? effects_.read(element) : Surface()}).first;
    auto& [surface, by_uv_sets] = entry->second;

    std::vector<std::uint32_t> uv_sets;
    uv_sets.reserve(surface.texcoords.size());
    document_.spend(surface.texcoords.size());
    for (const std::string_view texcoord : surface.texcoords)
        uv_sets.push_back(find_uv_set(document_, binding, texcoord, slot));
    const auto [variant, is_new] = by_uv_sets.try_emplace(uv_sets, static_cast<std::uint32_t>(scene_.materials.size()));
    if (!is_new) return variant->second;
    document_.spend(64 + 16 * uv_sets.size() + surface.material.name.size());
    SceneMaterial& material = scene_.materials.emplace_back(surface.material);
    document_.keeper().add(read_extras(document_, element), material.properties);
    if (by_uv_sets.size() > 1) material.name += fmt::format("_uv{}", by_uv_sets.size());
    for (std::size_t i = 0; i < uv_sets.size(); ++i) material.textures[i].uv_set = uv_sets[i];
    return variant->second;
}

}  // namespace kiln::offline::collada
