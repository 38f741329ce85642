// For each level of detail of a cooked model's first mesh, prints its triangles, its stated error and its measured
// error, then the triangles and the measured error of meshoptimizer's level of that size.
#include <meshoptimizer.h>

#include <cstdio>
#include <kiln/decompress.hpp>
#include <kiln/mapped_file.hpp>
#include <kiln/model.hpp>
#include <utility>
#include <vector>

#include "scene/values.hpp"
#include "shipping/surface_distance.hpp"

namespace {

using Corners = std::vector<std::uint32_t>;

Corners corners_of(const kiln::Mesh& mesh, std::span<const kiln::Section> sections) {
    Corners corners;
    for (const kiln::Section& section : sections) {
        for (std::uint32_t i = 0; i < section.index_count; ++i) corners.push_back(mesh.index(section.first_index + i));
    }
    return corners;
}

/// Returns the full mesh's corners over copies of `positions`, which replace them. Each section gets its own copies, so
/// that meshoptimizer holds a border between materials as a seam.
Corners split_sections(const kiln::Mesh& mesh, std::vector<glm::vec3>& positions) {
    const std::vector<glm::vec3> shared = std::exchange(positions, {});
    Corners corners;
    for (const kiln::Section& section : mesh.sections) {
        Corners copies(shared.size(), UINT32_MAX);
        for (const std::uint32_t vertex : corners_of(mesh, {&section, 1})) {
            if (copies[vertex] == UINT32_MAX) {
                copies[vertex] = static_cast<std::uint32_t>(positions.size());
                positions.push_back(shared[vertex]);
            }
            corners.push_back(copies[vertex]);
        }
    }
    return corners;
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 2) {
        std::fputs("usage: bench_level_errors MODEL.kmesh\n", stderr);
        return 2;
    }
    const auto file = kiln::MappedFile::open(argv[1]);
    const auto size = file ? kiln::decompressed_size(file->bytes()) : file.error();
    std::vector<std::byte> memory(size ? *size : 0);
    const auto model = size ? kiln::decompress(file->bytes(), memory) : size.error();
    if (!model || model->meshes().empty()) {
        std::fprintf(stderr, "%s: %s\n", argv[1], model ? "there is no mesh" : model.error().message);
        return 1;
    }
    using namespace kiln::offline;
    const kiln::Mesh mesh = model->meshes()[0];
    const kiln::VertexAttribute attribute = *mesh.attribute(kiln::Semantic::position);
    std::vector<glm::vec3> positions(mesh.vertex_count);
    for (std::uint32_t i = 0; i < mesh.vertex_count; ++i) {
        const kiln::Float4 value = mesh.read(attribute, i);
        positions[i] = glm::vec3(value.x, value.y, value.z) + 0.0F;  // meshoptimizer tells -0 from 0.
    }
    std::vector<glm::vec3> peer_positions = positions;
    const Corners full = corners_of(mesh, mesh.sections), peer_full = split_sections(mesh, peer_positions);
    const double diagonal = diagonal_of({loaded(mesh.bounds.lower), loaded(mesh.bounds.upper)});
    Surface surface(positions, full, diagonal), peer_surface(peer_positions, peer_full, diagonal);

    Corners peer = peer_full;
    for (const kiln::Lod& lod : mesh.lods) {
        const Corners own = corners_of(mesh, lod.sections);
        peer.resize(meshopt_simplify(peer.data(), peer.data(), peer.size(), &peer_positions[0].x, peer_positions.size(),
                                     sizeof(glm::vec3), own.size(), 1, meshopt_SimplifyLockBorder, nullptr));
        std::printf("%zu %g %g %zu %g\n", own.size() / 3, lod.error, surface.distance_to(own, 0), peer.size() / 3,
                    peer_surface.distance_to(peer, 0));
    }
}
