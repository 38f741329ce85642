// A large mesh is cut into patches of neighbouring triangles, which are ordered independently: they fit the processor's
// cache and run in parallel, and the vertices on their borders cost a few per cent more cache misses. meshoptimizer
// orders each patch.
#include <meshoptimizer.h>

#include <array>
#include <cstring>

#include "mesh/gather.hpp"
#include "mesh/group_by.hpp"
#include "mesh/vertices.hpp"
#include "process/passes.hpp"
#include "skin/deformers.hpp"

namespace kiln::offline {
namespace {

constexpr std::size_t patch_triangles = std::size_t{1} << 14;
constexpr unsigned gpu_cache_size = 16;
constexpr std::uint32_t cells_per_axis = 32;
constexpr std::uint32_t cell_count = cells_per_axis * cells_per_axis * cells_per_axis;

/// For each vertex, its cell of a grid around the mesh, numbered along a Morton curve.
Buffer<std::uint16_t> vertex_cells(const WeldedMesh& mesh) {
    // Cells need not be exact, and stray vertices are better left out.
    const std::size_t sampling = mesh.corners.size() / 4096 | 1;
    Box box;
    for (std::size_t i = 0; i < mesh.corners.size(); i += sampling) box.add(mesh.positions[mesh.corners[i]]);
    const glm::vec3 size = box.upper - box.lower;
    const float density = cells_per_axis / std::max({size.x, size.y, size.z, 1e-20F});

    std::array<std::uint32_t, cells_per_axis> spread{};
    for (std::uint32_t i = 1; i < cells_per_axis; ++i) spread[i] = spread[i >> 1] << 3 | (i & 1);
    const auto bits = [&](float offset) {
        return spread[static_cast<std::size_t>(std::min(float{cells_per_axis - 1}, std::max(0.0F, offset * density)))];
    };
    Buffer<std::uint16_t> cells(mesh.positions.size());
    parallel_for(cells.size(), [&](std::size_t i) {
        const glm::vec3 offset = mesh.positions[i] - box.lower;
        cells[i] = static_cast<std::uint16_t>(bits(offset.x) | bits(offset.y) << 1 | bits(offset.z) << 2);
    });
    return cells;
}

/// For each cell, its patch: consecutive cells that together hold an even share of the triangles.
std::vector<std::uint32_t> cell_patches(const WeldedMesh& mesh, const Buffer<std::uint16_t>& cells,
                                        std::size_t patch_count) {
    constexpr std::size_t sampling = 31;
    std::vector<std::uint32_t> patches(cell_count);
    for (std::size_t face = 0; face < mesh.face_count(); face += sampling) ++patches[cells[mesh.corners[3 * face]]];
    const std::size_t samples = block_count(mesh.face_count(), sampling);
    std::size_t before = 0;
    for (std::uint32_t& entry : patches) {
        before += std::exchange(entry, static_cast<std::uint32_t>(before * patch_count / (samples + 1)));
    }
    return patches;
}

/// Triangles by slot, then by patch. One last group holds those to drop.
struct Batches {
    Groups triangles;
    std::size_t per_slot;

    std::size_t size() const { return triangles.size() - 1; }
};

/// For each slot up to the last in use, whether it has a triangle of three different vertices.
std::vector<std::uint8_t> drawable_slots(const WeldedMesh& mesh) {
    std::uint32_t last_slot = 0;
    for (const std::uint32_t slot : mesh.face_slots) last_slot = std::max(last_slot, slot);
    std::vector<std::uint8_t> drawable(std::size_t{last_slot} + 1);
    std::size_t unknown = drawable.size();
    for (std::size_t face = 0; face < mesh.face_count() && unknown > 0; ++face) {
        std::uint8_t& known = drawable[mesh.face_slots.empty() ? 0 : mesh.face_slots[face]];
        if (known != 0) continue;
        const std::uint32_t* v = &mesh.corners[3 * face];
        known = v[0] != v[1] && v[1] != v[2] && v[2] != v[0] ? 1 : 0;
        unknown -= known;
    }
    return drawable;
}

Batches make_batches(const WeldedMesh& mesh) {
    const std::vector<std::uint8_t> drawable = drawable_slots(mesh);
    const std::size_t slot_count = drawable.size();
    const std::size_t most = std::max<std::size_t>(1, mesh.face_count() / slot_count);
    const std::size_t per_slot = std::clamp<std::size_t>(mesh.face_count() / patch_triangles, 1, most);
    const Buffer<std::uint16_t> cells = per_slot > 1 ? vertex_cells(mesh) : Buffer<std::uint16_t>();
    const auto patches = per_slot > 1 ? cell_patches(mesh, cells, per_slot) : std::vector<std::uint32_t>();

    const std::size_t dropped = slot_count * per_slot;
    Buffer<std::uint32_t> keys(mesh.face_count());
    parallel_for(keys.size(), [&](std::size_t face) {
        const std::size_t slot = mesh.face_slots.empty() ? 0 : mesh.face_slots[face];
        const std::size_t batch = slot * per_slot + (per_slot > 1 ? patches[cells[mesh.corners[3 * face]]] : 0);
        keys[face] = static_cast<std::uint32_t>(drawable[slot] != 0 ? batch : dropped);
    });
    return {group_by(keys, dropped + 1), per_slot};
}

/// A batch's vertices in order of first use. Its corners count from the start of this list.
struct BatchVertices {
    Buffer<std::uint32_t> list;
    Box bounds;
};

using Optimiser = void (*)(std::uint32_t* ordered, const std::uint32_t* given, std::size_t count, std::size_t vertices);

void for_fifo(std::uint32_t* ordered, const std::uint32_t* given, std::size_t count, std::size_t vertices) {
    meshopt_optimizeVertexCacheFifo(ordered, given, count, vertices, gpu_cache_size);
}

BatchVertices order_batch(const WeldedMesh& mesh, std::span<const std::uint32_t> triangles, Optimiser optimise,
                          Renumbering& local, std::uint32_t* corners) {
    Buffer<std::uint32_t> given(3 * triangles.size());
    for (std::size_t i = 0; i < triangles.size(); ++i) {
        std::memcpy(&given[3 * i], &mesh.corners[3 * std::size_t{triangles[i]}], 3 * sizeof(std::uint32_t));
    }
    local.clear();
    local.apply(given);
    const std::size_t vertex_count = local.seen().size();
    optimise(corners, given.data(), given.size(), vertex_count);

    BatchVertices vertices{Buffer<std::uint32_t>(vertex_count), {}};
    meshopt_optimizeVertexFetch(vertices.list.data(), corners, given.size(), local.seen().data(), vertex_count,
                                sizeof(std::uint32_t));
    for (const std::uint32_t vertex : local.seen()) vertices.bounds.add(mesh.positions[vertex]);
    return vertices;
}

/// Numbers the mesh's vertices by first use, rewrites the batches' lists with those numbers, and returns the old ones.
Buffer<std::uint32_t> number_vertices(std::vector<BatchVertices>& batches, std::size_t vertex_count) {
    Buffer<std::uint32_t> numbers(vertex_count, none);
    Buffer<std::uint32_t> sources(vertex_count + 1);
    std::uint32_t count = 0;
    for (BatchVertices& batch : batches) {
        for (std::uint32_t& vertex : batch.list) {  // With no branch, so that its cache misses overlap.
            sources[count] = vertex;
            std::uint32_t& number = numbers[vertex];
            const bool unseen = number == none;
            vertex = number = std::min(number, count);
            count += unseen ? 1 : 0;
        }
    }
    sources.resize(count);
    return sources;
}

void add_sections(const Batches& batches, const std::vector<BatchVertices>& vertices, OrderedMesh& ordered) {
    std::vector<MeshSection>& sections = ordered.mesh.sections;
    for (std::size_t batch = 0; batch < batches.size(); ++batch) {
        if (batches.triangles[batch].empty()) continue;
        const auto slot = static_cast<std::uint32_t>(batch / batches.per_slot);
        if (sections.empty() || ordered.slots.back() != slot) {
            ordered.slots.push_back(slot);
            sections.push_back({3 * batches.triangles.starts[batch]});
        }
        sections.back().corner_count += static_cast<std::uint32_t>(3 * batches.triangles[batch].size());
        sections.back().bounds.add(vertices[batch].bounds);
    }
}

OrderedMesh order_with(WeldedMesh mesh, Optimiser optimise) {
    const Batches batches = make_batches(mesh);
    const Buffer<std::uint32_t>& starts = batches.triangles.starts;
    const std::vector<std::size_t> runs = runs_of(batches.triangles, patch_triangles / 2);
    Buffer<std::uint32_t> corners(3 * std::size_t{starts[batches.size()]});
    std::vector<BatchVertices> vertices(batches.size());

    parallel_tasks(runs.size() - 1, [&](std::size_t run) {
        Renumbering local(mesh.positions.size());
        for (std::size_t i = runs[run]; i < std::min(runs[run + 1], batches.size()); ++i) {
            if (starts[i] != starts[i + 1])
                vertices[i] = order_batch(mesh, batches.triangles[i], optimise, local, &corners[3 * starts[i]]);
        }
    });
    mesh.corners = {};
    const Buffer<std::uint32_t> sources = number_vertices(vertices, mesh.positions.size());
    parallel_tasks(runs.size() - 1, [&](std::size_t run) {
        for (std::size_t i = runs[run]; i < std::min(runs[run + 1], batches.size()); ++i) {
            const std::uint32_t* const numbers = vertices[i].list.data();
            for (std::uint32_t& corner : std::span(corners.data() + 3 * starts[i], 3 * batches.triangles[i].size()))
                corner = numbers[corner];
        }
    });

    OrderedMesh ordered{{select_vertices(mesh, sources), std::move(mesh.name), std::move(corners)}};
    ordered.mesh.properties = std::move(mesh.properties);
    add_sections(batches, vertices, ordered);
    if (!mesh.points.empty() && !sources.empty()) {
        const Buffer<std::uint32_t> points = gather(mesh.points, sources);
        ordered.skin_weights = select_weights(mesh.weights, points);
        ordered.mesh.targets = targets_by_vertex(mesh.targets, points, ordered.mesh);
    }
    return ordered;
}

}  // namespace

OrderedMesh optimize_vertex_cache(WeldedMesh mesh) {
    return order_with(std::move(mesh), for_fifo);
}

OrderedMesh optimize_for_compression(WeldedMesh mesh) {
    return order_with(std::move(mesh), meshopt_optimizeVertexCacheStrip);
}

}  // namespace kiln::offline
