#include "kiln/curve.hpp"

#include <charconv>
#include <limits>
#include <utility>

#include "frames.hpp"
#include "kiln/animation.hpp"
#include "shared/hash.hpp"

namespace kiln {
namespace format {
namespace {

/// For a list in the order of its nodes.
template <class T>
std::optional<T> find_at_node(List<T> list, std::uint32_t node) {
    for (std::size_t low = 0, high = list.size(); low < high;) {
        const std::size_t middle = (low + high) / 2;
        const T item = list[middle];
        if (item.node == node) return item;
        if (item.node < node) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return std::nullopt;
}

std::optional<float> member_value(const Model& model, std::uint32_t node, std::string_view name) {
    using namespace curve_names;
    if (const std::optional<Light> light = find_at_node(model.lights(), node)) {
        if (name == light_red) return light->color.x;
        if (name == light_green) return light->color.y;
        if (name == light_blue) return light->color.z;
        if (name == light_intensity) return light->intensity;
        if (name == light_range) return light->range;
        if (name == light_inner_cone) return light->inner_cone;
        if (name == light_outer_cone) return light->outer_cone;
    }
    if (const std::optional<Camera> camera = find_at_node(model.cameras(), node)) {
        if (name == camera_yfov) return camera->yfov;
        if (name == camera_height) return camera->height;
        if (name == camera_aspect) return camera->aspect;
        if (name == camera_near_plane) return camera->near_plane;
        if (name == camera_far_plane) return camera->far_plane;
    }
    return std::nullopt;
}

/// A name may itself hold dots, so each property that the path starts with is tried.
std::optional<double> property_value(const Properties& properties, bool named, std::string_view path) {
    for (std::size_t i = 0; i < properties.size(); ++i) {
        const Property property = properties[i];
        char digits[20];
        const std::string_view name =
            named ? property.name() : std::string_view(digits, std::to_chars(digits, digits + sizeof digits, i).ptr);
        if (path == name) {
            return property.type() == PropertyType::boolean ? (property.boolean() == true ? 1.0 : 0.0)
                                                            : property.number();
        }
        if (!path.starts_with(name) || path[name.size()] != '.') continue;
        const bool is_table = property.type() == PropertyType::table;
        if (const auto value = property_value(property.items(), is_table, path.substr(name.size() + 1))) return value;
    }
    return std::nullopt;
}

}  // namespace
}  // namespace format

template <>
Curve List<Curve>::operator[](std::size_t index) const {
    const auto curve = format::read_record<format::CurveRecord>(records_, index);
    return {format::string_at(file_, curve.name), format::string_at(file_, curve.node_name),
            format::array_at<CurveKey>(file_, curve.keys)};
}

float Curve::at(float time) const {
    if (keys.empty()) return 0;
    const format::FramePair pair = format::keys_at(keys, time, [](const CurveKey& key) { return key.time; });
    const double from = keys[pair.first].value;
    return static_cast<float>(from + (keys[pair.second].value - from) * pair.ratio);
}

std::optional<CurveId> Model::find_curve(std::string_view node, std::string_view name) const {
    const std::optional<std::uint32_t> index = find_node(node);
    return index ? find_curve(*index, name) : std::nullopt;
}

std::optional<CurveId> Model::find_curve(std::uint32_t node, std::string_view name) const {
    if (node >= nodes_.size()) return std::nullopt;
    std::optional<float> rest = format::member_value(*this, node, name);
    if (!rest) {
        constexpr double largest = std::numeric_limits<float>::max();
        const double value = format::property_value(nodes_[node].properties(), true, name).value_or(0);
        rest = static_cast<float>(std::clamp(value, -largest, largest));
    }
    return CurveId{node, *rest, format::xxh64(std::as_bytes(std::span(name)))};
}

std::optional<float> Animation::curve(const CurveId& id, float time) const {
    const auto found = std::partition_point(curves_.begin(), curves_.end(), [&](const BoundCurve& bound) {
        return std::pair(bound.node, bound.name_hash) < std::pair(id.node, id.name_hash);
    });
    if (found == curves_.end() || found->node != id.node || found->name_hash != id.name_hash) return std::nullopt;
    return Curve{{}, {}, found->keys}.at(std::min(time, clip_.duration()));
}

}  // namespace kiln
