#include "fbx/instances.hpp"

#include <algorithm>

#include "fbx/surface.hpp"
#include "fbx/user_properties.hpp"
#include "scene/limits.hpp"

namespace kiln::offline::fbx {
namespace {

/// The first set stands in for a name that the mesh lacks, such as "default".
std::uint32_t uv_set_named(const RawMesh& mesh, const std::string& name) {
    const auto found = std::ranges::find(mesh.uv_sets, name, &Attribute<glm::vec2>::name);
    return found == mesh.uv_sets.end() ? 0 : static_cast<std::uint32_t>(found - mesh.uv_sets.begin());
}

class MaterialTable {
public:
    MaterialTable(const Objects& objects, PropertyKeeper& keeper, Scene& scene)
        : objects_(objects), keeper_(keeper), materials_(scene.materials), images_(objects, scene.images) {}

    std::uint32_t find(ObjectIndex material, const std::vector<PolygonTexture>& textures, const RawMesh& mesh) {
        const auto [at, is_new] = entries_.try_emplace({material, textures});
        Entry& entry = at->second;
        if (is_new) entry.surface = read_surface(objects_, material, textures, images_);

        std::vector<std::uint32_t> uv_sets;
        uv_sets.reserve(entry.surface.uv_sets.size());
        for (const std::string& name : entry.surface.uv_sets) uv_sets.push_back(uv_set_named(mesh, name));
        const auto [variant, added] =
            entry.variants.try_emplace(uv_sets, static_cast<std::uint32_t>(materials_.size()));
        if (added) {
            SceneMaterial& copy = materials_.emplace_back(entry.surface.material);
            for (std::size_t i = 0; i < uv_sets.size(); ++i) copy.textures[i].uv_set = uv_sets[i];
            if (material != none)
                keeper_.add(read_user_properties(objects_, objects_[material], keeper_), copy.properties);
        }
        return variant->second;
    }

private:
    struct Entry {
        Surface surface;
        std::map<std::vector<std::uint32_t>, std::uint32_t> variants;
    };

    const Objects& objects_;
    PropertyKeeper& keeper_;
    std::vector<SceneMaterial>& materials_;
    ImageTable images_;
    std::map<std::pair<ObjectIndex, std::vector<PolygonTexture>>, Entry> entries_;
};

/// Maps the slot's indices among a model's textures to object indices.
std::vector<PolygonTexture> resolve(const Slot& slot, std::span<const ObjectIndex> model_textures) {
    std::vector<PolygonTexture> resolved;
    for (PolygonTexture texture : slot.textures) {
        if (texture.texture >= model_textures.size()) continue;
        texture.texture = model_textures[texture.texture];
        resolved.push_back(texture);
    }
    return resolved;
}

}  // namespace

void add_instances(const Objects& objects, std::span<const MeshUse> uses, std::span<const Geometry> geometries,
                   PropertyKeeper& keeper, Scene& scene) {
    MaterialTable table(objects, keeper, scene);
    Budget placed = Budget::of_placed_parts();
    for (const MeshUse& use : uses) placed.spend(geometries[use.mesh].slots.size());
    scene.instances.reserve(uses.size());
    for (const MeshUse& use : uses) {
        const std::span<const Link> parts = objects[use.model].sources;
        const std::vector<ObjectIndex> materials = objects.linked(parts, "Material");
        std::vector<ObjectIndex> textures;
        for (const Link& link : parts) {
            if (is_texture(objects[link.object])) textures.push_back(link.object);
        }
        const Geometry& geometry = geometries[use.mesh];
        RawInstance instance{use.node, use.mesh};
        for (const Slot& slot : geometry.slots) {
            const ObjectIndex material = slot.material < materials.size() ? materials[slot.material] : none;
            instance.materials.push_back(table.find(material, resolve(slot, textures), geometry.mesh));
        }
        scene.instances.push_back(std::move(instance));
    }
}

}  // namespace kiln::offline::fbx
