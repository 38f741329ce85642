// Metadata, lights and cameras.
#include <glm/trigonometric.hpp>

#include "assimp/reader/convert.hpp"
#include "base/numbers.hpp"
#include "common/optics.hpp"

namespace kiln::offline::assimp {
namespace {

template <class T>
const T& held_by(const aiMetadataEntry& entry) {
    return *static_cast<const T*>(entry.mData);
}

PropertyTable read_metadata(const aiMetadata* from, std::uint32_t depth, PropertyKeeper& keeper);

SceneProperty::Value read_entry(const aiMetadataEntry& entry, std::uint32_t depth, PropertyKeeper& keeper) {
    if (entry.mData == nullptr) return {};
    if (entry.mType == AI_BOOL) return held_by<bool>(entry);
    if (entry.mType == AI_INT32) return std::int64_t{held_by<std::int32_t>(entry)};
    if (entry.mType == AI_UINT64) return static_cast<std::int64_t>(held_by<std::uint64_t>(entry));
    if (entry.mType == AI_FLOAT) return shortest_decimal(held_by<float>(entry));
    if (entry.mType == AI_DOUBLE) return held_by<double>(entry);
    if (entry.mType == AI_AISTRING) return to_string(held_by<aiString>(entry));
    if (entry.mType == AI_AIVECTOR3D && keeper.may_nest(depth)) {
        const auto& vector = held_by<aiVector3D>(entry);
        return PropertyVector{{shortest_decimal(vector.x), shortest_decimal(vector.y), shortest_decimal(vector.z)}};
    }
    if (entry.mType == AI_AIMETADATA && keeper.may_nest(depth))
        return read_metadata(&held_by<aiMetadata>(entry), depth + 1, keeper);
    return {};
}

PropertyTable read_metadata(const aiMetadata* from, std::uint32_t depth, PropertyKeeper& keeper) {
    PropertyTable table;
    for (unsigned i = 0; from != nullptr && i < from->mNumProperties; ++i) {
        std::string name = to_string(from->mKeys[i]);
        // Assimp notes the file's format and exporter, and the ids of Collada's nodes.
        if (name.empty() || name.starts_with("SourceAsset_") || name.starts_with("Collada_")) continue;
        table.push_back({std::move(name), read_entry(from->mValues[i], depth, keeper)});
    }
    return table;
}

/// Finds the nodes of lights, or of cameras, which have the same names.
class MountFinder {
public:
    MountFinder(std::string_view format, const Hierarchy& hierarchy, Scene& scene)
        : is_3ds_(format == "3ds"), hierarchy_(hierarchy), scene_(scene) {}

    /// One that is off its node's origin, or that has no node to itself, gets a new node.
    std::uint32_t find(const aiString& name, const aiVector3D& stated_position) {
        glm::vec3 position = to_vec3(stated_position);
        const auto named = hierarchy_.by_name.find(to_string(name));
        if (named == hierarchy_.by_name.end()) return add_mount(to_string(name), none, position, scene_);
        const std::size_t use = uses_[named->first]++;
        const std::uint32_t node = hierarchy_.nodes[named->second[std::min(use, named->second.size() - 1)]].node;
        // A 3DS file's keyframes repeat the position as the node's.
        if (is_3ds_ && scene_.nodes[node].rest.translation != glm::vec3(0)) position = {};
        if (use < named->second.size() && position == glm::vec3(0)) return node;
        return add_mount(named->first + "$offset", node, position, scene_);
    }

private:
    bool is_3ds_;
    const Hierarchy& hierarchy_;
    Scene& scene_;
    std::map<std::string, std::size_t> uses_;
};

/// Assimp replaces the direction of a 3DS camera or spot light that has keys by +Z, and drops its target.
bool lost_its_target(const aiVector3D& direction, std::string_view format, Warnings& warnings) {
    if (format != "3ds" || to_vec3(direction) != glm::vec3(0, 0, 1)) return false;
    warnings.add({Code::skipped, "cameras and spot lights whose target Assimp drops were skipped", "export as FBX"});
    return true;
}

void import_light(const aiLight& from, std::uint32_t node, Scene& scene, Warnings& warnings) {
    const glm::vec3 color(from.mColorDiffuse.r, from.mColorDiffuse.g, from.mColorDiffuse.b);
    const float peak = std::max({color.r, color.g, color.b, 1.0F});
    SceneLight light{.node = node, .color = color / peak, .intensity = static_cast<float>(lumens_per_watt * peak)};
    if (to_vec3(from.mDirection) != glm::vec3(0)) light.direction = to_vec3(from.mDirection);
    if (from.mType == aiLightSource_DIRECTIONAL) {
        light.type = LightType::directional;
    } else if (from.mType == aiLightSource_SPOT) {
        light.type = LightType::spot;
        light.inner_cone = std::max(from.mAngleInnerCone, 0.0F) / 2;
        light.outer_cone = std::max(from.mAngleInnerCone, from.mAngleOuterCone) / 2;
    } else if (from.mType != aiLightSource_POINT) {
        return skip_light(warnings);
    }
    add_light(light, scene, warnings);
}

void import_camera(const aiCamera& from, std::string_view format, std::uint32_t node, Scene& scene,
                   Warnings& warnings) {
    SceneCamera camera{.node = node,
                       .aspect = from.mAspect,
                       .near_plane = from.mClipPlaneNear,
                       .far_plane = from.mClipPlaneFar,
                       .direction = to_vec3(from.mLookAt),
                       .up = to_vec3(from.mUp)};
    if (format == "ase") camera.direction = {0, 0, -1};  // Assimp leaves its default, which is not 3ds Max's axis.
    if (format == "3ds" && glm::vec2(camera.direction) != glm::vec2(0)) camera.up = {0, 0, 1};
    const float aspect = from.mAspect > 0 ? from.mAspect : 4.0F / 3;
    if (from.mOrthographicWidth > 0) {
        camera.projection = Projection::orthographic;
        camera.height = 2 * from.mOrthographicWidth / aspect;
    } else {
        // Assimp documents half the angle, but its readers give the whole.
        camera.yfov =
            static_cast<float>(view_angle(half_tangent_of(glm::degrees(double{from.mHorizontalFOV})) / aspect));
    }
    add_camera(camera, scene, warnings);
}

}  // namespace

void add_level(const aiScene& from, std::string_view format, const Hierarchy& hierarchy, PropertyKeeper& keeper,
               Scene& scene) {
    // For Collada, the scene's metadata is the file's <asset>.
    if (format != "dae") keeper.add(read_metadata(from.mMetaData, 1, keeper), scene.properties);
    const bool root_is_dropped = hierarchy.nodes.empty() || hierarchy.nodes[0].from != from.mRootNode;
    if (root_is_dropped) keeper.add(read_metadata(from.mRootNode->mMetaData, 1, keeper), scene.properties);
    for (const ImportedNode& node : hierarchy.nodes)
        keeper.add(read_metadata(node.from->mMetaData, 1, keeper), scene.nodes[node.node].properties);
    MountFinder light_nodes(format, hierarchy, scene), camera_nodes(format, hierarchy, scene);
    for (const aiLight* light : as_span(from.mLights, from.mNumLights)) {
        if (light->mType == aiLightSource_SPOT && lost_its_target(light->mDirection, format, keeper.warnings)) continue;
        import_light(*light, light_nodes.find(light->mName, light->mPosition), scene, keeper.warnings);
    }
    for (const aiCamera* camera : as_span(from.mCameras, from.mNumCameras)) {
        if (lost_its_target(camera->mLookAt, format, keeper.warnings)) continue;
        import_camera(*camera, format, camera_nodes.find(camera->mName, camera->mPosition), scene, keeper.warnings);
    }
}

}  // namespace kiln::offline::assimp
