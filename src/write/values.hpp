// Scene's values as the runtime's.
#pragma once

#include "kiln/math.hpp"
#include "scene/scene.hpp"

namespace kiln::offline {

inline Float2 stored(const glm::vec2& v) {
    return {v.x, v.y};
}

inline Float3 stored(const glm::vec3& v) {
    return {v.x, v.y, v.z};
}

inline Bounds stored(const Box& box) {
    return box.empty() ? Bounds{} : Bounds{stored(box.lower), stored(box.upper)};
}

inline kiln::Transform stored(const Transform& t) {
    return {{t.rotation.x, t.rotation.y, t.rotation.z, t.rotation.w}, stored(t.translation), stored(t.scale)};
}

}  // namespace kiln::offline
