#include "level.hpp"

#include <bit>
#include <glm/mat4x4.hpp>

#include "format/level.hpp"
#include "scene/values.hpp"

namespace kiln::offline {
namespace {

format::Range add_table(Container& file, const std::vector<SceneProperty>& properties);

std::uint64_t add_value(Container& file, const SceneProperty& property) {
    const SceneProperty::Value& value = property.value;
    if (const auto* flag = std::get_if<bool>(&value)) return *flag ? 1 : 0;
    if (const auto* integer = std::get_if<std::int64_t>(&value)) return static_cast<std::uint64_t>(*integer);
    if (const auto* number = std::get_if<double>(&value)) return std::bit_cast<std::uint64_t>(*number);
    if (const auto* text = std::get_if<std::string>(&value))
        return std::bit_cast<std::uint64_t>(file.add_string(*text));
    if (const auto* vector = std::get_if<PropertyVector>(&value)) {
        std::vector<SceneProperty> components(vector->size);
        for (std::size_t i = 0; i < components.size(); ++i) components[i].value = vector->values[i];
        return std::bit_cast<std::uint64_t>(add_table(file, components));
    }
    return property.items() == nullptr ? 0 : std::bit_cast<std::uint64_t>(add_table(file, *property.items()));
}

format::Range add_table(Container& file, const std::vector<SceneProperty>& properties) {
    std::vector<format::PropertyRecord> records;
    records.reserve(properties.size());
    for (const SceneProperty& property : properties) {
        records.push_back({file.add_string(property.name), add_value(file, property),
                           static_cast<std::uint32_t>(property.type()), 0});
    }
    return file.add_all<format::PropertyRecord>(format::properties_tag, records);
}

template <class Owner>
void add_owners(Container& file, format::OwnerKind kind, std::span<const Owner> owners) {
    for (std::uint32_t i = 0; i < owners.size(); ++i) {
        if (!owners[i].properties.empty())
            file.add(format::owners_tag, format::OwnerRecord{kind, i, add_table(file, owners[i].properties)});
    }
}

template <class T>
std::vector<T> sorted_by_node(std::vector<T> items) {
    std::ranges::stable_sort(items, {}, &T::node);
    return items;
}

/// Adding zero turns the negative zeros that a mirror leaves into plain ones.
Float3 unit_vector(const glm::dvec3& vector) {
    return stored(glm::normalize(vector) + 0.0);
}

void add_light(Container& file, const SceneLight& light) {
    const bool spot = light.type == LightType::spot;
    file.add(format::lights_tag, format::LightRecord{.node = light.node,
                                                     .type = static_cast<std::uint32_t>(light.type),
                                                     .color = stored(light.color),
                                                     .intensity = light.intensity,
                                                     .range = light.type == LightType::directional ? 0 : light.range,
                                                     .inner_cone = spot ? light.inner_cone : 0,
                                                     .outer_cone = spot ? light.outer_cone : 0,
                                                     .direction = unit_vector(light.direction)});
}

void add_camera(Container& file, const SceneCamera& camera) {
    const bool perspective = camera.projection == Projection::perspective;
    const glm::dvec3 ahead(camera.direction);
    file.add(format::cameras_tag,
             format::CameraRecord{.node = camera.node,
                                  .projection = static_cast<std::uint32_t>(camera.projection),
                                  .yfov = perspective ? camera.yfov : 0,
                                  .height = perspective ? 0 : camera.height,
                                  .aspect = camera.aspect,
                                  .near_plane = camera.near_plane,
                                  .far_plane = camera.far_plane,
                                  .direction = unit_vector(ahead),
                                  .up = unit_vector(glm::cross(glm::cross(ahead, glm::dvec3(camera.up)), ahead))});
}

void add_collider(Container& file, const SceneCollider& collider, const glm::mat4& node_matrix) {
    const Transform place = stored(decompose(glm::dmat4(node_matrix) * glm::dmat4(collider.offset)));
    file.add(format::colliders_tag, format::ColliderRecord{.node = collider.node,
                                                           .shape = static_cast<std::uint32_t>(collider.shape),
                                                           .geometry = collider.has_geometry() ? collider.geometry : 0,
                                                           .rotation = place.rotation,
                                                           .position = place.translation,
                                                           .offset = stored(collider.offset),
                                                           .half_extents = stored(collider.half_extents),
                                                           .radius = collider.radius,
                                                           .half_height = collider.half_height});
}

}  // namespace

void add_properties(Container& file, const CookedScene& scene) {
    add_owners<CookedScene>(file, format::OwnerKind::model, {&scene, 1});
    add_owners<SceneNode>(file, format::OwnerKind::node, scene.nodes);
    add_owners<CookedMesh>(file, format::OwnerKind::mesh, scene.meshes);
    add_owners<SceneMaterial>(file, format::OwnerKind::material, scene.materials);
}

void add_level(Container& file, const CookedScene& scene) {
    static_assert(sizeof(glm::vec3) == sizeof(Float3));
    for (const SceneLight& light : sorted_by_node(scene.lights)) add_light(file, light);
    for (const SceneCamera& camera : sorted_by_node(scene.cameras)) add_camera(file, camera);
    if (!scene.colliders.empty()) {
        const std::vector<glm::mat4> matrices = model_matrices(scene.nodes);
        for (const SceneCollider& collider : sorted_by_node(scene.colliders))
            add_collider(file, collider, matrices[collider.node]);
    }
    for (const SceneReference& reference : sorted_by_node(scene.references))
        file.add(format::references_tag, format::ReferenceRecord{reference.node, file.add_string(reference.path)});
    for (const CollisionMesh& mesh : scene.collision_meshes) {
        file.add(format::collision_meshes_tag,
                 format::CollisionMeshRecord{file.add_all<glm::vec3>(format::collision_vertices_tag, mesh.vertices),
                                             file.add_all<std::uint32_t>(format::collision_indices_tag, mesh.indices)});
    }
}

}  // namespace kiln::offline
