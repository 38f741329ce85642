// The intermediate form has a type for each stage:
//
//     importers -> Scene -> weld() -> WeldedScene -> ... -> CookedScene -> writers
//
// Importers deliver a Scene in metres, right-handed and Y up, with V from the bottom. Its names may hold any bytes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <glm/ext/vector_double3.hpp>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "base/parallel.hpp"
#include "kiln/file.hpp"
#include "scene/clip.hpp"
#include "scene/level.hpp"
#include "scene/material.hpp"
#include "scene/mesh.hpp"

namespace kiln::offline {

struct SceneNode {
    std::string name;
    std::uint32_t parent = none;  ///< An earlier node, or none. There may be several roots.
    SceneTransform rest = {};
    bool helper = false;  ///< Not the artist's: the maths needs it.
    bool hidden = false;
    bool holds_offset = false;  ///< The importer moved this node's translation out of its mesh's vertices.
    /// `rest` before it was rounded to floats, from a source that has doubles. Only for choose_origin().
    std::optional<glm::dmat4> precise_rest = {};
    bool socket = false;  ///< See Node::socket.
    PropertyTable properties = {};
};

struct RawInstance {
    std::uint32_t node = 0;
    std::uint32_t mesh = 0;
    std::vector<std::uint32_t> materials;  ///< One for each slot that the mesh uses.
    std::vector<SkinJoint> skin = {};      ///< The joints that the mesh's weights refer to, if it has any.
    bool dual_quaternion = false;          ///< The skin blends its joints as dual quaternions, not linearly.
};

/// What an importer found out about its file, besides the content.
struct SourceInfo {
    std::string_view variant;                          ///< Which layout of the format it has, if there are several.
    std::filesystem::path material_file;               ///< The material XML that was read with it, if any.
    std::vector<std::filesystem::path> image_folders;  ///< Where the format keeps images, besides the usual places.
    /// A node that the artist has not turned has its Z up, though the scene is Y up.
    bool z_up_nodes = false;
};

/// What a scene holds at every stage. Transforms and vertices are in `space`, and in units of `metres_per_unit`.
struct SceneBase {
    std::vector<SceneNode> nodes;
    std::vector<SceneMaterial> materials;
    std::vector<Image> images;
    std::vector<SceneMorph> morphs;

    Space space = Space::opengl;
    double metres_per_unit = 1;
    double source_metres_per_unit = 1;  ///< The unit that the source was written in.
    glm::dvec3 origin{0};  ///< The place of the scene's zero in the source's coordinates. See Model::origin().
    SourceInfo source;

    PropertyTable properties;
    // These may come in any order.
    std::vector<SceneLight> lights;
    std::vector<SceneCamera> cameras;
    std::vector<SceneCollider> colliders;
    std::vector<CollisionMesh> collision_meshes;
    std::vector<SceneReference> references;
    std::vector<LodGroup> lod_groups;
};

template <class StageMesh>
struct SceneOf : SceneBase {
    std::vector<StageMesh> meshes;
    std::vector<RawInstance> instances;
    std::vector<RawClip> clips;
};

using Scene = SceneOf<RawMesh>;

/// Computes each node's rest transform in model space.
std::vector<glm::mat4> model_matrices(const std::vector<SceneNode>& nodes);

/// Returns whether the scene has anything for a game besides meshes and clips: a light, a camera, a collider, a
/// reference, or a node that is a socket or has properties.
bool has_level_data(const SceneBase& scene);

/// Calls visit(mesh, index) for each mesh of a scene of any stage. Small meshes share a task.
template <class AnyScene, class Visit>
void for_each_mesh(AnyScene& scene, const Visit& visit) {
    parallel_batches(
        scene.meshes.size(), [&](std::size_t i) { return scene.meshes[i].corners.size(); },
        [&](std::size_t i) { visit(scene.meshes[i], i); });
}

/// Takes a scene to its next stage. `pass` consumes one mesh and returns the mesh of that stage.
template <class StageMesh, class Pass>
auto map_meshes(SceneOf<StageMesh> scene, const Pass& pass) {
    SceneOf<std::invoke_result_t<Pass, StageMesh>> next;
    next.meshes.resize(scene.meshes.size());
    for_each_mesh(scene, [&](StageMesh& mesh, std::size_t i) { next.meshes[i] = pass(std::move(mesh)); });
    next.instances = std::move(scene.instances);
    next.clips = std::move(scene.clips);
    static_cast<SceneBase&>(next) = std::move(scene);
    return next;
}

/// Throws unless every index is in range, every array has its length and every number is finite. Passes rely on it.
/// The values of materials are left to validate_materials().
/// Importers still check what they can, because only they know the line or offset.
void validate(const Scene& scene);

}  // namespace kiln::offline
