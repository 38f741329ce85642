// Choosing how much of a mesh to draw: levels of detail and meshlets.
#include <algorithm>
#include <cmath>
#include <limits>

#include "kiln/mesh.hpp"
#include "kiln/vector_math.hpp"

namespace kiln {
namespace {

/// Returns an upper bound on how much the matrix lengthens a vector, by Gershgorin's circle theorem. The bound holds
/// under shear, and is exact if the axes are orthogonal.
float max_stretch(const Matrix& m) {
    const Float3 x{m.x.x, m.y.x, m.z.x}, y{m.x.y, m.y.y, m.z.y}, z{m.x.z, m.y.z, m.z.z};
    const float xy = std::abs(dot(x, y)), yz = std::abs(dot(y, z)), zx = std::abs(dot(z, x));
    return std::sqrt(std::max({dot(x, x) + xy + zx, dot(y, y) + xy + yz, dot(z, z) + yz + zx}));
}

}  // namespace

float pixels_per_unit(const Bounds& bounds, const Matrix& to_world, const Float3& eye, float focal_pixels) {
    const auto& [lower, upper] = bounds;
    const Float3 center{(lower.x + upper.x) / 2, (lower.y + upper.y) / 2, (lower.z + upper.z) / 2};
    const float stretch = max_stretch(to_world);
    const float distance = length(transform_point(to_world, center) - eye) - stretch * length(upper - center);
    return distance > 0 ? stretch * focal_pixels / distance : std::numeric_limits<float>::max();
}

Lod Mesh::choose_lod(float pixels_per_unit, float max_pixels) const {
    Lod chosen{0, sections};
    for (const Lod& lod : lods) {
        if (lod.error * pixels_per_unit <= max_pixels) chosen = lod;
    }
    return chosen;
}

std::span<const Meshlet> Mesh::meshlets_of(const Section& section) const {
    const auto before = [](const Meshlet& meshlet, std::uint64_t index) { return meshlet.first_index < index; };
    const auto first = std::lower_bound(meshlets.begin(), meshlets.end(), section.first_index, before);
    const std::uint64_t end = std::uint64_t{section.first_index} + section.index_count;
    return {first, std::lower_bound(first, meshlets.end(), end, before)};
}

bool Meshlet::faces_away(const Float3& eye) const {
    // Shirman and Abi-Ezzi, "The Cone of Normals Technique for Fast Processing of Curved Patches", 1993, in the form
    // that meshoptimizer documents for the bounds of meshopt_computeMeshletBounds.
    const Float3 sight = center - eye;
    return cone_cutoff < 1 && dot(sight, cone_axis) >= cone_cutoff * length(sight) + radius;
}

}  // namespace kiln
