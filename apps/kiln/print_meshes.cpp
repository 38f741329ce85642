#include "print_meshes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numbers>

#include "base/text.hpp"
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

void print_mesh(const Mesh& mesh, const Model& model) {
    std::vector<std::string> formats, errors;
    for (const VertexAttribute& attribute : mesh.layout) {
        formats.push_back(fmt::format("{}:{}", name_of(attribute), name_of(attribute.format)));
        if (attribute.error > 0) errors.push_back(name_of(attribute) + ' ' + error_of(attribute, model));
    }
    fmt::print("  {}: {} triangles, {} vertices, {} sections, {}-bit indices\n", offline::printable(mesh.name),
               mesh.index_count / 3, mesh.vertex_count, mesh.sections.size(), 8 * mesh.index_size);
    fmt::print("    {} bytes a vertex: {}\n", mesh.vertex_stride, fmt::join(formats, ", "));
    if (!errors.empty()) fmt::print("    rounded by at most: {}\n", fmt::join(errors, ", "));
    for (std::size_t i = 0; i < mesh.lods.size(); ++i) {
        fmt::print("    level {}: {} triangles, within {}\n", i + 1, triangles_of(mesh.lods[i]),
                   millimetres(mesh.lods[i].error, model));
    }
    if (!mesh.meshlets.empty()) fmt::print("    {} meshlets\n", mesh.meshlets.size());
}

}  // namespace

void print_meshes(const Model& model) {
    fmt::print("\nmeshes\n");
    for (const Mesh& mesh : model.meshes()) print_mesh(mesh, model);
}

Json mesh_json(const Mesh& mesh) {
    Json attributes = Json::array(), layout = Json::array(), lods = Json::array();
    for (const VertexAttribute& attribute : mesh.layout) {
        attributes.push_back(name_of(attribute));
        layout.push_back(
            {{"format", name_of(attribute.format)}, {"offset", attribute.offset}, {"error", number(attribute.error)}});
    }
    for (const Lod& lod : mesh.lods) lods.push_back({{"triangles", triangles_of(lod)}, {"error", number(lod.error)}});
    return {{"name", mesh.name},
            {"triangles", mesh.index_count / 3},
            {"vertices", mesh.vertex_count},
            {"sections", mesh.sections.size()},
            {"index_size", mesh.index_size},
            {"vertex_stride", mesh.vertex_stride},
            {"attributes", attributes},
            {"layout", layout},
            {"lods", lods},
            {"meshlets", mesh.meshlets.size()}};
}

}  // namespace kiln::cli
