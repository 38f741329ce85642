#include "fbx/mesh_plan.hpp"

#include <algorithm>
#include <glm/mat4x4.hpp>

namespace kiln::offline::fbx {
namespace {

std::vector<const Record*> geometry_parts(const Record& model) {
    std::vector<const Record*> parts;
    for (const Record& part : model.children()) {
        if (part.name == "Vertices" || part.name == "PolygonVertexIndex" || part.name == "Edges" ||
            part.name.starts_with("LayerElement")) {
            parts.push_back(&part);
        }
    }
    return parts;
}

bool same_geometry(const Record& a, const Record& b) {
    return std::ranges::equal(geometry_parts(a), geometry_parts(b),
                              [](const Record* x, const Record* y) { return same_content(*x, *y); });
}

class GeometryFinder {
public:
    explicit GeometryFinder(const Objects& objects) : objects_(objects) {}

    /// The object that holds a model's polygons, or none.
    ObjectIndex find(ObjectIndex model) {
        const std::vector<ObjectIndex> geometries = objects_.linked(objects_[model].sources, "Geometry", "Mesh");
        if (!geometries.empty()) return geometries[0];
        const Record& record = *objects_[model].record;
        if (!record.find("Vertices")) return none;
        // FBX 6100 writes an instanced mesh out in full inside each of its models, under one attribute name.
        const std::string_view name = record.value_of("NodeAttributeName").text();
        if (name.empty()) return model;
        const ObjectIndex first = first_with_name_.emplace(name, model).first->second;
        return first != model && same_geometry(*objects_[first].record, record) ? first : model;
    }

private:
    const Objects& objects_;
    std::unordered_map<std::string_view, ObjectIndex> first_with_name_;
};

MeshPlan find_meshes(const Objects& objects, const Hierarchy& hierarchy) {
    MeshPlan plan;
    GeometryFinder finder(objects);
    std::vector<std::uint32_t> mesh_of(objects.size(), none);
    for (std::uint32_t node = 0; node < hierarchy.nodes.size(); ++node) {
        const ObjectIndex model = hierarchy.nodes[node].model;
        const ObjectIndex geometry = model == none ? none : finder.find(model);
        if (geometry == none) continue;
        std::uint32_t& mesh = mesh_of[geometry];
        if (mesh == none) {
            mesh = static_cast<std::uint32_t>(plan.meshes.size());
            // Maya and 3ds Max leave geometry unnamed.
            const Object& named = objects[objects[geometry].name.empty() ? model : geometry];
            plan.meshes.push_back({objects[geometry].record, named.name});
            plan.geometries.push_back(geometry);
        }
        const auto materials = static_cast<std::uint32_t>(objects.linked(objects[model].sources, "Material").size());
        plan.meshes[mesh].material_count = std::max(plan.meshes[mesh].material_count, materials);
        plan.uses.push_back({model, node, mesh, objects[geometry].kind == "Model" ? model : geometry});
    }
    return plan;
}

}  // namespace

MeshPlan plan_meshes(const Objects& objects, const glm::dmat4& mesh_matrix, Hierarchy& hierarchy) {
    MeshPlan plan = find_meshes(objects, hierarchy);

    std::vector<Trs> transforms(plan.uses.size());
    for_objects(transforms.size(), [&](std::size_t i) {
        transforms[i] = read_geometric_transform(objects[plan.uses[i].model].properties);
    });
    std::vector<const Trs*> first(plan.meshes.size(), nullptr);
    std::vector<bool> agreed(plan.meshes.size(), true);
    for (std::size_t i = 0; i < plan.uses.size(); ++i) {
        const std::uint32_t mesh = plan.uses[i].mesh;
        if (!first[mesh]) first[mesh] = &transforms[i];
        if (transforms[i] != *first[mesh]) agreed[mesh] = false;
    }
    for (std::size_t mesh = 0; mesh < plan.meshes.size(); ++mesh) {
        plan.meshes[mesh].matrix = agreed[mesh] ? mesh_matrix * to_matrix(*first[mesh]) : mesh_matrix;
    }
    for (std::size_t i = 0; i < plan.uses.size(); ++i) {
        MeshUse& use = plan.uses[i];
        if (agreed[use.mesh] || transforms[i] == Trs()) continue;
        use.unbaked = transforms[i];
        const SourceNode& owner = hierarchy.nodes[use.node];
        use.node = hierarchy.add({owner.name + "$geometry", use.node, transforms[i], none, owner.hidden});
    }
    return plan;
}

}  // namespace kiln::offline::fbx
