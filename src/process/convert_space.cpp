#include "base/parallel.hpp"
#include "process/passes.hpp"
#include "scene/basis.hpp"

namespace kiln::offline {
namespace {

Basis basis_of(Space space, double scale) {
    if (space == Space::d3d) return {{0, 1, 2}, {1, 1, -1}, scale};
    if (space == Space::d3d_z_up) return {{0, 2, 1}, {1, 1, 1}, scale};
    return {.scale = scale};
}

}  // namespace

void convert_space(Scene& scene, Space space, double scale) {
    if (scale < 1e-12 || scale > 1e12) {
        throw Failure({Code::bad_number, "floats cannot hold the model at that size", "check --scale and the units"});
    }
    change_basis(scene, basis_of(space, scale));
    scene.space = space;
    if (space == Space::opengl) return;
    for_each_mesh(scene, [](Mesh& mesh, std::size_t) {
        for (Attribute<glm::vec2>& uvs : mesh.uv_sets) {
            parallel_for(uvs.values.size(), [&](std::size_t i) { uvs.values[i].y = 1 - uvs.values[i].y; });
        }
    });
    for (Material& material : scene.materials) {
        for (Texture& texture : material.textures) flip_v(texture);
    }
}

}  // namespace kiln::offline
