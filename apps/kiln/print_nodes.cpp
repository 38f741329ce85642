#include "print_nodes.hpp"

#include <fmt/core.h>

#include <array>
#include <numbers>

#include "base/text.hpp"
#include "export/properties_json.hpp"
#include "print_meshes.hpp"

namespace kiln::cli {
namespace {

std::string_view word_for(LightType type) {
    return std::array{"point", "spot", "directional"}[static_cast<std::size_t>(type)];
}

std::string_view word_for(Projection projection) {
    return projection == Projection::perspective ? "perspective" : "orthographic";
}

std::string_view word_for(ColliderShape shape) {
    return std::array{"box", "sphere", "capsule", "hull", "mesh"}[static_cast<std::size_t>(shape)];
}

Json rotation_json(const Float4& q) {
    return {number(q.x), number(q.y), number(q.z), number(q.w)};
}

Json light_json(const Light& light) {
    Json json{{"type", word_for(light.type)}, {"color", json_of(light.color)}, {"intensity", number(light.intensity)}};
    if (light.range > 0) json["range"] = number(light.range);
    if (light.type == LightType::spot) {
        json["inner_cone"] = number(light.inner_cone);
        json["outer_cone"] = number(light.outer_cone);
    }
    if (light.type != LightType::point) json["direction"] = json_of(light.direction);
    return json;
}

Json camera_json(const Camera& camera) {
    const bool perspective = camera.projection == Projection::perspective;
    Json json{{"projection", word_for(camera.projection)},
              {perspective ? "yfov" : "height", number(perspective ? camera.yfov : camera.height)}};
    if (camera.aspect > 0) json["aspect"] = number(camera.aspect);
    json["near_plane"] = number(camera.near_plane);
    if (camera.far_plane > 0) json["far_plane"] = number(camera.far_plane);
    json["direction"] = json_of(camera.direction);
    json["up"] = json_of(camera.up);
    return json;
}

Json collider_json(const Collider& collider) {
    Json json{{"shape", word_for(collider.shape)},
              {"position", json_of(collider.position)},
              {"rotation", rotation_json(collider.rotation)}};
    if (collider.shape == ColliderShape::box) {
        json["half_extents"] = json_of(collider.half_extents);
    } else if (collider.vertices.empty()) {
        json["radius"] = number(collider.radius);
        if (collider.shape == ColliderShape::capsule) json["half_height"] = number(collider.half_height);
    } else {
        json["geometry"] = collider.geometry;
        json["vertices"] = collider.vertices.size();
        json["triangles"] = collider.indices.size() / 3;
    }
    return json;
}

std::string degrees(float radians) {
    return fmt::format("{:.4g} degrees", radians * 180 / std::numbers::pi);
}

std::string describe_light(const Light& light) {
    std::string text = fmt::format("{} light: {:.5g} {}, colour {}", word_for(light.type), light.intensity,
                                   light.type == LightType::directional ? "lux" : "candela", point_text(light.color));
    if (light.range > 0) text += fmt::format(", range {:.4g}", light.range);
    if (light.type == LightType::spot)
        text += fmt::format(", fading from {} to {}", degrees(light.inner_cone), degrees(light.outer_cone));
    return text;
}

std::string describe_camera(const Camera& camera) {
    return fmt::format(
        "{} camera: {} high, from {:.4g} to {}", word_for(camera.projection),
        camera.projection == Projection::perspective ? degrees(camera.yfov) : fmt::format("{:.4g}", camera.height),
        camera.near_plane, camera.far_plane > 0 ? fmt::format("{:.4g}", camera.far_plane) : "infinity");
}

std::string describe_collider(const Collider& collider) {
    std::string size = fmt::format("radius {:.4g}", collider.radius);
    if (collider.shape == ColliderShape::box) size = "half extents " + point_text(collider.half_extents);
    if (collider.shape == ColliderShape::capsule) size += fmt::format(", half height {:.4g}", collider.half_height);
    if (!collider.vertices.empty())
        size = fmt::format("{} vertices, {} triangles", collider.vertices.size(), collider.indices.size() / 3);
    return fmt::format("{} collider: {}", word_for(collider.shape), size);
}

/// Returns, for each node, a line for each thing that is tied to it.
std::vector<std::vector<std::string>> describe_ties(const Model& model) {
    std::vector<std::vector<std::string>> lines(model.nodes().size());
    const std::vector<std::string_view> mesh_names = artists_mesh_names(model);
    for (const Instance& instance : model.instances())
        lines[instance.node].push_back("mesh: " + offline::printable(mesh_names[instance.mesh]));
    for (const Light& light : model.lights()) lines[light.node].push_back(describe_light(light));
    for (const Camera& camera : model.cameras()) lines[camera.node].push_back(describe_camera(camera));
    for (const Collider& collider : model.colliders()) lines[collider.node].push_back(describe_collider(collider));
    for (const Reference& reference : model.references())
        lines[reference.node].push_back("reference: " + offline::printable(reference.path));
    return lines;
}

}  // namespace

void print_level_counts(const Model& model) {
    const auto print_count = [](std::string_view what, std::size_t count) {
        if (count != 0) fmt::print("{:<11}{}\n", what, count);
    };
    print_count("lights", model.lights().size());
    print_count("cameras", model.cameras().size());
    print_count("colliders", model.colliders().size());
    print_count("references", model.references().size());
}

void print_properties(const Properties& properties, std::size_t indent) {
    for (const Property& property : properties) {
        fmt::print("{:{}}{} = {}\n", "", indent, offline::printable(property.name()),
                   offline::printable(offline::property_json<Json>(property).dump()));
    }
}

void print_nodes(const Model& model) {
    constexpr std::size_t deepest_indent = 128;  // Or a long chain would print the square of its length.
    const std::vector<std::vector<std::string>> ties = describe_ties(model);
    std::vector<std::vector<std::size_t>> children(ties.size());
    std::vector<std::pair<std::size_t, std::size_t>> waiting;  // Nodes and their indents; the next is the last.
    for (std::size_t i = ties.size(); i-- > 0;) {
        if (const std::int32_t parent = model.nodes()[i].parent; parent >= 0) {
            children[static_cast<std::size_t>(parent)].push_back(i);
        } else {
            waiting.emplace_back(i, 2);
        }
    }
    fmt::print("\nnodes\n");
    while (!waiting.empty()) {
        const auto [index, indent] = waiting.back();
        waiting.pop_back();
        const Node node = model.nodes()[index];
        fmt::print("{:{}}{}{}{}{}\n", "", indent, node.name.empty() ? "(unnamed)" : offline::printable(node.name),
                   node.helper ? ", helper" : "", node.hidden ? ", hidden" : "", node.socket ? ", socket" : "");
        for (const std::string& line : ties[index]) fmt::print("{:{}}- {}\n", "", indent + 2, line);
        print_properties(node.properties(), indent + 2);
        for (const std::size_t child : children[index])
            waiting.emplace_back(child, std::min(indent + 2, deepest_indent));
    }
}

Json properties_json(const Properties& properties) {
    return offline::properties_json<Json>(properties);
}

Json hierarchy_json(const Model& model) {
    Json nodes = Json::array();
    for (const Node& node : model.nodes()) {
        const Transform& rest = model.rest_pose()[nodes.size()];
        nodes.push_back({{"name", node.name},
                         {"parent", node.parent},
                         {"properties", properties_json(node.properties())},
                         {"translation", json_of(rest.translation)},
                         {"rotation", rotation_json(rest.rotation)},
                         {"scale", json_of(rest.scale)},
                         {"helper", node.helper},
                         {"hidden", node.hidden},
                         {"socket", node.socket}});
    }
    for (const Instance& instance : model.instances()) nodes[instance.node]["meshes"].push_back(instance.mesh);
    for (const Light& light : model.lights()) nodes[light.node]["light"] = light_json(light);
    for (const Camera& camera : model.cameras()) nodes[camera.node]["camera"] = camera_json(camera);
    for (const Collider& collider : model.colliders())
        nodes[collider.node]["colliders"].push_back(collider_json(collider));
    for (const Reference& reference : model.references()) nodes[reference.node]["reference"] = reference.path;
    return nodes;
}

}  // namespace kiln::cli
