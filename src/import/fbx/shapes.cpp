#include "fbx/shapes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>
#include <glm/vector_relational.hpp>
#include <map>
#include <set>

#include "base/parallel.hpp"
#include "fbx/arrays.hpp"
#include "scene/basis.hpp"

namespace kiln::offline::fbx {
namespace {

struct Shape {
    const Record* record = nullptr;
    float full_weight = 1;
    const Record* mask = nullptr;  ///< A percentage for each delta.
};

/// A blend shape channel: a weight property and its target shapes, in-betweens included.
struct ShapeChannel {
    std::string name;
    std::string full_name;
    WeightProperty weight_property;
    std::vector<Shape> shapes;
};

/// FullWeights says where each shape is reached. Blender, which has no in-betweens, keeps there the vertex group
/// that masks the shape.
std::vector<Shape> read_shapes(const Objects& objects, const Object& channel, std::span<const ObjectIndex> parts) {
    const Record* record = channel.record->find("FullWeights");
    const Buffer<float> percents = read_array<float>(record);
    if (parts.size() == 1 && (percents.size() > 1 || objects.exporter == Exporter::blender)) {
        return {{objects[parts[0]].record, 1, record}};
    }
    const bool stated = percents.size() == parts.size() &&
                        std::ranges::all_of(percents, [](float x) { return std::isfinite(x); }) &&
                        std::ranges::any_of(percents, [](float x) { return x != 0; });
    std::vector<Shape> shapes;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const float evenly = static_cast<float>(i + 1) / static_cast<float>(parts.size());
        shapes.push_back({objects[parts[i]].record, stated ? percents[i] / 100 : evenly});
    }
    std::ranges::stable_sort(shapes, std::less(), &Shape::full_weight);
    return shapes;
}

void find_channels(const Objects& objects, const Object& deformer, std::vector<ShapeChannel>& channels) {
    for (const ObjectIndex index : objects.linked(deformer.sources, "Deformer", "BlendShapeChannel")) {
        const Object& channel = objects[index];
        const std::vector<ObjectIndex> parts = objects.linked(channel.sources, "Geometry", "Shape");
        if (parts.empty()) continue;
        // Maya and 3ds Max put the deformer's name in front, and ZBrush names only the shape.
        const std::string& full_name = channel.name.empty() ? objects[parts.back()].name : channel.name;
        const std::string prefix = deformer.name + ".";
        const bool prefixed = objects.exporter != Exporter::blender && full_name.starts_with(prefix);
        // The record repeats the property, which some writers leave to the template.
        const Record* own = Properties(channel.record).find("DeformPercent");
        const double percent = Properties::number_in(own, channel.record->value_of("DeformPercent").real());
        channels.push_back({full_name.substr(prefixed ? prefix.size() : 0),
                            full_name,
                            {{index, "DeformPercent"}, percent},
                            read_shapes(objects, channel, parts)});
    }
}

std::vector<ShapeChannel> find_channels(const Objects& objects, const MeshUse& use) {
    std::vector<ShapeChannel> channels;
    for (const ObjectIndex deformer : objects.linked(objects[use.deformer_owner].sources, "Deformer", "BlendShape")) {
        find_channels(objects, objects[deformer], channels);
    }
    // Up to FBX 7100 a shape lies inside its mesh, and its weight is a property with the shape's name.
    std::unordered_map<std::string_view, std::pair<ObjectIndex, const Record*>> weights;
    for (const Record& record : objects[use.deformer_owner].record->children()) {
        if (record.name != "Shape") continue;
        if (weights.empty()) {
            for (const ObjectIndex owner : {use.model, use.deformer_owner}) {
                for (const Record& own : objects[owner].properties.own()) weights[own.value(0).text()] = {owner, &own};
            }
        }
        const std::string_view property = record.value(0).text();
        const auto [owner, weight] = weights.try_emplace(property, use.model, nullptr).first->second;
        const std::string name = objects.document->decode(property);
        channels.push_back({name, name, {{owner, property}, Properties::number_in(weight, 0)}, {{&record}}});
    }
    std::map<std::string, std::size_t> uses_of_name;
    for (const ShapeChannel& channel : channels) ++uses_of_name[channel.name];
    for (ShapeChannel& channel : channels) {
        if (uses_of_name[channel.name] > 1) channel.name = channel.full_name;
    }
    return channels;
}

Buffer<PointDelta> read_deltas(const Shape& shape, std::size_t point_count, const glm::dmat3& matrix,
                               Warnings& warnings) {
    const Place place = shape.record->place;
    const Buffer<std::uint32_t> points = read_array<std::uint32_t>(shape.record->find("Indexes"));
    const Buffer<glm::vec3> offsets = read_array<glm::vec3>(shape.record->find("Vertices"));
    const Buffer<glm::vec3> normals = read_array<glm::vec3>(shape.record->find("Normals"));
    const glm::dmat3 turn = normal_matrix(matrix);
    const Buffer<float> mask = read_array<float>(shape.mask);
    if (points.size() != offsets.size()) {
        fail(Code::damaged, place,
             fmt::format("a blend shape has {} indices but {} offsets", points.size(), offsets.size()));
    }
    Buffer<PointDelta> deltas;
    deltas.reserve(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
        const double fraction = mask.size() == points.size() ? mask[i] / 100.0 : 1;
        const glm::vec3 offset = matrix * glm::dvec3(offsets[i]) * fraction;
        glm::vec3 normal(normals.size() == points.size() ? turn * glm::dvec3(normals[i]) * fraction : glm::dvec3(0));
        if (!std::isfinite(glm::length(normal))) normal = glm::vec3(0);
        if (points[i] >= point_count) {
            warnings.add({Code::bad_index, "blend shape offsets for vertices that the mesh lacks were dropped",
                          "make the shape again from this mesh", place});
        } else if (!std::isfinite(offset.x) || !std::isfinite(offset.y) || !std::isfinite(offset.z)) {
            warnings.add({Code::bad_number, "blend shape offsets that are not finite were dropped",
                          "correct them in the authoring tool", place});
        } else if (offset != glm::vec3(0) || normal != glm::vec3(0)) {
            deltas.push_back({points[i], offset, normal});
        }
    }
    return deltas;
}

/// Reads the deltas of the mesh's targets. `shapes` has one shape for each target.
void read_targets(std::span<const Shape> shapes, const glm::dmat3& matrix, RawMesh& mesh, Warnings& warnings) {
    const std::size_t point_count = mesh.positions.size();
    std::vector<Warnings> found(shapes.size());
    parallel_blocks(shapes.size(), block_count(default_grain, point_count), [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            mesh.targets[i].deltas = read_deltas(shapes[i], point_count, matrix, found[i]);
        }
    });
    for (const Warnings& some : found) warnings.merge(some);
}

}  // namespace

std::vector<WeightProperty> add_shapes(const Objects& objects, const Hierarchy& hierarchy, const MeshPlan& plan,
                                       Scene& scene, Warnings& warnings) {
    std::vector<WeightProperty> weight_properties;
    std::set<ObjectIndex> seen;
    for (const MeshUse& use : plan.uses) {
        RawMesh& mesh = scene.meshes[use.mesh];
        if (mesh.positions.empty() || !mesh.targets.empty() || !seen.insert(use.deformer_owner).second) continue;
        std::vector<Shape> shapes;
        for (const ShapeChannel& channel : find_channels(objects, use)) {
            const auto morph = static_cast<std::uint32_t>(scene.morphs.size());
            scene.morphs.push_back({channel.name, hierarchy.node_of[use.model],
                                    static_cast<float>(channel.weight_property.percent / 100)});
            weight_properties.push_back(channel.weight_property);
            float previous = 0;
            for (const Shape& shape : channel.shapes) {
                if (std::exchange(previous, shape.full_weight) == shape.full_weight || shape.full_weight == 0) {
                    warnings.add({Code::skipped, "in-between shapes at weight 0, or at another's weight, were dropped",
                                  "give each a weight of its own", shape.record->place});
                    continue;
                }
                mesh.targets.push_back({morph, shape.full_weight});
                shapes.push_back(shape);
            }
        }
        read_targets(shapes, glm::dmat3(plan.meshes[use.mesh].matrix), mesh, warnings);
    }
    return weight_properties;
}

}  // namespace kiln::offline::fbx
