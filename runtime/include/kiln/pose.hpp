#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "kiln/model.hpp"
#include "kiln/pose_spans.hpp"

namespace kiln {

/// A vertex in model space. The tangent is zero if the mesh has none.
struct PosedVertex {
    Float3 position;
    Float3 normal;
    Float4 tangent;
};

/// The transforms, morph weights and visibility of a model at one moment. Only constructing and copying a pose
/// allocate.
class Pose {
public:
    /// Makes the rest pose, with its matrices and palette computed. The model's bytes must outlive the pose.
    explicit Pose(const Model& model);

    /// Returns each node's transform relative to its parent.
    std::span<Transform> transforms() { return transforms_; }
    std::span<const Transform> transforms() const { return transforms_; }
    /// Returns each morph's weight.
    std::span<float> morph_weights() { return morph_weights_; }
    std::span<const float> morph_weights() const { return morph_weights_; }
    /// Returns whether a node's instances are drawn. At rest that is the opposite of Node::hidden. The node's ancestors
    /// are already accounted for. Aborts the program if the model has no such node.
    bool visible(std::uint32_t node) const;

    /// Returns the transforms, morph weights and visibility, for Animation's functions to write.
    PoseSpans spans() { return {transforms_, morph_weights_, visible_, skeleton_}; }
    /// Identifies the model, as Animation::skeleton() does.
    std::uint64_t skeleton() const { return skeleton_; }
    const Model& model() const { return model_; }

    /// Sets the transforms, morph weights and visibility to their rest values. Call update() afterwards.
    void reset();

    /// Interpolates the transforms and morph weights towards those of `other`: a `weight` of 0 keeps them, and 1 takes
    /// the other pose's. Visibility is the other pose's if `weight` is over a half. Fails, and changes nothing, if
    /// `other` belongs to another model.
    Status blend(const Pose& other, float weight);

    /// Computes the model-space matrices and the palette from the transforms.
    void update();
    /// As update(), for only a node and the nodes below it. Aborts the program if the model has no such node.
    void update_below(std::uint32_t node);
    /// Computes the matrices of only a node and its ancestors, and not the palette. Aborts as update_below() does.
    void update_above(std::uint32_t node);

    /// Returns each node's model-space matrix, as of the last update().
    std::span<const Matrix> matrices() const { return matrices_; }
    /// Returns each joint's skinning matrix, as of the last update().
    std::span<const Matrix> palette() const { return palette_; }
    /// Returns the model-space matrix of the first node with this name, or nothing. This searches the nodes; in a
    /// frame, prefer matrices() with an index from find_joint().
    std::optional<Matrix> matrix(std::string_view node) const;

    /// Returns whether this pose mirrors the instance, so that the other side must be culled.
    /// Aborts the program if the model does not have the instance's joint.
    bool mirrored(const Instance& instance) const;

    /// Writes the instance's vertices in model space: with blend shapes applied, then the skin or the instance's
    /// matrix. Fails, and writes nothing, if `vertices` is shorter than the mesh's vertex count, or if the model does
    /// not have the instance's mesh or joint.
    Status deform(const Instance& instance, std::span<PosedVertex> vertices) const;

private:
    friend class Player;

    Model model_;
    std::uint64_t skeleton_;
    std::vector<Transform> transforms_;
    std::vector<float> morph_weights_;
    std::vector<std::uint8_t> visible_;
    std::vector<Matrix> matrices_;
    std::vector<Matrix> palette_;
    std::vector<float> scratch_;  ///< A weight for each node, which means nothing between calls.
};

}  // namespace kiln
