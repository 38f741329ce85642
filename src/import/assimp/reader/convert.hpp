// The steps that convert an aiScene to a Scene, in the order in which they run. Assimp validates little of what it
// reads, so each step checks the indices that it uses.
#pragma once

#include <assimp/scene.h>

#include <map>
#include <span>
#include <string>

#include "common/keyframes.hpp"
#include "common/properties.hpp"
#include "import/import.hpp"
#include "scene/basis.hpp"

namespace kiln::offline::assimp {

/// Maps an aiNode to its node and morphs in the Scene.
struct ImportedNode {
    const aiNode* from = nullptr;
    std::uint32_t node = 0;
    std::uint32_t first_morph = 0;
    std::uint32_t morph_count = 0;
};

struct Hierarchy {
    std::vector<ImportedNode> nodes;
    /// Indices into `nodes`. Assimp's bones and channels refer to nodes only by name.
    std::map<std::string, std::vector<std::size_t>> by_name;
    /// The axis conversion and unit scale that Assimp put into the root's transform.
    Basis basis;
};

/// Adds the node hierarchy. `format` is the first file extension of Assimp's importer, such as "dae".
Hierarchy add_nodes(const aiScene& from, std::string_view format, const std::string& stem, Scene& scene);

/// Adds the metadata of the scene and its nodes, and the lights and cameras.
void add_level(const aiScene& from, std::string_view format, const Hierarchy& hierarchy, PropertyKeeper& keeper,
               Scene& scene);

/// Adds Assimp's materials in order, then the default material.
void add_materials(const aiScene& from, std::string_view format, Scene& scene, Warnings& warnings);

/// Adds meshes with their instances, skins and morphs, and records each node's morphs in `hierarchy`.
void add_meshes(const aiScene& from, Hierarchy& hierarchy, Scene& scene, Warnings& warnings);

std::vector<KeyedTake> read_animations(const aiScene& from, const Hierarchy& hierarchy, Warnings& warnings);

template <class T>
std::span<T> as_span(T* first, unsigned count) {
    return {first, first == nullptr ? 0 : count};
}

inline std::string to_string(const aiString& string) {
    return string.C_Str();
}

inline glm::vec3 to_vec3(const aiVector3D& v) {
    return {v.x, v.y, v.z};
}

inline glm::dmat4 to_mat4(const aiMatrix4x4& m) {
    return {m.a1, m.b1, m.c1, 0, m.a2, m.b2, m.c2, 0, m.a3, m.b3, m.c3, 0, m.a4, m.b4, m.c4, 1};
}

}  // namespace kiln::offline::assimp
