#include <fmt/core.h>

#include <cmath>
#include <glm/geometric.hpp>

#include "base/text.hpp"
#include "checker.hpp"

namespace kiln::offline {
namespace {

void validate_table(const std::vector<SceneProperty>& properties, const Checker& check, std::uint32_t depth = 1) {
    if (!properties.empty() && depth > max_property_depth) check.too_deep();
    for (const SceneProperty& property : properties) {
        if (const auto* number = std::get_if<double>(&property.value)) {
            check.finite(std::isfinite(*number), "properties");
        } else if (const auto* vector = std::get_if<PropertyVector>(&property.value)) {
            check.length(vector->size >= 2 && vector->size <= 4, "properties");
            check.finite(std::ranges::all_of(vector->values, [](double x) { return std::isfinite(x); }), "properties");
        } else if (const auto* items = property.items()) {
            validate_table(*items, check, depth + 1);
        }
    }
}

Checker checker_at(const Scene& scene, std::uint32_t node, std::string_view what) {
    Checker("the", "scene").indices(node < scene.nodes.size(), what);
    return {"node", scene.nodes[node].name};
}

/// Calls validate_one(item, checker) for each of the items, of which a node may have one.
template <class T, class Validate>
void validate_single(const Scene& scene, const std::vector<T>& items, std::string_view what,
                     const Validate& validate_one) {
    std::vector<bool> taken(items.empty() ? 0 : scene.nodes.size(), false);
    for (const T& item : items) {
        const Checker check = checker_at(scene, item.node, what);
        check.length(!taken[item.node], what);
        taken[item.node] = true;
        validate_one(item, check);
    }
}

void validate_light(const SceneLight& light, const Checker& check) {
    check.finite(is_finite(light.color) && is_finite(light.direction) &&
                     is_finite(std::array{light.intensity, light.range, light.inner_cone, light.outer_cone}),
                 "light values");
    check.length(light.type <= LightType::directional && light.direction != glm::vec3(0), "light values");
}

void validate_camera(const SceneCamera& camera, const Checker& check) {
    check.finite(
        is_finite(camera.direction) && is_finite(camera.up) &&
            is_finite(std::array{camera.yfov, camera.height, camera.aspect, camera.near_plane, camera.far_plane}),
        "camera values");
    check.length(camera.projection <= Projection::orthographic &&
                     glm::cross(glm::dvec3(camera.direction), glm::dvec3(camera.up)) != glm::dvec3(0),
                 "camera values");
}

void validate_colliders(const Scene& scene) {
    for (const SceneCollider& collider : scene.colliders) {
        const Checker check = checker_at(scene, collider.node, "colliders");
        check.length(collider.shape <= ColliderShape::mesh, "colliders");
        check.indices(!collider.has_geometry() || collider.geometry < scene.collision_meshes.size(), "colliders");
        check.finite(is_finite(collider.offset) && is_finite(collider.half_extents) &&
                         is_finite(std::array{collider.radius, collider.half_height}),
                     "colliders");
    }
    const Checker check("the", "scene");
    for (const CollisionMesh& mesh : scene.collision_meshes) {
        const auto inside = [&](std::uint32_t index) { return index < mesh.vertices.size(); };
        check.length(!mesh.vertices.empty() && mesh.indices.size() % 3 == 0, "collision meshes");
        check.indices(std::ranges::all_of(mesh.indices, inside), "collision meshes");
        check.finite(std::ranges::all_of(mesh.vertices, is_finite<glm::vec3>), "collision meshes");
    }
}

void validate_curves(const RawClip& clip, std::size_t node_count) {
    const Checker check("take", clip.take);
    const auto out_of_order = [](const CurveKey& a, const CurveKey& b) { return a.time >= b.time; };
    for (const KeyedCurve& curve : clip.curves) {
        check.indices(curve.node < node_count, "curves");
        check.finite(std::ranges::all_of(curve.keys, is_finite<CurveKey>), "keys");
        check.length(!curve.keys.empty() && curve.keys.front().time >= 0 &&
                         std::ranges::adjacent_find(curve.keys, out_of_order) == curve.keys.end(),
                     "curves");
    }
}

}  // namespace

void Checker::too_deep() const {
    throw Failure({Code::too_large,
                   fmt::format("the properties of {} \"{}\" are nested over {} deep", kind_, name_, max_property_depth),
                   "flatten them, or store them as text"});
}

void validate_level(const Scene& scene) {
    validate_table(scene.properties, {"the", "scene"});
    for (const SceneNode& node : scene.nodes) validate_table(node.properties, {"node", node.name});
    for (const RawMesh& mesh : scene.meshes) validate_table(mesh.properties, {"mesh", mesh.name});
    for (const SceneMaterial& material : scene.materials)
        validate_table(material.properties, {"material", material.name});
    validate_single(scene, scene.lights, "lights", validate_light);
    validate_single(scene, scene.cameras, "cameras", validate_camera);
    validate_single(scene, scene.references, "references", [](const SceneReference& reference, const Checker& check) {
        check.length(is_utf8(reference.path), "references");
    });
    validate_colliders(scene);
    for (const LodGroup& group : scene.lod_groups) {
        const Checker check = checker_at(scene, group.node, "levels of detail");
        for (const LodGroup::Level& level : group.levels) {
            check.indices(level.node < scene.nodes.size(), "levels of detail");
            check.finite(is_finite(std::array{level.distance.value_or(0), level.coverage.value_or(0)}),
                         "levels of detail");
        }
    }
    for (const RawClip& clip : scene.clips) validate_curves(clip, scene.nodes.size());
}

}  // namespace kiln::offline
