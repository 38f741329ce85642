#include "print_meshes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numbers>

#include "base/text.hpp"
#include "print_nodes.hpp"
#include "scene/vertex_spec.hpp"

namespace kiln::cli {
namespace {

using offline::name_of;

std::uint64_t triangles_of(const Lod& lod) {
    std::uint64_t count = 0;
    for (const Section& section : lod.sections) count += section.index_count / 3;
    return count;
}

std::string millimetres(float length, const Model& model) {
    return fmt::format("{:.3f} mm", 1000.0 * length * model.metres_per_unit());
}

std::string error_of(const VertexAttribute& attribute, const Model& model) {
    switch (attribute.semantic) {
        case Semantic::position:
            return millimetres(attribute.error, model);
        case Semantic::normal:
        case Semantic::tangent:
        case Semantic::bitangent:
            return fmt::format("{:.2g} degrees", attribute.error * 180 / std::numbers::pi);
        default:
            return fmt::format("{:.2g}", attribute.error);
    }
}

void print_mesh(const Mesh& mesh, std::string_view name, const Model& model) {
    std::vector<std::string> formats, errors;
    for (const VertexAttribute& attribute : mesh.layout) {
        formats.push_back(fmt::format("{}:{}", name_of(attribute), name_of(attribute.format)));
        if (attribute.error > 0) errors.push_back(name_of(attribute) + ' ' + error_of(attribute, model));
    }
    fmt::print("  {}: {} triangles, {} vertices, {} sections, {}-bit indices\n", offline::printable(name),
               mesh.index_count / 3, mesh.vertex_count, mesh.sections.size(), 8 * mesh.index_size);
    fmt::print("    {} bytes a vertex: {}\n", mesh.vertex_stride, fmt::join(formats, ", "));
    if (!errors.empty()) fmt::print("    rounded by at most: {}\n", fmt::join(errors, ", "));
    if (mesh.lod_vertex_count > 0)
        fmt::print("    {} of the vertices are only for levels of detail\n", mesh.lod_vertex_count);
    for (std::size_t i = 0; i < mesh.lods.size(); ++i) {
        fmt::print("    level {}: {} triangles, within {}\n", i + 1, triangles_of(mesh.lods[i]),
                   millimetres(mesh.lods[i].error, model));
    }
    if (!mesh.meshlets.empty()) fmt::print("    {} meshlets\n", mesh.meshlets.size());
    print_properties(mesh.properties(), 4);
}

Json mesh_json(const Mesh& mesh, std::string_view name) {
    Json attributes = Json::array(), layout = Json::array(), lods = Json::array();
    for (const VertexAttribute& attribute : mesh.layout) {
        attributes.push_back(name_of(attribute));
        layout.push_back(
            {{"format", name_of(attribute.format)}, {"offset", attribute.offset}, {"error", number(attribute.error)}});
    }
    for (const Lod& lod : mesh.lods) lods.push_back({{"triangles", triangles_of(lod)}, {"error", number(lod.error)}});
    return {{"name", mesh.name},
            {"label", name},
            {"triangles", mesh.index_count / 3},
            {"vertices", mesh.vertex_count},
            {"sections", mesh.sections.size()},
            {"index_size", mesh.index_size},
            {"vertex_stride", mesh.vertex_stride},
            {"attributes", attributes},
            {"layout", layout},
            {"lods", lods},
            {"meshlets", mesh.meshlets.size()},
            {"properties", properties_json(mesh.properties())}};
}

/// Returns whether a mesh's name is what a tool gives to a new one, such as "Cube.004" or "Mesh_12".
bool is_tools_name(std::string_view name) {
    constexpr std::array words{"",      "mesh",  "meshes",      "geometry",  "geom",     "shape", "object",
                               "cube",  "plane", "sphere",      "icosphere", "cylinder", "cone",  "circle",
                               "torus", "grid",  "polysurface", "scene",     "default",  "id"};
    std::string word = offline::to_lower(name);
    word.erase(word.find_last_not_of("0123456789 ._-[]") + 1);
    return std::ranges::find(words, word) != words.end();
}

}  // namespace

std::vector<std::string_view> artists_mesh_names(const Model& model) {
    std::vector<std::string_view> names(model.meshes().size());
    for (const Instance& instance : model.instances()) {
        Node node = model.nodes()[instance.node];
        if (node.helper && node.parent >= 0) node = model.nodes()[static_cast<std::size_t>(node.parent)];
        if (names[instance.mesh].empty()) names[instance.mesh] = node.name;
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
        const std::string_view own = model.meshes()[i].name;
        if (names[i].empty() || !is_tools_name(own)) names[i] = own;
    }
    return names;
}

std::string point_text(const Float3& point) {
    return fmt::format("({:.4g}, {:.4g}, {:.4g})", point.x + 0.0F, point.y + 0.0F, point.z + 0.0F);
}

void print_meshes(const Model& model) {
    const std::vector<std::string_view> names = artists_mesh_names(model);
    if (!names.empty()) fmt::print("\nmeshes\n");
    for (std::size_t i = 0; i < names.size(); ++i) print_mesh(model.meshes()[i], names[i], model);
}

Json meshes_json(const Model& model) {
    const std::vector<std::string_view> names = artists_mesh_names(model);
    Json meshes = Json::array();
    for (const Mesh& mesh : model.meshes()) meshes.push_back(mesh_json(mesh, names[meshes.size()]));
    return meshes;
}

}  // namespace kiln::cli
