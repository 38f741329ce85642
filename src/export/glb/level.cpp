// Lights, cameras and colliders. A reference needs nothing: the property that made it is among its node's extras.
#include <glm/gtc/type_ptr.hpp>
#include <numbers>

#include "parts.hpp"

namespace kiln::offline::glb {
namespace {

/// glTF's lights and cameras point along -Z with Y up. Returns the node itself if that is so, or else a turned child.
std::size_t aimed_node(const Model& model, std::uint32_t node, const glm::vec3& direction, const glm::vec3& up,
                       const char* suffix, Document& document) {
    if (direction == glm::vec3(0, 0, -1) && up == glm::vec3(0, 1, 0)) return node;
    const glm::vec3 right = glm::normalize(glm::cross(direction, up));
    const glm::vec4 rotation =
        xyzw(glm::normalize(glm::quat_cast(glm::mat3(right, glm::cross(right, direction), -direction))));
    if (!std::isfinite(glm::dot(rotation, rotation))) return node;
    const std::size_t child = add_child(node, std::string(model.nodes()[node].name) + suffix, document);
    document["nodes"][child]["rotation"] = list_of(rotation);
    return child;
}

Json describe_light(const Model& model, const Light& light) {
    const float excess = color_excess(light);
    Json result{{"name", model.nodes()[light.node].name},
                {"type", std::array{"point", "spot", "directional"}[static_cast<std::size_t>(light.type)]},
                {"color", list_of(glm::max(loaded(light.color), 0.0F) / excess)},
                {"intensity", std::max(light.intensity, 0.0F) * excess}};
    if (light.range > 0) result["range"] = light.range * model.metres_per_unit();
    if (light.type == LightType::spot) {
        // glTF wants 0 <= inner < outer <= pi / 2, and the nearest float to pi / 2 is above it.
        const float outer = std::clamp(light.outer_cone, 1e-6F, just_before(std::numbers::pi_v<float> / 2));
        result["spot"] = {{"innerConeAngle", std::clamp(light.inner_cone, 0.0F, just_before(outer))},
                          {"outerConeAngle", outer}};
    }
    return result;
}

Json describe_camera(const Model& model, const Camera& camera) {
    constexpr float least = 1e-6F, farthest = 1e6F;  // For what glTF wants positive, or finite.
    const float metres = model.metres_per_unit();
    const bool perspective = camera.projection == Projection::perspective;
    const float near_plane = std::max(camera.near_plane * metres, perspective ? least : 0);
    Json view{{"znear", near_plane}};
    if (camera.far_plane > 0 || !perspective)
        view["zfar"] = std::max(camera.far_plane > 0 ? camera.far_plane * metres : farthest, just_after(near_plane));
    if (perspective) {
        view["yfov"] = std::max(camera.yfov, least);
        if (camera.aspect > 0) view["aspectRatio"] = camera.aspect;
    } else {
        const float half_height = std::max(camera.height * metres / 2, least);
        view["ymag"] = half_height;
        view["xmag"] = half_height * (camera.aspect > 0 ? camera.aspect : 1);
    }
    const char* type = perspective ? "perspective" : "orthographic";
    return {{"name", model.nodes()[camera.node].name}, {"type", type}, {type, std::move(view)}};
}

Json add_geometry(const Collider& collider, const ToGltf& to_gltf, Document& document) {
    std::vector<float> positions;
    for (const Float3& vertex : collider.vertices) append(positions, to_gltf.position(loaded(vertex)));
    std::vector<std::uint32_t> indices(collider.indices.begin(), collider.indices.end());
    for (std::size_t i = 0; to_gltf.mirrors() && i < indices.size(); i += 3) std::swap(indices[i + 1], indices[i + 2]);
    Json result{{"positions", document.add_floats(positions, 3)}};
    if (!indices.empty()) result["indices"] = document.add_integers(indices, 1, Component::uint32, Target::other);
    return result;
}

/// As meshes, colliders would be drawn by other tools, and would only be fitted again. docs/exchange.md has the form.
void add_colliders(const Model& model, Document& document) {
    const ToGltf to_gltf(model);
    std::map<std::uint32_t, Json> geometries;
    for (const Collider& collider : model.colliders()) {
        Json result{{"shape",
                     std::array{"box", "sphere", "capsule", "hull", "mesh"}[static_cast<std::size_t>(collider.shape)]}};
        glm::mat4 offset = to_gltf.matrix(collider.offset);
        if (!collider.vertices.empty()) {
            Json& geometry = geometries[collider.geometry];
            if (geometry.is_null()) geometry = add_geometry(collider, to_gltf, document);
            result.update(geometry);
        } else if (collider.shape == ColliderShape::box) {
            result["halfExtents"] = list_of(glm::abs(to_gltf.position(loaded(collider.half_extents))));
        } else {
            result["radius"] = collider.radius * model.metres_per_unit();
        }
        if (collider.shape == ColliderShape::capsule) {
            result["halfHeight"] = collider.half_height * model.metres_per_unit();
            // The capsule's Y has become Z.
            if (model.space() == Space::d3d_z_up) offset = {offset[0], offset[2], -offset[1], offset[3]};
        }
        result["matrix"] = std::vector(glm::value_ptr(offset), glm::value_ptr(offset) + 16);
        document["nodes"][collider.node]["extensions"]["KILN_colliders"]["colliders"].push_back(std::move(result));
        document.uses_extension("KILN_colliders");
    }
}

}  // namespace

float color_excess(const Light& light) {
    return std::max({light.color.x, light.color.y, light.color.z, 1.0F});
}

void add_level(const Model& model, Document& document) {
    const ToGltf to_gltf(model);
    for (const Light& light : model.lights()) {
        const glm::vec3 direction =
            light.type == LightType::point ? glm::vec3(0, 0, -1) : to_gltf.direction(loaded(light.direction));
        const glm::vec3 up = std::abs(direction.y) < 0.9F ? glm::vec3(0, 1, 0) : glm::vec3(0, 0, -1);
        const std::size_t node = aimed_node(model, light.node, direction, up, "$light", document);
        Json& lights = document["extensions"]["KHR_lights_punctual"]["lights"];
        document["nodes"][node]["extensions"]["KHR_lights_punctual"]["light"] = lights.size();
        lights.push_back(describe_light(model, light));
        document.uses_extension("KHR_lights_punctual");
    }
    for (const Camera& camera : model.cameras()) {
        const std::size_t node = aimed_node(model, camera.node, to_gltf.direction(loaded(camera.direction)),
                                            to_gltf.direction(loaded(camera.up)), "$camera", document);
        const std::size_t index = document.add("cameras", describe_camera(model, camera));
        document["nodes"][node]["camera"] = index;
    }
    add_colliders(model, document);
}

}  // namespace kiln::offline::glb
