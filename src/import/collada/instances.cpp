#include "collada/instances.hpp"

#include "collada/geometry.hpp"
#include "collada/materials.hpp"
#include "collada/properties.hpp"
#include "common/far_meshes.hpp"

namespace kiln::offline::collada {
namespace {

struct ImportedMesh {
    std::uint32_t index = none;  ///< None for a geometry without faces.
    std::vector<MaterialSlot> slots;
    bool double_sided = false;
    std::optional<SkinBinding> skin;
};

/// What the copies of one `<instance_geometry>` or `<instance_controller>` share.
struct BoundMesh {
    const ImportedMesh* mesh = nullptr;
    std::vector<std::uint32_t> materials;
};

class InstanceReader {
public:
    InstanceReader(Document& document, Sources& sources, const Hierarchy& hierarchy, Scene& scene)
        : document_(document),
          sources_(sources),
          hierarchy_(hierarchy),
          scene_(scene),
          controllers_(document),
          materials_(document, scene),
          rest_matrices_(model_matrices(scene.nodes)) {}

    void add(Element element, std::uint32_t placed) {
        const std::uint32_t node = hierarchy_.placed[placed].scene_node;
        const auto [entry, is_new] = bound_.try_emplace(element);
        if (is_new) entry->second = bind(element, node);
        const ImportedMesh* mesh = entry->second.mesh;
        if (mesh == nullptr) return;
        placed_parts_.spend(mesh->slots.size() + (mesh->skin ? mesh->skin->names.size() : 0));
        RawInstance instance{node, mesh->index, entry->second.materials};
        if (mesh->skin) instance.skin = bind_skin(document_, hierarchy_, *mesh->skin, element, placed, rest_matrices_);
        scene_.instances.push_back(std::move(instance));
    }

    Buffer<glm::dvec3> precise_positions(std::size_t mesh) const {
        const Numbers& numbers = read_positions(document_, sources_, geometries_[mesh]);
        const glm::dmat4 space = document_.to_file_space(geometries_[mesh]);
        Buffer<glm::dvec3> positions(numbers.count);
        for (std::size_t i = 0; i < numbers.count; ++i) positions[i] = space * glm::dvec4(position_at(numbers, i), 1);
        return positions;
    }

    PlacedMorphs morphs;

private:
    BoundMesh bind(Element element, std::uint32_t node) {
        const DeformedGeometry from = controllers_.resolve(element);
        if (!from.geometry) return {};
        const auto [entry, is_new] = meshes_.try_emplace(from);
        if (is_new) entry->second = import_mesh(from, node);
        const ImportedMesh& mesh = entry->second;
        if (mesh.index == none) return {};
        return {&mesh, materials_.bind(element, mesh.slots, mesh.double_sided)};
    }

    ImportedMesh import_mesh(const DeformedGeometry& from, std::uint32_t node) {
        Geometry geometry = read_geometry(document_, sources_, from.geometry);
        if (geometry.mesh.corners.empty()) return {};
        ImportedMesh mesh{
            static_cast<std::uint32_t>(scene_.meshes.size()), std::move(geometry.slots), geometry.double_sided, {}};
        if (from.morph)
            morphs[from.morph].push_back(read_morph(document_, sources_, from, node, geometry.mesh, scene_.morphs));
        if (from.skin) mesh.skin = read_skin(document_, sources_, from.skin, geometry.mesh);
        document_.keeper().add(read_extras(document_, from.geometry), geometry.mesh.properties);
        scene_.meshes.push_back(std::move(geometry.mesh));
        geometries_.push_back(from.geometry);
        return mesh;
    }

    Document& document_;
    Sources& sources_;
    const Hierarchy& hierarchy_;
    Scene& scene_;
    Controllers controllers_;
    Materials materials_;
    std::vector<glm::mat4> rest_matrices_;
    Budget placed_parts_ = Budget::of_placed_parts();
    std::map<DeformedGeometry, ImportedMesh> meshes_;
    std::map<Element, BoundMesh> bound_;
    std::vector<Element> geometries_;  ///< For each of the scene's meshes.
};

}  // namespace

PlacedMorphs add_instances(Document& document, Sources& sources, const Hierarchy& hierarchy, Scene& scene) {
    InstanceReader reader(document, sources, hierarchy, scene);
    for (std::uint32_t placed = 0; placed < hierarchy.placed.size(); ++placed) {
        for (const Element element : hierarchy.definitions[hierarchy.placed[placed].definition].meshes)
            reader.add(element, placed);
    }
    recentre_far_meshes(scene, document.basis().scale,
                        [&](std::size_t mesh) { return reader.precise_positions(mesh); });
    return std::move(reader.morphs);
}

}  // namespace kiln::offline::collada
