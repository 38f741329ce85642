// The steps from a model to a document, in their order.
#pragma once

#include <vector>

#include "document.hpp"
#include "export/glb.hpp"
#include "space.hpp"

namespace kiln::offline::glb {

/// The document's first nodes are the model's.
struct Nodes {
    std::vector<std::size_t> of_instances;
    std::optional<std::size_t> added_root;
    std::vector<bool> toggled;  ///< For each of the model's nodes, whether a clip shows or hides it.
};

std::vector<bool> find_toggled_nodes(const Model& model, std::span<const Animation> animations);

Nodes add_nodes(const Model& model, bool has_root_motion, std::vector<bool> toggled, const std::string& name,
                Document& document);

/// A node with no transform of its own.
std::size_t add_child(std::size_t parent, const std::string& name, Document& document);

/// Gives an object of the document these properties as its "extras".
void add_extras(const Properties& properties, Json& owner);

/// Adds the lights and cameras, in the model's order, and the colliders.
void add_level(const Model& model, Document& document);

/// glTF's colours end at 1. Returns the factor that moves from a light's colour to its intensity.
float color_excess(const Light& light);

/// Returns how many UV sets each material needs.
std::vector<std::uint32_t> add_materials(const Model& model, const GlbMaps& maps, Document& document);

struct Skins {
    /// For each mesh, its skin, unless no instance of it is skinned.
    std::vector<std::optional<std::size_t>> of_meshes;
    /// For each skin, the place in it of each of the model's joints that it has.
    std::vector<std::map<std::uint32_t, std::uint32_t>> places;
};

Skins add_skins(const Model& model, Document& document);

std::size_t add_indices(const Mesh& mesh, const Section& section, bool reverse, Document& document);

void add_meshes(const Model& model, const Nodes& nodes, const Skins& skins, std::span<const std::uint32_t> uv_needs,
                Document& document);

void add_animations(const Model& model, std::span<const Animation> animations, const Nodes& nodes, Document& document);

/// Comes after the meshes and the animations.
void add_lods(const Model& model, const Nodes& nodes, Document& document);

std::size_t add_times(std::span<const float> times, Document& document);
void add_pointer_channel(const std::string& pointer, Json sampler, Json& animation, Document& document);

/// Adds a channel to `result` for each of the animation's curves.
void add_curves(const Model& model, const Animation& animation, Json& result, Document& document);

/// Calls visit(vertex, slot, joint, weight) for each weight that is not zero, and returns the number of slots.
template <class Visit>
std::uint32_t for_each_influence(const Mesh& mesh, const Visit& visit) {
    std::uint32_t set = 0;
    for (; set < max_influence_sets; ++set) {
        const auto joints = mesh.attribute(Semantic::joints, set), weights = mesh.attribute(Semantic::weights, set);
        if (!joints || !weights) break;
        for (std::uint32_t vertex = 0; vertex < mesh.vertex_count; ++vertex) {
            const glm::vec4 which = loaded(mesh.read(*joints, vertex)), shares = loaded(mesh.read(*weights, vertex));
            for (int k = 0; k < 4; ++k) {
                if (!(shares[k] > 0)) continue;
                visit(vertex, 4 * set + static_cast<std::uint32_t>(k), static_cast<std::uint32_t>(which[k]), shares[k]);
            }
        }
    }
    return 4 * set;
}

template <int width>
Json list_of(const glm::vec<width, float>& v) {
    Json list;
    for (int i = 0; i < width; ++i) list.push_back(v[i]);
    return list;
}

template <int width>
void append(std::vector<float>& numbers, const glm::vec<width, float>& v) {
    for (int i = 0; i < width; ++i) numbers.push_back(v[i]);
}

inline glm::vec4 xyzw(const glm::quat& q) {
    return {q.x, q.y, q.z, q.w};
}

}  // namespace kiln::offline::glb
