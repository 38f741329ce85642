// Angle-weighted normals: Thürmer and Wüthrich, "Computing Vertex Normals from Polygonal Facets", 1998.
#include "mesh/smooth_normals.hpp"

#include <atomic>

#include "base/parallel.hpp"
#include "mesh/group_by.hpp"
#include "mesh/triangle_normals.hpp"
#include "mesh/vectors.hpp"

namespace kiln::offline {
namespace {

/// Adds the triangles' shares, in order, to the sums of the positions from `first` on. The fourth component counts
/// them.
void add_shares(const RawMesh& mesh, std::span<const std::uint32_t> triangles, std::size_t first,
                std::span<glm::vec4> sums) {
    TriangleBatch batch;
    while (!triangles.empty()) {
        const std::size_t count = std::min(TriangleBatch::capacity, triangles.size());
        for (std::size_t i = 0; i < count; ++i) {
            for (std::size_t corner = 0; corner < 3; ++corner) {
                const glm::vec3& point = mesh.positions[mesh.corners[std::size_t{3} * triangles[i] + corner]];
                batch.points[corner][0][i] = point.x;
                batch.points[corner][1][i] = point.y;
                batch.points[corner][2][i] = point.z;
            }
        }
        triangle_normals(batch);
        for (std::size_t i = 0; i < count; ++i) {
            const glm::vec3 normal(batch.normals[0][i], batch.normals[1][i], batch.normals[2][i]);
            for (std::size_t corner = 0; corner < 3; ++corner) {
                const std::size_t place = mesh.corners[std::size_t{3} * triangles[i] + corner] - first;
                if (place < sums.size()) sums[place] += glm::vec4(normal * batch.angles[corner][i], 1);
            }
        }
        triangles = triangles.subspan(count);
    }
}

}  // namespace

Buffer<glm::vec3> smooth_triangle_normals(const RawMesh& mesh) {
    constexpr unsigned bits_in_task = 16;
    const Groups ranges = triangles_by_range(mesh.corners, mesh.positions.size(), bits_in_task);
    Buffer<glm::vec3> normals(mesh.positions.size());
    std::atomic<bool> cancelled = false;
    parallel_blocks(normals.size(), std::size_t{1} << bits_in_task, [&](std::size_t begin, std::size_t end) {
        Buffer<glm::vec4> sums(end - begin, glm::vec4(0));
        add_shares(mesh, ranges[begin >> bits_in_task], begin, sums);
        for (std::size_t i = begin; i < end; ++i) {
            const glm::vec4& sum = sums[i - begin];
            normals[i] = sum.w == 0 ? glm::vec3(0, 1, 0) : unit_or_zero(glm::vec3(sum));
            if (normals[i] == glm::vec3(0)) cancelled.store(true, std::memory_order_relaxed);
        }
    });
    return cancelled ? Buffer<glm::vec3>() : std::move(normals);
}

}  // namespace kiln::offline
