// The last stage, which the writers take.
#pragma once

#include "kiln/mesh.hpp"
#include "scene/box.hpp"
#include "scene/welded_scene.hpp"

namespace kiln::offline {

/// The triangles that use one material. There may be none, if another level of detail has some.
struct MeshSection {
    std::uint32_t first_corner = 0;
    std::uint32_t corner_count = 0;
    Box bounds = {};
};

/// A coarser version of a mesh, over its vertices. Those that the full mesh does not use come last.
struct DetailLevel {
    Buffer<std::uint32_t> corners;
    std::vector<MeshSection> sections;  ///< One for each of the mesh's sections.
    std::vector<Meshlet> meshlets;      ///< Their indices count from the start of `corners`.
    float error = 0;
};

/// Triangles and vertices in the order in which they are stored.
struct CookedMesh : Vertices {
    std::string name;
    Buffer<std::uint32_t> corners;  ///< Three vertices for each triangle.
    std::vector<MeshSection> sections;
    Weights weights;  ///< For each vertex. The joints index CookedScene::joints.
    std::vector<VertexTarget> targets;

    std::vector<Meshlet> meshlets;  ///< Without their vertex lists, which the writer makes.
    std::vector<DetailLevel> lods;
    /// The vertex format that --vertex asked for; empty for the default. The writer adds the sets' names, and the
    /// errors of all attributes but positions.
    std::vector<VertexAttribute> layout;
    std::uint32_t stride = 0;
    PropertyTable properties = {};

    /// Around all levels.
    Box bounds() const {
        Box box;
        for (const MeshSection& section : sections) box.add(section.bounds);
        for (const DetailLevel& level : lods) {
            for (const MeshSection& section : level.sections) box.add(section.bounds);
        }
        return box;
    }
};

struct CookedInstance {
    std::uint32_t node = 0;
    std::uint32_t mesh = 0;
    std::vector<std::uint32_t> materials;  ///< One for each section of the mesh.
    /// In CookedScene::joints: the joint that places the mesh or, for a skinned mesh, the one with the most weight.
    std::uint32_t joint = none;
    bool dual_quaternion = false;  ///< Only a skinned instance has it.
};

struct CookedScene : SceneBase {
    std::vector<CookedMesh> meshes;
    std::vector<CookedInstance> instances;
    std::vector<SkinJoint> joints;  ///< The palette: the joints of skins, then those of rigid instances.
    std::vector<CookedClip> clips;
    Box bounds;                ///< Around all instances at rest.
    bool has_markers = false;  ///< The nodes are worth a model even if no mesh is drawn.
    /// Under a limit on influences, all skinned meshes store the same sets, so that one input layout draws them.
    std::size_t least_influence_sets = 1;

    /// Returns how many sets of four joints and weights the mesh's vertices store.
    std::size_t influence_sets(const CookedMesh& mesh) const {
        return mesh.weights.empty() ? 0 : std::max(least_influence_sets, (mesh.weights.most_influences() + 3) / 4);
    }
};

}  // namespace kiln::offline
