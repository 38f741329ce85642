#pragma once

#include <vector>

#include "base/buffer.hpp"
#include "preview/preview.hpp"
#include "stage/camera.hpp"

namespace kiln::viewer {

inline constexpr std::uint32_t max_crowd_size = 100'000;

/// Copies of a model on a square grid, each fading from one clip to another at its own pace.
struct Crowd {
    std::vector<glm::vec3> places;  ///< Each member's X, its Z and its heading in radians.
    glm::mat4 to_world{1};          ///< Centres the model on the origin. Each member's place applies after this.
    float centre_height = 0;        ///< Of a sphere that holds a member in all its clips.
    float radius = 0;
    Box bounds;
};

/// Equal arguments give equal crowds. Bake the bone texture first, since the clips decide how far a member reaches.
Crowd make_crowd(const offline::Preview& preview, std::uint32_t count);

/// Consecutive entries of the instance buffer, which one draw call takes.
struct Copies {
    std::uint32_t first = 0;
    std::uint32_t count = 1;
    bool fading = true;  ///< False only if none of them is between two clips.
};

/// The members of a crowd that a camera sees at one moment.
struct CrowdInView {
    const Crowd* crowd;
    /// The instance buffer's content. A member's padding holds its place. Without a bone texture, members stand still.
    offline::Buffer<BoneState> members = {};
    std::vector<float> distances = {};  ///< From the eye to each of their spheres.
    Copies steady = {}, fading = {};    ///< Each from near to far.
    Copies back_to_front = {};          ///< All of them again, if the model has a blended material.
};

/// Members by their numbers, from near to far.
struct SeenMembers {
    std::vector<std::uint32_t> numbers;
    std::vector<float> distances;  ///< From the eye to each of their spheres.
};

SeenMembers members_in_view(const Crowd& crowd, const Camera& camera, float aspect);
CrowdInView animate_members(const Crowd& crowd, const SeenMembers& seen, const offline::Preview& preview,
                            double seconds);

/// Takes both steps.
CrowdInView crowd_in_view(const Crowd& crowd, const offline::Preview& preview, double seconds, const Camera& camera,
                          float aspect);

}  // namespace kiln::viewer
