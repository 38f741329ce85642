#include "draw/view.hpp"

#include <cmath>
#include <kiln/vector_math.hpp>
#include <stdexcept>

namespace {

/// Returns the row that gives a point's distance from `origin` along `axis`, times the axis's length, plus `bias`.
kiln::Float4 row_along(const kiln::Float3& axis, const kiln::Float3& origin, float bias = 0) {
    return {axis.x, axis.y, axis.z, bias - kiln::dot(axis, origin)};
}

}  // namespace

View follow_view(const Object& level, const kiln::Float3& target, const kiln::Float4& orbit, float aspect) {
    for (const kiln::Camera& camera : level.model().cameras()) {
        if (camera.projection != kiln::Projection::perspective) continue;
        const kiln::Matrix node = kiln::to_matrix({.rotation = orbit}) * level.matrix_of(camera.node);
        const kiln::Float3 ahead = kiln::normalize(kiln::transform_direction(node, camera.direction));
        const kiln::Float3 up = kiln::normalize(kiln::transform_direction(node, camera.up));
        const kiln::Float3 eye = target - ahead * 8.5F;
        const float zoom = 1 / std::tan(camera.yfov / 2);
        return {eye,
                {row_along(kiln::cross(ahead, up) * (zoom / aspect), eye), row_along(up * zoom, eye),
                 row_along(ahead, eye, -2 * camera.near_plane)},  // The far plane is at infinity.
                row_along(ahead, eye),
                zoom};
    }
    throw std::runtime_error("the level has no perspective camera");
}

View sun_view(const kiln::Float3& direction, const kiln::Bounds& box) {
    const kiln::Float3 centre = (box.lower + box.upper) * 0.5F;
    const float scale = 1 / kiln::length(box.upper - centre);
    const kiln::Float4 turn = kiln::rotation_between({0, 0, -1}, direction);
    const auto row = [&](const kiln::Float3& axis) { return row_along(kiln::rotate(turn, axis) * scale, centre); };
    return {centre, {row({1, 0, 0}), row({0, 1, 0}), row({0, 0, -1})}, {0, 0, 0, 1}};
}
