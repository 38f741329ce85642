// The steps from a document to a scene, in their order.
#pragma once

#include "common/keyframes.hpp"
#include "gltf/accessors.hpp"

namespace kiln::offline::gltf {

/// What became of one of the file's nodes.
struct Placed {
    std::uint32_t node = none;  ///< None if it is not in the scene.
    bool shown = false;         ///< False if it is there only because a skin needs its tree.
    std::uint32_t first_morph = 0;
    std::uint32_t morph_count = 0;
};

/// The nodes of the file's default scene. Returns one for each of the file's.
std::vector<Placed> add_nodes(const tinygltf::Model& model, Scene& scene, Warnings& warnings);

/// The file's materials in their order, and then the default one.
void add_materials(const Document& document, Views& views, Scene& scene);

/// Meshes, their instances, skins and morphs.
void add_meshes(const tinygltf::Model& model, Accessors& accessors, std::span<Placed> placed, Scene& scene,
                Warnings& warnings);

std::vector<KeyedTake> read_takes(const tinygltf::Model& model, Accessors& accessors,
                                  const std::vector<Placed>& placed);

}  // namespace kiln::offline::gltf
