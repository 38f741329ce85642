#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "kiln/model.hpp"

namespace kiln {

/// A vertex in model space. The tangent is zero if the mesh has none.
struct PosedVertex {
    Float3 position;
    Float3 normal;
    Float4 tangent;
};

/// Where a model's nodes and morphs are at one moment. Only constructing and copying it allocate.
class Pose {
public:
    /// The rest pose, up to date. The model's bytes must outlive it.
    explicit Pose(const Model& model);

    /// One for each node, relative to its parent.
    std::span<Transform> transforms() { return transforms_; }
    std::span<const Transform> transforms() const { return transforms_; }
    /// One for each morph.
    std::span<float> morph_weights() { return morph_weights_; }
    std::span<const float> morph_weights() const { return morph_weights_; }

    /// Moves the transforms and morph weights this share of the way to another pose's.
    /// Returns false, and does nothing, if that is a pose of another model.
    bool blend(const Pose& other, float weight);

    /// Works out all that follows from the transforms.
    void update();

    /// One for each node, in model space.
    std::span<const Matrix> matrices() const { return matrices_; }
    /// One for each joint: what a skinning shader needs.
    std::span<const Matrix> palette() const { return palette_; }
    /// The model-space matrix of the first node of that name, to attach things to.
    std::optional<Matrix> matrix(std::string_view node) const;

    /// Whether the instance is inside out in this pose, so that the other side is the one to cull.
    bool mirrored(const Instance& instance) const;

    /// Applies blend shapes, and then the skin or the instance's own matrix. `vertices` has one element for each of
    /// the mesh's; if it has fewer, nothing is written.
    void deform(const Instance& instance, std::span<PosedVertex> vertices) const;

private:
    friend class Animation;

    Model model_;
    std::uint64_t skeleton_;
    std::vector<Transform> transforms_;
    std::vector<float> morph_weights_;
    std::vector<Matrix> matrices_;
    std::vector<Matrix> palette_;
};

}  // namespace kiln
