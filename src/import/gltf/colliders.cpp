// KILN_colliders, which `kiln export` writes. docs/exchange.md has its form.
#include <algorithm>
#include <array>
#include <glm/gtc/type_ptr.hpp>
#include <map>

#include "gltf/convert.hpp"

namespace kiln::offline::gltf {
namespace {

ColliderShape read_collider_shape(const Json& shape) {
    constexpr std::array<std::string_view, 5> words{"box", "sphere", "capsule", "hull", "mesh"};
    const auto index = std::ranges::find(words, shape.string()) - words.begin();
    if (index == std::ssize(words)) shape.fail(Code::bad_collider, "is not box, sphere, capsule, hull or mesh");
    return static_cast<ColliderShape>(index);
}

SceneCollider read_collider(const Json& from, std::uint32_t node) {
    SceneCollider collider{.node = node, .shape = read_collider_shape(from["shape"])};
    glm::dmat4 offset(1);
    if (const Json matrix = from["matrix"]) matrix.numbers({glm::value_ptr(offset), 16});
    collider.offset = offset;
    if (collider.shape == ColliderShape::box) {
        glm::dvec3 half(0);
        from["halfExtents"].numbers({glm::value_ptr(half), 3});
        collider.half_extents = half;
    } else if (!collider.has_geometry()) {
        collider.radius = static_cast<float>(from["radius"].number());
    }
    if (collider.shape == ColliderShape::capsule)
        collider.half_height = static_cast<float>(from["halfHeight"].number());
    const glm::vec3& half = collider.half_extents;
    if (std::min({half.x, half.y, half.z, collider.radius, collider.half_height}) < 0)
        from.fail(Code::bad_collider, "has a negative size");
    return collider;
}

CollisionMesh read_collision_mesh(const Json& from, Accessors& accessors) {
    const Buffer<glm::vec3> positions = accessors.read<glm::vec3>(from["positions"]);
    const Buffer<std::uint32_t> indices =
        from["indices"] ? accessors.read_integers(from["indices"], 1) : Buffer<std::uint32_t>();
    return {{positions.begin(), positions.end()}, {indices.begin(), indices.end()}};
}

}  // namespace

void add_colliders(const Json& root, Accessors& accessors, std::span<const ImportedNode> nodes, Scene& scene) {
    const Json sources = root["nodes"];
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> geometries;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (!nodes[i].in_default_scene) continue;
        const Json colliders = sources.at(i).extension("KILN_colliders")["colliders"];
        for (const Json& from : colliders) {
            SceneCollider& collider = scene.colliders.emplace_back(read_collider(from, nodes[i].node));
            if (!collider.has_geometry()) continue;
            const auto [known, is_new] =
                geometries.try_emplace({from["positions"].integer(), from["indices"].integer(none)},
                                       static_cast<std::uint32_t>(geometries.size()));
            collider.geometry = known->second;
            if (is_new) scene.collision_meshes.push_back(read_collision_mesh(from, accessors));
        }
    }
}

}  // namespace kiln::offline::gltf
