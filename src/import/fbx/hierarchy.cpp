#include "fbx/hierarchy.hpp"

#include <fmt/core.h>

namespace kiln::offline::fbx {
namespace {

struct Model {
    NodeValues values;
    ObjectIndex parent = none;
    std::vector<ObjectIndex> children;
    bool scale_will_be_undone = false;
    ScaleState scale;
    std::uint32_t unscale_node = none;
};

/// Viewport furniture, which FBX 6100 writers list in every file without putting it in the scene.
bool is_furniture(const Object& model) {
    return !model.at_root &&
           (model.subkind == "CameraSwitcher" || (model.subkind == "Camera" && model.name.starts_with("Producer ")));
}

class HierarchyReader {
public:
    explicit HierarchyReader(const Objects& objects) : objects_(objects), models_(objects.size()) {
        hierarchy_.node_of.assign(objects.size(), none);
    }

    Hierarchy read() {
        std::vector<ObjectIndex> stack = link_models();
        std::reverse(stack.begin(), stack.end());
        while (!stack.empty()) {
            const ObjectIndex index = stack.back();
            stack.pop_back();
            add_node(index);
            stack.insert(stack.end(), models_[index].children.rbegin(), models_[index].children.rend());
        }
        refuse_cycles();
        return std::move(hierarchy_);
    }

private:
    /// Returns the roots.
    std::vector<ObjectIndex> link_models() {
        std::vector<ObjectIndex> roots;
        for (ObjectIndex index = 0; index < objects_.size(); ++index) {
            if (objects_[index].kind != "Model") continue;
            Model& model = models_[index];
            model.values = read_node_values(objects_[index].properties);
            const std::vector<ObjectIndex> parents = objects_.linked(objects_[index].destinations, "Model");
            if (parents.empty()) {
                roots.push_back(index);
                continue;
            }
            model.parent = parents[0];
            models_[model.parent].children.push_back(index);
            models_[model.parent].scale_will_be_undone |= model.values.inherit != Inherit::whole_matrix;
        }
        std::erase_if(roots, [&](ObjectIndex i) { return is_furniture(objects_[i]) && models_[i].children.empty(); });
        return roots;
    }

    void add_node(ObjectIndex index) {
        const Object& object = objects_[index];
        Model& model = models_[index];
        const bool root = model.parent == none;
        const Placement placement =
            place(model.values, root ? ScaleState() : models_[model.parent].scale, model.scale_will_be_undone);
        model.scale = placement.scale;
        std::uint32_t parent = root ? none : hierarchy_.node_of[model.parent];
        if (placement.needs_unscale) parent = unscale_node(model.parent);
        const bool hidden = object.properties.number("Visibility", 1) <= 0 || object.properties.integer("Show", 1) == 0;
        hierarchy_.node_of[index] = hierarchy_.add({object.name, parent, placement.transform, index, hidden});
    }

    std::uint32_t unscale_node(ObjectIndex index) {
        Model& model = models_[index];
        if (model.unscale_node == none) {
            model.unscale_node = hierarchy_.add({.name = objects_[index].name + "$unscale",
                                                 .parent = hierarchy_.node_of[index],
                                                 .transform = {.scale = 1.0 / model.scale.effective}});
        }
        return model.unscale_node;
    }

    /// Whatever has a parent and yet was not reached from a root is in a cycle, or under one.
    void refuse_cycles() const {
        for (ObjectIndex index = 0; index < objects_.size(); ++index) {
            if (models_[index].parent == none || hierarchy_.node_of[index] != none) continue;
            ObjectIndex member = index;
            for (std::size_t step = 0; step < models_.size(); ++step) member = models_[member].parent;
            fail(Code::damaged, objects_[member].record->place,
                 fmt::format("node \"{}\" is its own ancestor", objects_[member].name));
        }
    }

    const Objects& objects_;
    std::vector<Model> models_;  ///< For each object.
    Hierarchy hierarchy_;
};

}  // namespace

NodeValues read_node_values(const Properties& model) {
    const glm::dvec3 zero(0);
    NodeValues values{.translation = model.vector("Lcl Translation", zero),
                      .rotation = model.vector("Lcl Rotation", zero),
                      .scaling = model.vector("Lcl Scaling", glm::dvec3(1)),
                      .rotation_offset = model.vector("RotationOffset", zero),
                      .rotation_pivot = model.vector("RotationPivot", zero),
                      .scaling_offset = model.vector("ScalingOffset", zero),
                      .scaling_pivot = model.vector("ScalingPivot", zero)};
    if (model.integer("RotationActive", 0) != 0 && model.integer("RotationSpaceForLimitOnly", 0) == 0) {
        values.pre_rotation = model.vector("PreRotation", zero);
        values.post_rotation = model.vector("PostRotation", zero);
        // Order 6, spheric XYZ, differs from XYZ only between keys.
        const std::int64_t order = model.integer("RotationOrder", 0);
        if (order >= 0 && order <= 5) values.order = static_cast<RotationOrder>(order);
    }
    const std::int64_t inherit = model.integer("InheritType", 0);
    if (inherit >= 0 && inherit <= 2) values.inherit = static_cast<Inherit>(inherit);
    return values;
}

Trs read_geometric_transform(const Properties& model) {
    return {model.vector("GeometricTranslation", glm::dvec3(0)),
            from_euler(model.vector("GeometricRotation", glm::dvec3(0)), RotationOrder::xyz),
            model.vector("GeometricScaling", glm::dvec3(1))};
}

Hierarchy read_hierarchy(const Objects& objects) {
    return HierarchyReader(objects).read();
}

}  // namespace kiln::offline::fbx
