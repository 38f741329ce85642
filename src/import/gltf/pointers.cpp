#include "gltf/pointers.hpp"

#include <algorithm>
#include <charconv>

namespace kiln::offline::gltf {
namespace {

using CurveOfMember = std::pair<std::string_view, std::string_view>;

constexpr CurveOfMember light_members[] = {{"intensity", curve_names::light_intensity},
                                           {"range", curve_names::light_range},
                                           {"spot/innerConeAngle", curve_names::light_inner_cone},
                                           {"spot/outerConeAngle", curve_names::light_outer_cone}};
constexpr CurveOfMember camera_members[] = {
    {"perspective/yfov", curve_names::camera_yfov},         {"perspective/aspectRatio", curve_names::camera_aspect},
    {"perspective/znear", curve_names::camera_near_plane},  {"perspective/zfar", curve_names::camera_far_plane},
    {"orthographic/znear", curve_names::camera_near_plane}, {"orthographic/zfar", curve_names::camera_far_plane}};

/// Removes a pointer's first step, and returns that step unescaped.
std::string take_step(std::string_view& pointer) {
    std::string step;
    std::size_t at = 0;
    for (; at < pointer.size() && pointer[at] != '/'; ++at) {
        const bool is_escape = pointer[at] == '~' && at + 1 < pointer.size();
        step += !is_escape ? pointer[at] : pointer[++at] == '1' ? '/' : '~';
    }
    pointer.remove_prefix(std::min(at + 1, pointer.size()));
    return step;
}

std::size_t to_index(const std::string& step) {
    std::size_t index = none;
    const char* end = step.data() + step.size();
    return std::from_chars(step.data(), end, index).ptr == end ? index : none;
}

/// If the pointer leads into an element of the array at `prefix`, removes that much and returns the element's index.
std::optional<std::size_t> take_element(std::string_view& pointer, std::string_view prefix, std::size_t size) {
    if (!pointer.starts_with(prefix)) return std::nullopt;
    pointer.remove_prefix(prefix.size());
    const std::size_t index = to_index(take_step(pointer));
    return index < size ? std::optional(index) : std::nullopt;
}

std::vector<std::string> curves_of_extra(const Json& owner, std::string_view pointer) {
    if (take_step(pointer) != "extras") return {};
    Json value = owner["extras"];
    std::string name = value.is_object() ? "" : "extras";
    while (!pointer.empty()) {
        if (!value.is_object() && !value.is_array()) return {};
        const std::string step = take_step(pointer);
        value = value.is_object() ? value[step] : value.at(to_index(step));
        name.append(name.empty() ? "" : ".") += step;
    }
    if (value.is_number() || value.is_boolean()) return {name};
    if (!value.is_array() || value.size() > 4) return {};
    std::vector<std::string> names;
    for (const Json& element : value) {
        if (!element.is_number()) return {};
        names.push_back(fmt::format("{}.{}", name, names.size()));
    }
    return names;
}

std::vector<std::string> curves_of_member(const Json& owner, std::string_view pointer,
                                          std::span<const CurveOfMember> members) {
    const auto member = std::ranges::find(members, pointer, &CurveOfMember::first);
    if (member == members.end()) return curves_of_extra(owner, pointer);
    return {std::string(member->second)};
}

}  // namespace

PointerTargets::PointerTargets(const Json& root, std::span<const ImportedNode> nodes)
    : root_(root),
      nodes_(nodes),
      light_users_(root.extension(lights_extension)["lights"].size()),
      camera_users_(root["cameras"].size()) {
    for (const ImportedNode& node : nodes) {
        if (node.light != none) light_users_[node.light].push_back(node.node);
        if (node.camera != none) camera_users_[node.camera].push_back(node.node);
    }
}

std::optional<PointerTarget> PointerTargets::find(std::string_view pointer) const {
    using namespace curve_names;
    PointerTarget target;
    if (const auto node = take_element(pointer, "/nodes/", nodes_.size())) {
        target.nodes = {&nodes_[*node].node, nodes_[*node].node == none ? 0U : 1U};
        target.curves = curves_of_extra(root_["nodes"].at(*node), pointer);
    } else if (const auto light =
                   take_element(pointer, "/extensions/KHR_lights_punctual/lights/", light_users_.size())) {
        target.nodes = light_users_[*light];
        target.curves =
            curves_of_member(root_.extension(lights_extension)["lights"].at(*light), pointer, light_members);
        if (pointer == "color")
            target.curves = {std::string(light_red), std::string(light_green), std::string(light_blue)};
    } else if (const auto camera = take_element(pointer, "/cameras/", camera_users_.size())) {
        const Json from = root_["cameras"].at(*camera);
        target.nodes = camera_users_[*camera];
        target.curves = curves_of_member(from, pointer, camera_members);
        if (pointer == "orthographic/xmag" || pointer == "orthographic/ymag") {
            target.curves = {std::string(pointer.substr(pointer.find('/') + 1))};
            target.orthographic_camera = camera;
        }
    }
    if (target.curves.empty()) return std::nullopt;
    return target;
}

}  // namespace kiln::offline::gltf
