#pragma once

#include <vector>

#include "pipeline/preview.hpp"
#include "stage/maths.hpp"

namespace kiln::viewer {

inline constexpr std::uint32_t largest_crowd = 100'000;

/// Copies of a model on a square, each fading from one clip to another at its own pace.
struct Crowd {
    /// The instance stream. Each one's padding holds its X, its Z and its heading in radians.
    std::vector<BoneState> members;
    glm::mat4 to_world{1};  ///< Stands the model on the origin, for a member's own placement to follow.
    Box bounds;

    /// Where the member stands that is nearest to this point.
    glm::vec3 nearest_to(const glm::vec3& point) const;
};

/// The same arguments always give the same crowd. Without a bone texture its members stand still.
Crowd crowd_at(const offline::Preview& preview, std::uint32_t count, double seconds);

}  // namespace kiln::viewer
