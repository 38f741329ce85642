// The steps from Assimp's scene to ours, in their order. Assimp checks little of what it reads, so each checks its
// indices.
#pragma once

#include <assimp/scene.h>

#include <map>
#include <span>
#include <string>

#include "common/keyframes.hpp"
#include "import/import.hpp"
#include "scene/basis.hpp"

namespace kiln::offline::assimp {

/// What became of one of Assimp's nodes.
struct Placed {
    const aiNode* from = nullptr;
    std::uint32_t node = 0;
    std::uint32_t first_morph = 0;
    std::uint32_t morph_count = 0;
};

struct Tree {
    std::vector<Placed> placed;
    /// Indices into `placed`. Bones and channels know their nodes by name alone.
    std::map<std::string, std::vector<std::size_t>> by_name;
    /// The turn and the unit that Assimp had put into the root.
    Basis basis;
};

/// `format` is the first extension of the importer that read it, such as "dae".
Tree add_nodes(const aiScene& from, std::string_view format, const std::string& stem, Scene& scene);

/// Assimp's materials in their order, and then the default one.
void add_materials(const aiScene& from, std::string_view format, Scene& scene, Warnings& warnings);

/// Meshes, their instances, skins and morphs.
void add_meshes(const aiScene& from, Tree& tree, Scene& scene, Warnings& warnings);

std::vector<KeyedTake> read_takes(const aiScene& from, const Tree& tree, Warnings& warnings);

template <class T>
std::span<T> list(T* first, unsigned count) {
    return {first, first == nullptr ? 0 : count};
}

inline std::string text(const aiString& string) {
    return string.C_Str();
}

inline glm::vec3 vector_of(const aiVector3D& v) {
    return {v.x, v.y, v.z};
}

inline glm::dmat4 matrix_of(const aiMatrix4x4& m) {
    return {m.a1, m.b1, m.c1, 0, m.a2, m.b2, m.c2, 0, m.a3, m.b3, m.c3, 0, m.a4, m.b4, m.c4, 1};
}

}  // namespace kiln::offline::assimp
