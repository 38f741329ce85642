#include <fmt/core.h>

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "base/diagnostics.hpp"
#include "scene/limits.hpp"
#include "shared/in_betweens.hpp"
#include "write/classic_files.hpp"
#include "write/packed_writer.hpp"

namespace kiln::offline {
namespace {

glm::dvec3 unit_or(const glm::dvec3& vector, const glm::dvec3& otherwise) {
    const double length = glm::length(vector);
    return length > 1e-30 ? vector / length : otherwise;
}

/// Shaders normalise the tangent, so even a mesh without UVs needs one.
glm::dvec3 in_surface(const glm::dvec3& tangent, const glm::dvec3& normal) {
    const glm::dvec3 along = tangent - normal * glm::dot(tangent, normal);
    if (glm::length(along) > 1e-6 * glm::length(tangent)) return glm::normalize(along);
    return glm::normalize(glm::cross(normal, std::abs(normal.y) < 0.5 ? glm::dvec3(0, 1, 0) : glm::dvec3(0, 0, 1)));
}

/// With its blend shapes at their default weights.
Buffer<ClassicVertex> rest_vertices(const CookedMesh& mesh, std::span<const float> morph_weights) {
    Buffer<ClassicVertex> vertices(mesh.positions.size());
    for (std::size_t i = 0; i < vertices.size(); ++i) {
        vertices[i] = {mesh.positions[i], mesh.uv_sets.empty() ? glm::vec2(0) : mesh.uv_sets[0].values[i],
                       mesh.normals.values[i], mesh.tangents.empty() ? glm::vec4(0) : mesh.tangents.values[i]};
    }
    format::for_each_active(mesh.targets, morph_weights, [&](std::size_t target, float factor) {
        for (const VertexDelta& delta : mesh.targets[target].deltas) {
            vertices[delta.index].position += delta.position * factor;
            vertices[delta.index].normal += delta.normal * factor;
        }
    });
    return vertices;
}

void place(std::span<ClassicVertex> vertices, const glm::dmat4& matrix, const CookedMesh& mesh) {
    const glm::dmat3 linear(matrix);
    const glm::dmat3 turn = glm::transpose(glm::inverse(glm::dmat3(invertible(matrix))));
    for (ClassicVertex& vertex : vertices) {
        vertex.position = matrix * glm::dvec4(vertex.position, 1);
        const glm::dvec3 normal = unit_or(turn * glm::dvec3(vertex.normal), {0, 1, 0});
        vertex.normal = normal;
        vertex.tangent = in_surface(linear * glm::dvec3(vertex.tangent), normal);
        if (!glm::any(glm::isinf(vertex.position) || glm::isnan(vertex.position))) continue;
        throw Failure({Code::bad_number, fmt::format("mesh \"{}\" reaches farther than floats do", mesh.name),
                       "check the source's sizes and transforms, and --scale"});
    }
}

void add_weights(std::span<ClassicVertex> vertices, const CookedMesh& mesh, const CookedInstance& instance,
                 const ClassicPlacement& placement) {
    const Influence rigid{instance.joint, 1};
    for (std::size_t i = 0; i < vertices.size(); ++i) {
        const std::span<const Influence> influences = mesh.weights.empty() ? std::span(&rigid, 1) : mesh.weights[i];
        for (std::size_t k = 0; k < std::min<std::size_t>(influences.size(), 4); ++k) {
            const auto slot = static_cast<int>(k);
            vertices[i].bones[slot] = static_cast<float>(placement.bone_of_joint.at(influences[k].joint));
            vertices[i].weights[slot] = influences[k].weight;
        }
    }
}

struct MeshPart {
    std::string_view material;
    std::size_t first_vertex, vertex_count, first_index, index_count;
};

/// Each part has vertices of its own.
struct MeshRecord {
    Buffer<ClassicVertex> vertices;
    Buffer<std::uint32_t> indices;
    std::vector<MeshPart> parts;

    /// `numbers` is all none, before and after.
    void add(std::string_view material, std::span<const std::uint32_t> corners, std::span<const ClassicVertex> pool,
             std::span<std::uint32_t> numbers, bool rewind) {
        const std::size_t first_vertex = vertices.size(), first_index = indices.size();
        for (const std::uint32_t vertex : corners) {
            if (numbers[vertex] == none) {
                numbers[vertex] = static_cast<std::uint32_t>(vertices.size());
                vertices.push_back(pool[vertex]);
            }
            indices.push_back(numbers[vertex]);
        }
        for (const std::uint32_t vertex : corners) numbers[vertex] = none;
        for (std::size_t i = first_index; rewind && i < indices.size(); i += 3)
            std::swap(indices[i + 1], indices[i + 2]);
        parts.push_back({material, first_vertex, vertices.size() - first_vertex, first_index, corners.size()});
    }
};

void add_flat_record(PackedWriter& file, std::string_view name, std::uint32_t owner, const MeshRecord& record) {
    file.add_array(name);
    file.add(owner);
    file.add_array(record.parts[0].material);
    file.add_array(record.vertices);
    file.add_array(record.indices);
}

void add_parts_record(PackedWriter& file, std::uint32_t owner, const MeshRecord& record) {
    file.add(owner);
    file.add_array(record.vertices);
    file.add_array(record.indices);
    file.add_count(record.parts.size());
    for (const MeshPart& part : record.parts) {
        file.add_array(part.material);
        for (const std::size_t value : {part.first_vertex, part.vertex_count, part.first_index, part.index_count})
            file.add_count(value);
    }
}

void add_bones(PackedWriter& file, std::span<const ClassicBone> bones) {
    file.add_count(bones.size());
    for (std::uint32_t i = 0; i < bones.size(); ++i) {
        for (int column = 0; column < 4; ++column) {
            if (std::isfinite(glm::dot(glm::dvec4(bones[i].transform[column]), glm::dvec4(1)))) continue;
            throw Failure({Code::bad_number, fmt::format("node \"{}\" lies farther than floats reach", bones[i].name),
                           "check the source's sizes and transforms, and --scale"});
        }
        file.add(i == 0 ? none : i);
        file.add_array(bones[i].name);
        file.add(bones[i].parent);
        file.add(bones[i].transform);
    }
}

}  // namespace

Buffer<char> write_classic_mesh(const CookedScene& scene, const ClassicModel& model, bool with_parts) {
    std::vector<float> morph_weights;
    morph_weights.reserve(scene.morphs.size());
    for (const SceneMorph& morph : scene.morphs) morph_weights.push_back(morph.default_weight);

    Budget placed = Budget::of_placed_vertices();
    for (const CookedInstance& instance : scene.instances) placed.spend(scene.meshes[instance.mesh].corners.size());

    PackedWriter file;
    add_bones(file, model.bones);
    std::size_t record_count = 0;
    for (const CookedInstance& instance : scene.instances) record_count += with_parts ? 1 : instance.materials.size();
    file.add_count(record_count);

    for (std::size_t i = 0; i < scene.instances.size(); ++i) {
        const CookedInstance& instance = scene.instances[i];
        const ClassicPlacement& placement = model.placements[i];
        const CookedMesh& mesh = scene.meshes[instance.mesh];
        Buffer<ClassicVertex> pool = rest_vertices(mesh, morph_weights);
        place(pool, placement.matrix, mesh);
        if (!placement.bone_of_joint.empty()) add_weights(pool, mesh, instance, placement);

        const std::uint32_t own = model.bone_of_node[instance.node];
        const std::string& name =
            model.bones[own != none ? own : model.bone_of_node[scene.nodes[instance.node].parent]].name;
        Buffer<std::uint32_t> numbers(pool.size(), none);
        MeshRecord record;
        for (std::size_t k = 0; k < mesh.sections.size(); ++k) {
            const MeshSection& section = mesh.sections[k];
            record.add(scene.materials[instance.materials[k]].name,
                       std::span(mesh.corners).subspan(section.first_corner, section.corner_count), pool, numbers,
                       placement.rewind);
            if (!with_parts) add_flat_record(file, name, placement.owner, std::exchange(record, {}));
        }
        if (with_parts) add_parts_record(file, placement.owner, record);
    }
    return std::move(file.bytes);
}

}  // namespace kiln::offline
