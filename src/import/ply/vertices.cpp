#include "ply/vertices.hpp"

#include <cmath>
#include <functional>
#include <limits>

#include "common/count_where.hpp"
#include "ply/attributes.hpp"

namespace kiln::offline::ply {
namespace {

bool is_finite(float number) {
    return std::abs(number) <= std::numeric_limits<float>::max();
}

bool is_finite_point(const glm::vec3& point) {
    return is_finite(point.x) && is_finite(point.y) && is_finite(point.z);
}

}  // namespace

Buffer<float> read_vertices(const Body& body, const Element& element, RawMesh& mesh, Warnings& warnings) {
    ElementReader reader(element);
    mesh.positions = reader.vectors<glm::vec3>({{"x"}, {"y"}, {"z"}});
    if (mesh.positions.empty())
        throw Failure(
            {Code::syntax, "the vertices lack one of the properties x, y and z", {}, Place::line(element.line)});
    mesh.normals.values = reader.normals();
    Buffer<glm::vec2> uvs = reader.vectors<glm::vec2>(
        {{"s", "u", "texture_u", "texture_s", "tx"}, {"t", "v", "texture_v", "texture_t", "ty"}});
    Buffer<glm::vec4> colors;
    if (!reader.colors("", colors)) reader.colors("diffuse_", colors);
    Buffer<float> materials = reader.numbers({"material_index"});
    reader.read(body, warnings);

    if (!uvs.empty()) mesh.uv_sets.push_back({.values = std::move(uvs)});
    if (!colors.empty()) mesh.color_sets.push_back({.values = std::move(colors)});
    return materials;
}

void check_positions(const Body& body, const Element& element, RawMesh& mesh) {
    const std::span<const float> numbers(&mesh.positions[0].x, 3 * mesh.positions.size());
    if (count_where(numbers, [](float number) { return !is_finite(number); }) == 0) return;
    for (const std::uint32_t vertex : mesh.corners) {
        if (is_finite_point(mesh.positions[vertex])) continue;
        throw Failure({Code::bad_number,
                       "the position of vertex " + std::to_string(vertex) + " is not finite",
                       {},
                       body.place_of(element, vertex)});
    }
    std::ranges::replace_if(mesh.positions, std::not_fn(is_finite_point), glm::vec3(0));
}

Buffer<glm::dvec3> read_precise_positions(const Body& body, const Element& element) {
    ElementReader reader(element);
    Buffer<glm::dvec3> positions = reader.vectors<glm::dvec3>({{"x"}, {"y"}, {"z"}});
    Warnings repeated;
    reader.read(body, repeated);
    std::ranges::replace_if(
        positions, [](const glm::dvec3& p) { return !is_finite_point(p); }, glm::dvec3(0));
    return positions;
}

}  // namespace kiln::offline::ply
