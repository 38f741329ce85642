// The viewer's world is right-handed, with Y up, in metres, whatever a model was cooked for.
#pragma once

#include <array>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat4x4.hpp>
#include <limits>
#include <span>
#include <vector>

#include "kiln/model.hpp"
#include "kiln/vector_math.hpp"

namespace kiln::viewer {

inline glm::vec3 to_glm(const Float3& v) {
    return {v.x, v.y, v.z};
}

glm::mat4 to_glm(const Matrix& matrix);

inline Float3 to_float3(const glm::vec3& v) {
    return {v.x, v.y, v.z};
}

inline glm::vec3 read_vector(const Mesh& mesh, const VertexAttribute& attribute, std::uint32_t vertex) {
    const Float4 value = mesh.read(attribute, vertex);
    return {value.x, value.y, value.z};
}

/// Returns a unit vector, or zero for a vector with no direction.
inline glm::vec3 direction_of(const glm::vec3& v) {
    return to_glm(normalize(to_float3(v)));
}

inline glm::vec3 apply(const glm::mat4& matrix, const glm::vec3& point) {
    return matrix * glm::vec4(point, 1);
}

/// Returns the matrix whose columns are the space's axes in world space. The matrix is its own inverse.
glm::mat3 axes_of(Space space);

glm::mat4 model_to_world(const Model& model);

/// An axis-aligned bounding box, which starts empty.
struct Box {
    glm::vec3 lower{std::numeric_limits<float>::max()};
    glm::vec3 upper{std::numeric_limits<float>::lowest()};

    bool empty() const { return !(lower.x <= upper.x); }
    glm::vec3 centre() const { return (lower + upper) / 2.0F; }
    glm::vec3 size() const { return upper - lower; }
    /// Bits 0, 1 and 2 of a corner's index select the upper bound in X, Y and Z.
    std::array<glm::vec3, 8> corners() const;

    void add(const glm::vec3& point);
    void add(const Box& box);
};

inline Box to_box(const Bounds& bounds) {
    return {to_glm(bounds.lower), to_glm(bounds.upper)};
}

Box apply(const glm::mat4& matrix, const Box& box);

/// The four sides of what a camera sees.
class Frustum {
public:
    explicit Frustum(const glm::mat4& world_to_clip);

    /// Returns false only if the sphere is wholly out of view.
    bool touches(const glm::vec3& centre, float radius) const;

private:
    std::array<glm::vec4, 4> planes_{};
};

/// Returns the indices of the keys, from the least key to the greatest. Equal keys keep their order.
std::vector<std::uint32_t> ascending_order(std::span<const float> keys);

}  // namespace kiln::viewer
