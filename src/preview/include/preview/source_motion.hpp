#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "cook/options.hpp"
#include "kiln/model.hpp"
#include "scene/joint_match.hpp"

namespace kiln::offline {

/// A clip on the skeleton of its own file, for comparing with what it became on a model.
struct SourceMotion {
    std::vector<std::uint32_t> parents;  ///< For each joint, an earlier one or none.
    std::vector<float> times;
    /// Each frame's joints, in the model's space. They face as the model does, and have its height and its travel.
    std::vector<glm::vec3> positions;

    std::vector<glm::vec3> positions_at(float time) const;
};

/// Returns a source's clips by name. `match` is from cooking them for the model.
std::map<std::string, SourceMotion, std::less<>> source_motions(const std::filesystem::path& file, CookOptions options,
                                                                const Model& model, const JointMatch& match);

}  // namespace kiln::offline
