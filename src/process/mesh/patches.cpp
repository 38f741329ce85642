#include "mesh/patches.hpp"

#include <array>

#include "base/parallel.hpp"
#include "scene/box.hpp"
#include "scene/slots.hpp"

namespace kiln::offline {
namespace {

constexpr std::uint32_t cell_count = 1 << 15;

/// One axis of a grid whose cells are numbered along a Morton curve.
struct GridAxis {
    float lower = 0, density = 0, last = 0;
    std::vector<std::uint16_t> bits{0};  ///< For each place along the axis, its part of a cell's number.

    void halve_cells(std::uint32_t bit) {
        std::vector<std::uint16_t> finer(2 * bits.size());
        for (std::size_t i = 0; i < finer.size(); ++i) finer[i] = static_cast<std::uint16_t>(bits[i / 2] | i % 2 * bit);
        bits = std::move(finer);
    }

    std::uint16_t bits_at(float coordinate) const {
        const float place = (coordinate - lower) * density;
        return bits[static_cast<std::size_t>(static_cast<int>(std::min(last, std::max(0.0F, place))))];
    }
};

/// Halves the cells' longest side again and again, so that a long or flat mesh wastes no cells.
std::array<GridAxis, 3> grid_around(const WeldedMesh& mesh) {
    // Cells need not be exact, and stray vertices are better left out.
    const std::size_t sampling = mesh.corners.size() / 4096 | 1;
    Box box;
    for (std::size_t i = 0; i < mesh.corners.size(); i += sampling) box.add(mesh.positions[mesh.corners[i]]);
    const glm::vec3 size = box.upper - box.lower;

    std::array<GridAxis, 3> axes;
    std::array sides{size.x, size.y, size.z};
    for (std::uint32_t bit = cell_count / 2; bit != 0; bit /= 2) {
        const auto longest = static_cast<std::size_t>(std::ranges::max_element(sides) - sides.begin());
        axes[longest].halve_cells(bit);
        sides[longest] /= 2;
    }
    for (std::size_t i = 0; i < 3; ++i) {
        axes[i].lower = box.lower[static_cast<int>(i)];
        axes[i].density = 1 / std::max(sides[i], 1e-20F);
        axes[i].last = static_cast<float>(axes[i].bits.size() - 1);
    }
    return axes;
}

Buffer<std::uint16_t> vertex_cells(const WeldedMesh& mesh) {
    const std::array<GridAxis, 3> axes = grid_around(mesh);
    Buffer<std::uint16_t> cells(mesh.positions.size());
    parallel_for(cells.size(), [&](std::size_t i) {
        const glm::vec3& p = mesh.positions[i];
        cells[i] = static_cast<std::uint16_t>(axes[0].bits_at(p.x) | axes[1].bits_at(p.y) | axes[2].bits_at(p.z));
    });
    return cells;
}

/// For each cell, its patch: consecutive cells that together hold an even share of the triangles.
Buffer<std::uint32_t> cell_patches(const WeldedMesh& mesh, const Buffer<std::uint16_t>& cells,
                                   std::size_t patch_count) {
    constexpr std::size_t sampling = 127;
    Buffer<std::uint16_t> samples(block_count(mesh.face_count(), sampling));
    parallel_blocks(samples.size(), 1024, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) samples[i] = cells[mesh.corners[3 * sampling * i]];
    });
    Buffer<std::uint32_t> patches(cell_count, 0);
    for (const std::uint16_t cell : samples) ++patches[cell];
    const std::size_t share = samples.size() / patch_count + 1;
    std::size_t before = 0;
    std::uint32_t patch = 0;
    for (std::uint32_t& entry : patches) {
        while (before >= (patch + 1) * share) ++patch;
        before += std::exchange(entry, patch);
    }
    return patches;
}

}  // namespace

Patches cut_into_patches(const WeldedMesh& mesh) {
    const std::size_t count = mesh.face_count(), slot_count = count_slots(mesh);
    const std::size_t per_slot = std::max<std::size_t>(1, count / std::max(patch_triangles, slot_count));
    if (per_slot == 1 && !mesh.face_slots.empty()) return {group_by(mesh.face_slots, slot_count), 1};
    if (per_slot == 1) return {group_by(Buffer<std::uint32_t>(count, 0), 1), 1};

    const Buffer<std::uint16_t> cells = vertex_cells(mesh);
    const Buffer<std::uint32_t> patches = cell_patches(mesh, cells, per_slot);
    Buffer<std::uint32_t> keys(count);
    parallel_for(count, [&](std::size_t face) {
        const std::size_t slot = mesh.face_slots.empty() ? 0 : mesh.face_slots[face];
        keys[face] = static_cast<std::uint32_t>(slot * per_slot + patches[cells[mesh.corners[3 * face]]]);
    });
    return {group_by(keys, slot_count * per_slot), per_slot};
}

}  // namespace kiln::offline
