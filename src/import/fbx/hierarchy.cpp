#include "fbx/hierarchy.hpp"

#include <fmt/core.h>

namespace kiln::offline::fbx {
namespace {

struct ModelState {
    NodeValues values;
    glm::dquat rotation;
    ObjectIndex parent = none;
    std::vector<ObjectIndex> children;
    bool scale_is_compensated = false;
    /// Whether the inherited and the effective scale are non-uniform, at rest or in any take.
    bool inherits_non_uniform = false;
    bool non_uniform = false;
    bool invisible = false;
    bool inherits_visibility = false;
    bool shown = true;
    std::uint32_t unscale_node = none;
};

NodeValues read_node_values(const Properties& model) {
    NodeValues values{.has_rotation_space = model.integer("RotationActive", 0) != 0 &&
                                            model.integer("RotationSpaceForLimitOnly", 0) == 0};
    for (const auto& [name, member] : node_properties(values.has_rotation_space)) {
        values.*member = model.vector(name, values.*member);
    }
    // Order 6, spheric XYZ, differs from XYZ only between keys.
    const std::int64_t order = model.integer("RotationOrder", 0);
    if (values.has_rotation_space && order >= 0 && order <= 5) values.order = static_cast<RotationOrder>(order);
    const std::int64_t inherit = model.integer("InheritType", 0);
    if (inherit >= 0 && inherit <= 2) values.inherit = static_cast<InheritType>(inherit);
    return values;
}

/// FBX 6100 writers list the viewport's cameras and camera switcher in every file, outside the scene.
bool is_viewport_camera(const Object& model) {
    return !model.at_root &&
           (model.subkind == "CameraSwitcher" || (model.subkind == "Camera" && model.name.starts_with("Producer ")));
}

class HierarchyReader {
public:
    HierarchyReader(const Objects& objects, const std::function<bool(ObjectIndex)>& has_non_uniform_scale)
        : objects_(objects), has_non_uniform_scale_(has_non_uniform_scale), model_of_(objects.size(), none) {
        hierarchy_.node_of.assign(objects.size(), none);
        for (ObjectIndex index = 0; index < objects.size(); ++index) {
            if (objects[index].kind != "Model") continue;
            model_of_[index] = static_cast<std::uint32_t>(models_.size());
            models_.push_back(index);
        }
        states_.resize(models_.size());
        hierarchy_.nodes.reserve(models_.size());
    }

    Hierarchy read() {
        for_objects(models_.size(), [&](std::size_t i) { read_model(objects_[models_[i]], states_[i]); });
        std::vector<ObjectIndex> stack = link_models();
        std::reverse(stack.begin(), stack.end());
        while (!stack.empty()) {
            const ObjectIndex index = stack.back();
            stack.pop_back();
            add_node(index);
            stack.insert(stack.end(), state_of(index).children.rbegin(), state_of(index).children.rend());
        }
        refuse_cycles();
        return std::move(hierarchy_);
    }

private:
    ModelState& state_of(ObjectIndex model) { return states_[model_of_[model]]; }

    void read_model(const Object& object, ModelState& model) const {
        model.values = read_node_values(object.properties);
        model.rotation = local_rotation(model.values);
        const std::vector<ObjectIndex> parents = objects_.linked(object.destinations, "Model");
        if (!parents.empty()) model.parent = parents[0];
        // Blender hides objects one by one, whatever its template says. 3ds Max does so with Show.
        model.inherits_visibility = model.parent != none && objects_.exporter != Exporter::blender &&
                                    object.properties.integer("Visibility Inheritance", 1) != 0;
        model.invisible = object.properties.number("Visibility", 1) <= 0;
        model.shown = object.properties.integer("Show", 1) != 0;
    }

    /// Returns the roots.
    std::vector<ObjectIndex> link_models() {
        std::vector<ObjectIndex> roots;
        for (const ObjectIndex index : models_) {
            const ModelState& model = state_of(index);
            if (model.parent == none) {
                roots.push_back(index);
                continue;
            }
            state_of(model.parent).children.push_back(index);
            state_of(model.parent).scale_is_compensated |= model.values.inherit != InheritType::whole_matrix;
        }
        std::erase_if(roots,
                      [&](ObjectIndex i) { return is_viewport_camera(objects_[i]) && state_of(i).children.empty(); });
        return roots;
    }

    void add_node(ObjectIndex index) {
        const Object& object = objects_[index];
        ModelState& model = state_of(index);
        const VisibilityRule visibility{model.inherits_visibility ? hierarchy_.node_of[model.parent] : none,
                                        !model.invisible, !model.shown};
        if (model.inherits_visibility) model.invisible |= state_of(model.parent).invisible;
        SourceNode node{.name = object.name,
                        .parent = model.parent == none ? none : hierarchy_.node_of[model.parent],
                        .model = index,
                        .hidden = model.invisible || !model.shown,
                        .values = model.values,
                        .scale_is_compensated = model.scale_is_compensated,
                        .visibility = visibility};
        const InheritType inherit = model.values.inherit;
        ScaleState source;
        if (model.parent != none && inherit != InheritType::whole_matrix) {
            const ModelState& parent = state_of(model.parent);
            node.scale_source = node.parent;
            source = hierarchy_.nodes[node.parent].scale;
            if (parent.non_uniform) node.parent = unscale_node(model.parent);
            model.inherits_non_uniform =
                inherit == InheritType::along_own_axes ? parent.non_uniform : parent.inherits_non_uniform;
        }
        model.non_uniform =
            model.scale_is_compensated &&
            (model.inherits_non_uniform || !is_uniform(model.values.scaling) || has_non_uniform_scale_(index));
        node.scale = propagate_scale(model.values.scaling, inherit, source, model.scale_is_compensated);
        node.transform = node.evaluate(model.values, model.rotation, source);
        hierarchy_.node_of[index] = hierarchy_.add(std::move(node));
    }

    std::uint32_t unscale_node(ObjectIndex index) {
        ModelState& model = state_of(index);
        if (model.unscale_node == none) {
            const std::uint32_t owner = hierarchy_.node_of[index];
            SourceNode helper{.name = objects_[index].name + "$unscale", .parent = owner, .scale_source = owner};
            helper.transform = helper.evaluate({}, {}, hierarchy_.nodes[owner].scale);
            model.unscale_node = hierarchy_.add(std::move(helper));
        }
        return model.unscale_node;
    }

    /// A model that has a parent but was not reached from a root is in a cycle, or under one.
    void refuse_cycles() {
        for (const ObjectIndex index : models_) {
            if (state_of(index).parent == none || hierarchy_.node_of[index] != none) continue;
            ObjectIndex member = index;
            for (std::size_t step = 0; step < models_.size(); ++step) member = state_of(member).parent;
            fail(Code::damaged, objects_[member].record->place,
                 fmt::format("node \"{}\" is its own ancestor", objects_[member].name));
        }
    }

    const Objects& objects_;
    const std::function<bool(ObjectIndex)>& has_non_uniform_scale_;
    std::vector<ObjectIndex> models_;
    std::vector<ModelState> states_;       ///< For each model. Most objects of an animated file are curves.
    std::vector<std::uint32_t> model_of_;  ///< For each object, its place in those two.
    Hierarchy hierarchy_;
};

}  // namespace

std::span<const NodeProperty> node_properties(bool with_rotation_space) {
    static constexpr std::array<NodeProperty, 9> all{{{"Lcl Translation", &NodeValues::translation},
                                                      {"Lcl Rotation", &NodeValues::rotation},
                                                      {"Lcl Scaling", &NodeValues::scaling},
                                                      {"RotationOffset", &NodeValues::rotation_offset},
                                                      {"RotationPivot", &NodeValues::rotation_pivot},
                                                      {"ScalingOffset", &NodeValues::scaling_offset},
                                                      {"ScalingPivot", &NodeValues::scaling_pivot},
                                                      {"PreRotation", &NodeValues::pre_rotation},
                                                      {"PostRotation", &NodeValues::post_rotation}}};
    return std::span(all).first(with_rotation_space ? 9 : 7);
}

Trs read_geometric_transform(const Properties& model) {
    return {model.vector("GeometricTranslation", glm::dvec3(0)),
            from_euler(model.vector("GeometricRotation", glm::dvec3(0)), RotationOrder::xyz),
            model.vector("GeometricScaling", glm::dvec3(1))};
}

Hierarchy read_hierarchy(const Objects& objects, const std::function<bool(ObjectIndex)>& has_non_uniform_scale) {
    return HierarchyReader(objects, has_non_uniform_scale).read();
}

}  // namespace kiln::offline::fbx
