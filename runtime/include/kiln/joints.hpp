// Finding joints and morphs by name, once, and choosing some of a model's joints.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "kiln/model.hpp"

namespace kiln {

/// Returns a node's index in Pose::transforms() and Pose::matrices(). The name matches as a clip's does: exactly, then
/// without a namespace such as "mixamorig:" where that is unique. Fails with ErrorCode::mismatch, and `name` as the
/// error's subject. Allocates.
Result<std::uint32_t> find_joint(const Model& model, std::string_view name);

/// As find_joint(), for a morph's index in Pose::morph_weights().
Result<std::uint32_t> find_morph(const Model& model, std::string_view name);

/// A weight from 0 to 1 for each node of a model. Any number of characters can share a mask.
class JointMask {
public:
    /// Gives every node the same weight. The model's bytes must outlive the mask.
    explicit JointMask(const Model& model, float weight = 0);

    /// Returns a mask of a joint and all the nodes below it. Fails as find_joint() does.
    static Result<JointMask> below(const Model& model, std::string_view joint);

    /// Sets the weight of a joint and of all the nodes below it. Fails as find_joint() does.
    Status set_below(std::string_view joint, float weight);

    std::span<float> weights() { return weights_; }
    std::span<const float> weights() const { return weights_; }

private:
    List<Node> nodes_;
    std::vector<float> weights_;
};

}  // namespace kiln
