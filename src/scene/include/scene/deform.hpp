// What deforms a mesh. All of it is stated for the mesh's points: its positions as the importer numbered them.
#pragma once

#include <cstdint>
#include <glm/ext/matrix_float4x4.hpp>
#include <glm/ext/vector_float3.hpp>
#include <span>
#include <string>
#include <vector>

#include "base/buffer.hpp"

namespace kiln::offline {

/// A skinned position, in model space, is the sum of weight * (the node's model matrix) * inverse_bind * position.
/// The node that the mesh is placed at takes no part.
struct Joint {
    std::uint32_t node = 0;
    glm::mat4 inverse_bind{1};
};

/// Cooked weights are whole multiples of one over this.
inline constexpr std::uint32_t weight_steps = 65535;

struct Influence {
    std::uint32_t joint = 0;  ///< In Instance::skin; after gather_joints(), in Scene::joints.
    float weight = 0;

    bool operator==(const Influence&) const = default;
};

/// Importers may give a point any number of influences in any order, with any finite weights, or none at all.
struct Weights {
    Buffer<std::uint32_t> starts;  ///< Each point's first influence, then their count. Empty if there is no skin.
    Buffer<Influence> influences;

    bool empty() const { return starts.empty(); }
    std::span<const Influence> operator[](std::size_t point) const {
        return {influences.data() + starts[point], influences.data() + starts[point + 1]};
    }
};

/// A slider that blends shapes in: 0 is off and 1 is full.
struct Morph {
    std::string name;
    std::uint32_t node = 0;  ///< The first that shows its mesh, which tells morphs of one name apart.
    float default_weight = 0;
};

struct Delta {
    std::uint32_t index = 0;  ///< A point; after finish_deformers(), a vertex.
    glm::vec3 position{0};
    glm::vec3 normal{0};  ///< Importers leave it zero.
};

/// A shape. Several for one morph are in-betweens: the mesh goes from one to the next as the weight grows.
struct MorphTarget {
    std::uint32_t morph = 0;
    float full_weight = 1;  ///< The morph's weight at which the mesh has just this shape. May be negative.
    Buffer<Delta> deltas;   ///< Importers may give them in any order.
};

}  // namespace kiln::offline
