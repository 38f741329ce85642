#include "common/vertex_values.hpp"

#include <cmath>

#include "common/count_where.hpp"

namespace kiln::offline {
namespace {

template <class T>
void pad(Buffer<T>& values, std::size_t size, const T& filler) {
    const std::size_t before = values.size();
    values.resize(size);
    std::fill(values.begin() + before, values.end(), filler);
}

}  // namespace

void pad_attributes(RawMesh& mesh) {
    const std::size_t size = mesh.positions.size();
    pad(mesh.normals.values, size, glm::vec3(0));
    if (!mesh.tangents.empty()) pad(mesh.tangents.values, size, glm::vec4(0));
    for (Attribute<glm::vec2>& uvs : mesh.uv_sets) pad(uvs.values, size, glm::vec2(0));
    for (Attribute<glm::vec4>& colors : mesh.color_sets) pad(colors.values, size, glm::vec4(1));
}

void zero_bad_attributes(RawMesh& mesh, Warnings& warnings) {
    std::size_t count = 0;
    for_each_attribute(mesh, [&]<class T>(Attribute<T>& attribute) {
        const std::span<const float> numbers(reinterpret_cast<const float*>(attribute.values.data()),
                                             attribute.values.size() * sizeof(T) / sizeof(float));
        if (count_where(numbers, [](float number) { return !std::isfinite(number); }) == 0) return;
        for (T& value : attribute.values) {
            bool finite = true;
            for (int i = 0; i < T::length(); ++i) finite &= std::isfinite(value[i]);
            if (finite) continue;
            value = T(0);
            ++count;
        }
    });
    if (count == 0) return;
    warnings.add({.code = Code::bad_number,
                  .message = "a normal, UV or colour is not finite, and counts as zero",
                  .count = count});
}

}  // namespace kiln::offline
