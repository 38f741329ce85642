// The one intermediate form. Importers deliver it in metres, right-handed and Y up, with V from the bottom.
// Names are the source's bytes until clean_names() has run.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "kiln/file.hpp"
#include "scene/clip.hpp"
#include "scene/material.hpp"
#include "scene/mesh.hpp"

namespace kiln::offline {

struct Node {
    std::string name;
    std::uint32_t parent = none;  ///< An earlier node, or none. There may be several roots.
    Transform rest = {};
    bool helper = false;  ///< Not the artist's: the maths needs it.
    bool hidden = false;
};

struct Instance {
    std::uint32_t node = 0;
    std::uint32_t mesh = 0;
    std::vector<std::uint32_t> materials;  ///< One for each slot that the mesh uses.
    /// What the mesh's weights refer to, if it has any. gather_joints() moves it into Scene::joints.
    std::vector<Joint> skin = {};
    /// Set by gather_joints(): the one of Scene::joints that places it or, with weights, that moves most of it.
    std::uint32_t joint = none;
};

struct Scene {
    std::vector<Node> nodes;
    std::vector<Mesh> meshes;
    std::vector<Instance> instances;
    std::vector<Material> materials;
    std::vector<Image> images;
    std::vector<Morph> morphs;
    std::vector<Clip> clips;

    std::vector<Joint> joints;  ///< Those of skins, then those of rigid instances, once gather_joints() has run.
    Box bounds;                 ///< Around all instances at rest, once measure_bounds() has run.
    Space space = Space::opengl;
    double metres_per_unit = 1;
    double source_metres_per_unit = 1;  ///< The unit that the source was written in.
};

/// Each node's rest transform in model space.
std::vector<glm::mat4> model_matrices(const std::vector<Node>& nodes);

/// Calls visit(mesh, its index) for each mesh, on several threads if there is enough to do.
void for_each_mesh(Scene& scene, const std::function<void(Mesh&, std::size_t)>& visit);
void for_each_mesh(const Scene& scene, const std::function<void(const Mesh&, std::size_t)>& visit);

/// Throws unless every index is in range, every array has its length and every number is finite. Passes rely on it.
/// Importers still check what they can, because only they know the line or offset.
void validate(const Scene& scene);

}  // namespace kiln::offline
