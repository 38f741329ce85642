#include <fmt/core.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "names.hpp"
#include "print.hpp"
#include "scene/material.hpp"

namespace kiln::cli {
namespace {

using Json = nlohmann::ordered_json;
using offline::name_of;
using offline::printable;

struct Totals {
    std::uint64_t triangles = 0;
    std::uint64_t vertices = 0;
    std::uint64_t placed_triangles = 0;
};

Totals totals_of(const Model& model) {
    Totals totals;
    for (const Mesh& mesh : model.meshes()) {
        totals.triangles += mesh.index_count / 3;
        totals.vertices += mesh.vertex_count;
    }
    for (const Instance& instance : model.instances())
        totals.placed_triangles += model.meshes()[instance.mesh].index_count / 3;
    return totals;
}

std::string_view name_of(Space space) {
    return space_names.at(static_cast<std::size_t>(space));
}

std::string name_of(const VertexAttribute& attribute) {
    constexpr std::array names{"position", "normal", "tangent", "uv", "color"};
    const auto index = static_cast<std::size_t>(attribute.semantic);
    const std::string name = index < names.size() ? names[index] : "unknown";
    return attribute.set == 0 ? name : name + std::to_string(attribute.set);
}

/// JSON has only doubles; this is the one that prints as the float does, 0.6 and not 0.6000000238418579.
double number(float value) {
    const std::string digits = fmt::format("{}", value + 0.0F);
    double wide = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), wide);
    return wide;
}

Json to_json(const Float3& v) {
    return {number(v.x), number(v.y), number(v.z)};
}

Json to_json(const Material& material) {
    Json textures = Json::object();
    for (const Texture& texture : material.textures) textures.emplace(name_of(texture.role), texture.path);
    return {{"name", material.name},
            {"textures", textures},
            {"ambient", to_json(material.ambient)},
            {"diffuse", to_json(material.diffuse)},
            {"specular", to_json(material.specular)},
            {"emissive", to_json(material.emissive)},
            {"shininess", number(material.shininess)},
            {"opacity", number(material.opacity)},
            {"metallic", number(material.metallic)},
            {"roughness", number(material.roughness)}};
}

Json to_json(const Mesh& mesh) {
    Json attributes = Json::array();
    for (const VertexAttribute& attribute : mesh.layout) attributes.push_back(name_of(attribute));
    return {{"name", mesh.name},
            {"triangles", mesh.index_count / 3},
            {"vertices", mesh.vertex_count},
            {"sections", mesh.sections.size()},
            {"index_size", mesh.index_size},
            {"vertex_stride", mesh.vertex_stride},
            {"attributes", attributes}};
}

void print_meshes(const Model& model) {
    fmt::print("\nmeshes\n");
    for (const Mesh& mesh : model.meshes()) {
        fmt::print("  {}: {} triangles, {} vertices, {} sections, {}-bit indices;", printable(mesh.name),
                   mesh.index_count / 3, mesh.vertex_count, mesh.sections.size(), 8 * mesh.index_size);
        for (const VertexAttribute& attribute : mesh.layout) fmt::print(" {}", name_of(attribute));
        fmt::print("\n");
    }
}

void print_materials(const Model& model) {
    fmt::print("\nmaterials\n");
    for (const Material& material : model.materials()) {
        fmt::print("  {}\n", printable(material.name));
        for (const Texture& texture : material.textures)
            fmt::print("    {}: {}\n", name_of(texture.role), printable(texture.path));
    }
}

}  // namespace

void print_model(const Model& model) {
    const Totals totals = totals_of(model);
    const auto point = [](const Float3& p) {
        return fmt::format("({:.4g}, {:.4g}, {:.4g})", p.x + 0.0F, p.y + 0.0F, p.z + 0.0F);
    };
    fmt::print("space      {}, {} m a unit\n", name_of(model.space()), model.metres_per_unit());
    fmt::print("triangles  {} stored, {} placed\n", totals.triangles, totals.placed_triangles);
    fmt::print("vertices   {}\n", totals.vertices);
    fmt::print("nodes      {}\n", model.nodes().size());
    fmt::print("instances  {}\n", model.instances().size());
    fmt::print("bounds     {} to {}\n", point(model.bounds().lower), point(model.bounds().upper));
    print_meshes(model);
    print_materials(model);
}

void print_model_json(const Model& model) {
    const Totals totals = totals_of(model);
    Json json{{"kind", "model"},
              {"space", name_of(model.space())},
              {"metres_per_unit", number(model.metres_per_unit())},
              {"triangles", totals.triangles},
              {"vertices", totals.vertices},
              {"nodes", model.nodes().size()},
              {"bounds", {{"min", to_json(model.bounds().lower)}, {"max", to_json(model.bounds().upper)}}},
              {"meshes", Json::array()},
              {"instances", Json::array()},
              {"materials", Json::array()}};
    for (const Mesh& mesh : model.meshes()) json["meshes"].push_back(to_json(mesh));
    for (const Instance& instance : model.instances()) {
        json["instances"].push_back({{"name", model.nodes()[instance.node].name},
                                     {"mesh", instance.mesh},
                                     {"materials", std::vector(instance.materials.begin(), instance.materials.end())},
                                     {"mirrored", instance.mirrored}});
    }
    for (const Material& material : model.materials()) json["materials"].push_back(to_json(material));
    fmt::print("{}\n", json.dump(2));
}

}  // namespace kiln::cli
