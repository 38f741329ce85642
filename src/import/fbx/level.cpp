#include "fbx/level.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "fbx/user_properties.hpp"

namespace kiln::offline::fbx {
namespace {

/// Returns the metres in a unit that a Distance names.
double metres_in(std::string_view unit, double fallback) {
    constexpr std::pair<std::string_view, double> units[] = {{"mm", 0.001},  {"cm", 0.01},   {"dm", 0.1},
                                                             {"m", 1},       {"km", 1000},   {"in", 0.0254},
                                                             {"ft", 0.3048}, {"yd", 0.9144}, {"mi", 1609.344}};
    for (const auto& [name, metres] : units) {
        if (name == unit) return metres;
    }
    return fallback;
}

class LevelReader {
public:
    LevelReader(const Objects& objects, const Hierarchy& hierarchy, const SpaceChange& space,
                std::span<const Take> takes, PropertyKeeper& keeper, Scene& scene)
        : objects_(objects),
          hierarchy_(hierarchy),
          space_(space),
          takes_(takes),
          keeper_(keeper),
          scene_(scene),
          values_([this](const Target& target) { return is_animated(target); }) {}

    LevelAnimation read() {
        for (const Record* owner : {find_scene_info(*objects_.document), find_scene_record()}) {
            const Object scene{.record = owner, .properties = Properties(owner)};
            keeper_.add(read_user_properties(objects_, scene, keeper_), scene_.properties);
        }
        for (std::uint32_t node = 0; node < hierarchy_.nodes.size(); ++node) {
            if (hierarchy_.nodes[node].model != none) read_node(node, hierarchy_.nodes[node].model);
        }
        return {std::move(values_.list), std::move(aims_)};
    }

private:
    const Record* find_scene_record() const {
        const Record* documents = objects_.document->root.find("Documents");
        return documents ? documents->find("Document") : nullptr;
    }

    /// Most files never ask, so the takes' channels are gathered at the first call.
    bool is_animated(const Target& target) {
        for (const Take& take : std::exchange(takes_, {})) {
            for (const auto& channel : take.channels) animated_.push_back(channel.first);
        }
        if (!std::exchange(is_sorted_, true)) std::ranges::sort(animated_);
        return std::ranges::binary_search(animated_, target);
    }

    void add_properties(ObjectIndex object, std::uint32_t node) {
        PropertyTable properties = read_user_properties(objects_, objects_[object], keeper_);
        if (properties.empty()) return;
        keeper_.add(std::move(properties), scene_.nodes[node].properties);
        drive_user_properties(objects_, object, node, values_);
    }

    void read_node(std::uint32_t node, ObjectIndex model) {
        add_properties(model, node);
        const std::string_view kind = objects_[model].subkind;
        if (kind == "Mesh") return;
        NodeAttribute attribute{model, objects_[model].properties};
        for (const ObjectIndex index : objects_.linked(objects_[model].sources, "NodeAttribute")) {
            const Object& object = objects_[index];
            keeper_.budget.spend(object.properties.own().size());
            add_properties(index, node);
            // A file has one template for all kinds of attribute, which holds only for the kind that it is named after.
            const bool has_template = to_lower(objects_.attribute_template).ends_with(to_lower(kind));
            if (object.subkind == kind)
                attribute = {index, has_template ? object.properties : Properties(object.record)};
        }
        const std::size_t value_count = values_.list.size();
        const OpticsContext context{objects_, space_, values_, scene_, keeper_.warnings};
        if (kind == "Light" && import_light(attribute, node, context)) {
            const glm::dvec3 direction = scene_.lights.back().direction;
            read_aim({.node = node, .direction = direction, .up = {direction.y, direction.z, direction.x}});
        } else if (kind == "Camera" && import_camera(attribute, node, context)) {
            const SceneCamera& camera = scene_.cameras.back();
            const glm::dvec3 up = attribute.properties.vector("UpVector", {0, 1, 0});
            const bool is_aimed = read_aim({.node = node,
                                            .direction = camera.direction,
                                            .up = camera.up,
                                            .up_vector = space_.axis_rotation * (up * space_.mirror)});
            if (is_aimed && attribute.properties.number("Roll", 0) != 0) {
                keeper_.warnings.add({Code::skipped, "the roll of cameras that have a target was skipped",
                                      "give each an up target, or bake its rotation and remove the target"});
            }
        } else {
            values_.list.resize(value_count);
        }
        if (kind == "LodGroup") read_lod_group(node, attribute.properties);
    }

    bool read_aim(Aim aim) {
        aim.target = none;
        for (const Link& link : objects_[hierarchy_.nodes[aim.node].model].sources) {
            if (link.property == "LookAtProperty") aim.target = hierarchy_.node_of[link.object];
            if (link.property == "UpVectorProperty") aim.up_target = hierarchy_.node_of[link.object];
        }
        if (aim.target != none) aims_.push_back(aim);
        return aim.target != none;
    }

    /// The group's children are its levels, in the order of their connections. A threshold lies between each two.
    void read_lod_group(std::uint32_t node, const Properties& properties) {
        std::map<std::string_view, const Record*> by_name;
        for (const Record& property : properties.own()) by_name[property.value(0).text()] = &property;
        const bool is_percentage = properties.integer("ThresholdsUsedAsPercentage", 0) != 0;
        LodGroup group{node, {}};
        const Record* threshold = nullptr;
        for (const ObjectIndex child : objects_.linked(objects_[hierarchy_.nodes[node].model].sources, "Model")) {
            if (hierarchy_.node_of[child] == none) continue;
            LodGroup::Level level{hierarchy_.node_of[child]};
            if (const double value = Properties::number_in(threshold, 0); value > 0 && is_percentage) {
                level.coverage = static_cast<float>(std::min(value / 100, 1.0));
            } else if (value > 0) {
                const std::string_view unit = Properties::values_in(threshold).back().text();
                level.distance = static_cast<float>(value * metres_in(unit, space_.unit));
            }
            const auto next = by_name.find(fmt::format("Thresholds|Level{}", group.levels.size()));
            threshold = next == by_name.end() ? nullptr : next->second;
            group.levels.push_back(level);
        }
        if (group.levels.size() > 1) scene_.lod_groups.push_back(std::move(group));
    }

    const Objects& objects_;
    const Hierarchy& hierarchy_;
    const SpaceChange& space_;
    std::span<const Take> takes_;  ///< Those that are not yet in `animated_`.
    PropertyKeeper& keeper_;
    Scene& scene_;
    DrivenValues<Target> values_;
    std::vector<Aim> aims_;
    std::vector<Target> animated_;
    bool is_sorted_ = false;
};

}  // namespace

LevelAnimation add_level(const Objects& objects, const Hierarchy& hierarchy, const SpaceChange& space,
                         std::span<const Take> takes, PropertyKeeper& keeper, Scene& scene) {
    return LevelReader(objects, hierarchy, space, takes, keeper, scene).read();
}

void add_mesh_properties(const Objects& objects, const MeshPlan& plan, PropertyKeeper& keeper, Scene& scene) {
    for (std::size_t mesh = 0; mesh < plan.geometries.size(); ++mesh) {
        const Object& geometry = objects[plan.geometries[mesh]];
        if (geometry.kind == "Geometry")
            keeper.add(read_user_properties(objects, geometry, keeper), scene.meshes[mesh].properties);
    }
}

}  // namespace kiln::offline::fbx
