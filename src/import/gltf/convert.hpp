// The steps that convert a glTF document to a Scene, in the order in which they run. `root` is the top-level object.
#pragma once

#include "common/keyframes.hpp"
#include "common/properties.hpp"
#include "gltf/accessors.hpp"

namespace kiln::offline::gltf {

inline constexpr std::string_view lights_extension = "KHR_lights_punctual";

/// Maps a glTF node to its node and morphs in the Scene.
struct ImportedNode {
    std::uint32_t node = none;      ///< None if the node was not imported.
    bool in_default_scene = false;  ///< False if the node was imported only because its tree holds a skin's joint.
    std::uint32_t first_morph = 0;
    std::uint32_t morph_count = 0;
    std::uint32_t light = none;  ///< The file's index of the light that the node has in the Scene; likewise `camera`.
    std::uint32_t camera = none;
};

/// Is absent if the file has no scenes.
Json default_scene(const Json& root);

/// Adds the nodes of the default scene, with their levels of detail, and of its skins. Returns an entry for every node
/// in the file.
std::vector<ImportedNode> add_nodes(const Json& root, Scene& scene, Warnings& warnings);

/// Adds the file's materials in order, then the default material, and the images that the materials use.
void add_materials(const Json& root, BufferViews& views, Budget& budget, Scene& scene, Warnings& warnings);

/// Adds the lights and cameras, which it records in `nodes`, and the extras of the scene, nodes and materials.
void add_level(const Json& root, std::span<ImportedNode> nodes, PropertyKeeper& keeper, Scene& scene);

/// Extras that are not an object become a property named "extras". `depth` is where the properties will be.
PropertyTable read_extras(const Json& owner, std::uint32_t depth, PropertyKeeper& keeper);

/// Adds the colliders of a file that kiln exported.
void add_colliders(const Json& root, Accessors& accessors, std::span<const ImportedNode> nodes, Scene& scene);

/// Adds meshes with their instances, skins and morphs, and records each node's morphs in `nodes`.
void add_meshes(const Json& root, BufferViews& views, Accessors& accessors, Budget& budget,
                std::span<ImportedNode> nodes, PropertyKeeper& keeper, Scene& scene);

/// Reads the keyframes of each animation, leaving out channels whose node was not imported.
std::vector<KeyedTake> read_animations(const Json& root, Accessors& accessors, Budget& budget,
                                       std::span<const ImportedNode> nodes, Warnings& warnings);

}  // namespace kiln::offline::gltf
