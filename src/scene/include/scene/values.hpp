// Conversions between the scene's values and the runtime's.
#pragma once

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "kiln/math.hpp"
#include "scene/box.hpp"
#include "scene/scene.hpp"

namespace kiln::offline {

inline float saturate(double value) {
    return static_cast<float>(std::clamp(value, 0.0, 1.0));
}

template <class T>
Float2 stored(const glm::vec<2, T>& v) {
    return {static_cast<float>(v.x), static_cast<float>(v.y)};
}

template <class T>
Float3 stored(const glm::vec<3, T>& v) {
    return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

inline Float4 stored(const glm::vec4& v) {
    return {v.x, v.y, v.z, v.w};
}

inline Matrix stored(const glm::mat4& m) {
    const auto row = [&m](int r) { return Float4{m[0][r], m[1][r], m[2][r], m[3][r]}; };
    return {row(0), row(1), row(2)};
}

inline Bounds stored(const Box& box) {
    return box.empty() ? Bounds{} : Bounds{stored(box.lower), stored(box.upper)};
}

inline Transform stored(const SceneTransform& t) {
    return {{t.rotation.x, t.rotation.y, t.rotation.z, t.rotation.w}, stored(t.translation), stored(t.scale)};
}

inline glm::vec2 loaded(const Float2& v) {
    return {v.x, v.y};
}

inline glm::vec3 loaded(const Float3& v) {
    return {v.x, v.y, v.z};
}

inline glm::vec4 loaded(const Float4& v) {
    return {v.x, v.y, v.z, v.w};
}

inline Box loaded(const Bounds& bounds) {
    return {loaded(bounds.lower), loaded(bounds.upper)};
}

inline SceneTransform loaded(const Transform& t) {
    return {loaded(t.translation), {t.rotation.w, t.rotation.x, t.rotation.y, t.rotation.z}, loaded(t.scale)};
}

/// The box around where a matrix takes a box.
inline Box moved(const Box& box, const Matrix& matrix) {
    if (box.empty()) return box;
    const glm::vec4 centre((box.lower + box.upper) / 2.0F, 1);
    const glm::vec4 half((box.upper - box.lower) / 2.0F, 0);
    const glm::vec4 x = loaded(matrix.x), y = loaded(matrix.y), z = loaded(matrix.z);
    const glm::vec3 middle(glm::dot(x, centre), glm::dot(y, centre), glm::dot(z, centre));
    const glm::vec3 reach(glm::dot(glm::abs(x), half), glm::dot(glm::abs(y), half), glm::dot(glm::abs(z), half));
    return {middle - reach, middle + reach};
}

/// The length of its longest axis.
inline float largest_scale(const Matrix& matrix) {
    const glm::vec4 x = loaded(matrix.x), y = loaded(matrix.y), z = loaded(matrix.z);
    const glm::vec4 squares = x * x + y * y + z * z;
    return std::sqrt(std::max({squares.x, squares.y, squares.z}));
}

}  // namespace kiln::offline
