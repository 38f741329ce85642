// Extras, KHR_lights_punctual and cameras.
#include <glm/gtc/constants.hpp>

#include "common/optics.hpp"
#include "gltf/convert.hpp"

namespace kiln::offline::gltf {
namespace {

/// JSON has no vectors. A list of whole numbers stays a list, which the runtime also reads as a vector.
bool is_vector(const Json& array) {
    if (array.size() < 2 || array.size() > 4) return false;
    bool has_fraction = false;
    for (const Json& element : array) {
        if (!element.is_number()) return false;
        has_fraction |= !element.written_integer();
    }
    return has_fraction;
}

SceneProperty::Value read_extra(const Json& value, std::uint32_t depth, PropertyKeeper& keeper) {
    if (value.is_boolean()) return value.boolean();
    if (const std::optional<std::int64_t> integer = value.written_integer()) return *integer;
    if (value.is_number()) return value.number();
    if (value.is_string()) return std::string(value.string());
    if (!(value.is_array() || value.is_object()) || !keeper.may_nest(depth)) return {};
    if (value.is_object()) {
        PropertyTable table;
        for (const auto& [name, member] : value.members())
            table.push_back({std::string(name), read_extra(member, depth + 1, keeper)});
        return table;
    }
    if (is_vector(value)) {
        PropertyVector vector{.size = static_cast<std::uint32_t>(value.size())};
        value.numbers(std::span(vector.values).first(vector.size));
        return vector;
    }
    PropertyList list;
    for (const Json& element : value) list.items.push_back({{}, read_extra(element, depth + 1, keeper)});
    return list;
}

float read_float(const Json& value, double fallback) {
    return static_cast<float>(value.number(fallback));
}

bool import_light(const Json& from, std::uint32_t node, Scene& scene, Warnings& warnings) {
    SceneLight light{
        .node = node, .color = from["color"].vector(glm::dvec3(1)), .intensity = read_float(from["intensity"], 1)};
    const std::string_view type = from["type"].string("");
    if (type == "directional") {
        light.type = LightType::directional;
    } else if (type == "spot") {
        light.type = LightType::spot;
        light.inner_cone = read_float(from["spot"]["innerConeAngle"], 0);
        light.outer_cone = read_float(from["spot"]["outerConeAngle"], glm::quarter_pi<double>());
    } else if (type != "point") {
        skip_light(warnings);
        return false;
    }
    if (light.type != LightType::directional) light.range = read_float(from["range"], 0);
    return add_light(light, scene, warnings);
}

bool import_camera(const Json& from, std::uint32_t node, Scene& scene, Warnings& warnings) {
    const bool is_flat = from["type"].string("") == "orthographic";
    const Json view = from[is_flat ? "orthographic" : "perspective"];
    SceneCamera camera{
        .node = node, .near_plane = read_float(view["znear"], 0), .far_plane = read_float(view["zfar"], 0)};
    if (is_flat) {
        camera.projection = Projection::orthographic;
        camera.height = 2 * std::abs(read_float(view["ymag"], 0));
        if (camera.height > 0) camera.aspect = 2 * std::abs(read_float(view["xmag"], 0)) / camera.height;
    } else {
        camera.yfov = read_float(view["yfov"], 0);
        camera.aspect = read_float(view["aspectRatio"], 0);
    }
    return add_camera(camera, scene, warnings);
}

}  // namespace

PropertyTable read_extras(const Json& owner, std::uint32_t depth, PropertyKeeper& keeper) {
    const Json extras = owner["extras"];
    if (!extras) return {};
    PropertyTable table;
    if (extras.is_object()) {
        for (const auto& [name, member] : extras.members()) {
            // The first names a mesh's morphs. The second is the state of Blender's panel of properties.
            if (name == "targetNames" || name == "_RNA_UI") continue;
            if (name == "MSFT_screencoverage" && owner.extension("MSFT_lod")) continue;
            table.push_back({std::string(name), read_extra(member, depth, keeper)});
        }
    } else if (SceneProperty only{"extras", read_extra(extras, depth, keeper)}; only.type() != PropertyType::null) {
        table.push_back(std::move(only));
    }
    return table;
}

void add_level(const Json& root, std::span<ImportedNode> nodes, PropertyKeeper& keeper, Scene& scene) {
    Warnings& warnings = keeper.warnings;
    const auto add_extras = [&](const Json& owner, PropertyTable& into) {
        keeper.add(read_extras(owner, 1, keeper), into);
    };
    add_extras(default_scene(root), scene.properties);
    add_extras(root, scene.properties);
    const Json sources = root["nodes"], materials = root["materials"], cameras = root["cameras"];
    const Json lights = root.extension(lights_extension)["lights"];
    for (std::size_t i = 0; i < materials.size(); ++i) {
        add_extras(materials.at(i), scene.materials[i].properties);
        if (materials.at(i).extension("MSFT_lod"))
            warnings.add({Code::skipped, "the levels of detail of materials were skipped"});
    }
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        ImportedNode& node = nodes[i];
        if (node.node == none) continue;
        const Json from = sources.at(i);
        PropertyTable& properties = scene.nodes[node.node].properties;
        add_extras(from, properties);
        if (!node.in_default_scene) continue;
        if (const Json light = from.extension(lights_extension)["light"]) {
            add_extras(light.resolve(lights), properties);
            if (import_light(light.resolve(lights), node.node, scene, warnings)) node.light = light.integer();
        }
        if (const Json camera = from["camera"]) {
            add_extras(camera.resolve(cameras), properties);
            if (import_camera(camera.resolve(cameras), node.node, scene, warnings)) node.camera = camera.integer();
        }
    }
}

}  // namespace kiln::offline::gltf
