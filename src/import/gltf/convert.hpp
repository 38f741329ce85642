// The steps that convert a glTF document to a Scene, in the order in which they run. `root` is the top-level object.
#pragma once

#include "common/keyframes.hpp"
#include "gltf/accessors.hpp"

namespace kiln::offline::gltf {

/// Maps a glTF node to its node and morphs in the Scene.
struct ImportedNode {
    std::uint32_t node = none;      ///< None if the node was not imported.
    bool in_default_scene = false;  ///< False if the node was imported only because its tree holds a skin's joint.
    std::uint32_t first_morph = 0;
    std::uint32_t morph_count = 0;
};

/// Adds the nodes of the default scene and of its skins. Returns an entry for every node in the file.
std::vector<ImportedNode> add_nodes(const Json& root, Scene& scene, Warnings& warnings);

/// Adds the file's materials in order, then the default material, and the images that the materials use.
void add_materials(const Json& root, BufferViews& views, Budget& budget, Scene& scene, Warnings& warnings);

/// Adds meshes with their instances, skins and morphs, and records each node's morphs in `nodes`.
void add_meshes(const Json& root, BufferViews& views, Accessors& accessors, Budget& budget,
                std::span<ImportedNode> nodes, Scene& scene, Warnings& warnings);

/// Reads the keyframes of each animation, leaving out channels whose node was not imported.
std::vector<KeyedTake> read_animations(const Json& root, Accessors& accessors, Budget& budget,
                                       std::span<const ImportedNode> nodes, Warnings& warnings);

}  // namespace kiln::offline::gltf
