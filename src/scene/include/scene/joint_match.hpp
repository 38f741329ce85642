#pragma once

#include <cstdint>
#include <glm/ext/quaternion_float.hpp>
#include <string>
#include <vector>

namespace kiln::offline {

/// How the joints of a clip's file drive those of a model.
struct JointMatch {
    enum class Method : std::uint8_t {
        exact,     ///< The skeletons are one, so the tracks are copied.
        humanoid,  ///< Joints are paired by their parts of the body, and the feet stay planted.
        by_name,   ///< Joints of any other creature are paired by their names and the map.
    };
    struct Joint {
        std::string name;                  ///< In the model.
        std::vector<std::string> sources;  ///< In the clip's file: none, one, or two that it lies between.
        std::string reason;                ///< A part of the body, "name", "map", "twist of X" or "follows X".
    };

    Method method = Method::exact;
    double scale = 1;                  ///< The factor on the clip's travel.
    glm::quat turn{1, 0, 0, 0};        ///< Makes the clip's skeleton face as the model does.
    std::vector<Joint> joints;         ///< Those of the model that the clips can move.
    std::vector<std::string> unused;   ///< Joints that the clips move, and that drive nothing.
    std::vector<std::string> at_rest;  ///< Joints of the model's skins that nothing drives.
};

}  // namespace kiln::offline
