#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "kiln/curve.hpp"
#include "kiln/file.hpp"
#include "kiln/level.hpp"
#include "kiln/list.hpp"
#include "kiln/material.hpp"
#include "kiln/math.hpp"
#include "kiln/mesh.hpp"
#include "kiln/properties.hpp"
#include "kiln/result.hpp"

namespace kiln {

struct Node {
    std::string_view name;
    std::int32_t parent;       ///< The index of an earlier node, or -1 for a root.
    bool helper;               ///< Added by kiln, where the source's transform needs more than one node.
    bool hidden;               ///< Hidden in the authoring tool.
    bool socket = false;       ///< Named by the artist as a place to attach things to.
    detail::Owner owner = {};  ///< For the runtime's own use.

    Properties properties() const;
};

/// A mesh, placed at a node.
struct Instance {
    std::uint32_t node;
    std::uint32_t mesh;
    std::span<const std::uint32_t> materials;  ///< One for each of the mesh's sections.
    bool mirrored;                             ///< The rest pose mirrors the mesh: cull the other side.
    bool skinned;                              ///< The vertices' joints place the mesh; `node` does not.
    std::uint32_t joint;  ///< The palette entry that places the mesh or, if the mesh is skinned, moves most of it.
    bool dual_quaternion = false;  ///< The skin blends its joints as dual quaternions, not linearly.
};

/// An entry of the palette, whose matrix is the node's model-space matrix times `inverse_bind`.
struct Joint {
    Matrix inverse_bind;
    std::uint32_t node = 0;
};

/// A slider for blend shapes: 0 is off and 1 is full.
struct Morph {
    std::string_view name;
    std::uint32_t node;  ///< The first node that shows the morph's mesh.
    float default_weight;
};

/// A clip that was cooked from the model's own source.
struct ClipFile {
    std::string_view name;
    std::string_view path;  ///< Relative to the model's file.
};

template <>
Node List<Node>::operator[](std::size_t index) const;
template <>
Mesh List<Mesh>::operator[](std::size_t index) const;
template <>
Instance List<Instance>::operator[](std::size_t index) const;
template <>
Material List<Material>::operator[](std::size_t index) const;
template <>
Morph List<Morph>::operator[](std::size_t index) const;
template <>
ClipFile List<ClipFile>::operator[](std::size_t index) const;

/// A view of a .kmesh file. The view owns nothing: the bytes must outlive it and all that it returns.
/// Every string is UTF-8 and is followed by a zero byte.
class Model {
public:
    /// Checks every offset, count and index, so that nothing reached through the model lies outside `bytes`.
    /// Copies and allocates nothing. The bytes must start at a multiple of 8, as those from new and malloc do.
    static Result<Model> open(std::span<const std::byte> bytes);

    Space space() const { return space_; }
    float metres_per_unit() const { return metres_per_unit_; }
    /// Returns a box that holds all instances in the rest pose.
    Bounds bounds() const { return bounds_; }
    /// Returns the place of the model's zero in its source's coordinates, in the model's space and unit. The origin is
    /// zero except for a model in map coordinates, whose vertices, nodes and bounds are all relative to it.
    Double3 origin() const { return origin_; }
    /// Returns origin() in metres, which metres_per_unit() is too coarse to compute.
    Double3 origin_in_metres() const { return origin_in_metres_; }

    List<Node> nodes() const { return nodes_; }
    /// Returns each node's transform relative to its parent.
    std::span<const Transform> rest_pose() const { return rest_pose_; }
    List<Mesh> meshes() const { return meshes_; }
    List<Instance> instances() const { return instances_; }
    List<Material> materials() const { return materials_; }
    /// Returns the palette's entries: first the joints of skins, then one joint for each node with a rigid mesh.
    std::span<const Joint> joints() const { return joints_; }
    List<Morph> morphs() const { return morphs_; }
    List<ClipFile> clips() const { return clips_; }

    /// Returns the properties of the scene as a whole.
    Properties properties() const;
    // These four are in the order of their nodes. A node has at most one light, one camera and one reference.
    List<Light> lights() const { return lights_; }
    List<Camera> cameras() const { return cameras_; }
    List<Collider> colliders() const { return colliders_; }
    List<Reference> references() const { return references_; }

    /// Returns the index of the first node with this name, or nothing.
    std::optional<std::uint32_t> find_node(std::string_view name) const;

    /// Returns what Player::curve() and Animation::curve() take, or nothing if the model has no such node. The rest
    /// value is that of the node's light, camera or property, or 0 for a name that only clips have. See curve_names.
    std::optional<CurveId> find_curve(std::string_view node, std::string_view name) const;
    std::optional<CurveId> find_curve(std::uint32_t node, std::string_view name) const;

    /// Computes model-space matrices from parent-relative transforms.
    /// Fails, and writes nothing, if either span has fewer elements than the model has nodes.
    Status to_model_space(std::span<const Transform> pose, std::span<Matrix> matrices) const;

private:
    Model() = default;

    const std::byte* file_ = nullptr;
    detail::RecordSpan node_records_;
    Space space_ = Space::d3d;
    float metres_per_unit_ = 1;
    Bounds bounds_;
    Double3 origin_;
    Double3 origin_in_metres_;
    List<Node> nodes_;
    std::span<const Transform> rest_pose_;
    List<Mesh> meshes_;
    List<Instance> instances_;
    List<Material> materials_;
    std::span<const Joint> joints_;
    List<Morph> morphs_;
    List<ClipFile> clips_;
    List<Light> lights_;
    List<Camera> cameras_;
    List<Collider> colliders_;
    List<Reference> references_;
};

}  // namespace kiln
