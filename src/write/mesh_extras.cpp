#include "mesh_extras.hpp"

#include "base/parallel.hpp"
#include "format/model.hpp"
#include "scene/values.hpp"

namespace kiln::offline {
namespace {

/// Lists the vertices of some meshlets, and writes their local indices to `indices`, which parallels `corners`.
Buffer<std::uint32_t> list_vertices(std::span<Meshlet> meshlets, std::span<const std::uint32_t> corners,
                                    std::uint8_t* indices) {
    constexpr std::uint8_t unused = 0xFF;
    Buffer<std::uint32_t> vertices;
    std::array<std::uint8_t, 256> places;  // A hash table of the meshlet's vertices.
    static_assert(format::max_meshlet_vertices < unused);
    for (Meshlet& meshlet : meshlets) {
        places.fill(unused);
        const std::size_t first = vertices.size();
        for (std::uint32_t i = meshlet.first_index; i < meshlet.first_index + meshlet.index_count; ++i) {
            auto slot = static_cast<std::uint8_t>(corners[i] * 0x9E3779B1U >> 24);
            while (places[slot] != unused && vertices[first + places[slot]] != corners[i]) ++slot;
            if (places[slot] == unused) {
                places[slot] = static_cast<std::uint8_t>(meshlet.vertex_count++);
                vertices.push_back(corners[i]);
            }
            indices[i] = places[slot];
        }
    }
    return vertices;
}

void add_meshlets(MeshletLists& lists, std::span<const Meshlet> meshlets, std::span<const std::uint32_t> corners) {
    constexpr std::size_t grain = 256;
    const std::size_t first = lists.meshlets.size(), first_index = lists.indices.size();
    lists.meshlets.insert(lists.meshlets.end(), meshlets.begin(), meshlets.end());
    lists.indices.resize(first_index + corners.size());
    std::vector<Buffer<std::uint32_t>> blocks(block_count(meshlets.size(), grain));
    parallel_blocks(meshlets.size(), grain, [&](std::size_t begin, std::size_t end) {
        blocks[begin / grain] =
            list_vertices({&lists.meshlets[first + begin], end - begin}, corners, &lists.indices[first_index]);
    });
    auto next_vertex = static_cast<std::uint32_t>(lists.vertices.size());
    for (Meshlet& meshlet : std::span(lists.meshlets).subspan(first)) {
        meshlet.first_index += static_cast<std::uint32_t>(first_index);
        meshlet.first_vertex = std::exchange(next_vertex, next_vertex + meshlet.vertex_count);
    }
    for (const Buffer<std::uint32_t>& block : blocks) lists.vertices.append(block);
}

/// Vertices that only levels of detail use come last.
std::size_t vertices_of_full_mesh(const CookedMesh& mesh) {
    if (mesh.lods.empty()) return mesh.positions.size();
    std::vector<std::uint32_t> counts(block_count(mesh.corners.size(), default_grain) + 1, 0);
    parallel_blocks(mesh.corners.size(), default_grain, [&](std::size_t begin, std::size_t end) {
        std::uint32_t last = 0;
        for (std::size_t i = begin; i < end; ++i) last = std::max(last, mesh.corners[i]);
        counts[begin / default_grain] = last + 1;
    });
    return std::ranges::max(counts);
}

}  // namespace

MeshletLists list_meshlets(const CookedMesh& mesh) {
    MeshletLists lists;
    if (mesh.meshlets.empty()) return lists;
    add_meshlets(lists, mesh.meshlets, mesh.corners);
    for (const DetailLevel& level : mesh.lods) add_meshlets(lists, level.meshlets, level.corners);
    return lists;
}

bool has_extras(const CookedMesh& mesh) {
    return !mesh.layout.empty() || !mesh.lods.empty() || !mesh.meshlets.empty();
}

void add_extras(Container& file, const CookedMesh& mesh, const VertexLayout& layout, const MeshletLists& meshlets) {
    std::vector<format::EncodingRecord> encodings;
    for (std::size_t i = 0; i < mesh.layout.size(); ++i) {
        const VertexAttribute& attribute = layout.elements[i].attribute;
        encodings.push_back({attribute.scale, attribute.bias, attribute.error});
    }
    std::vector<format::LodRecord> lods;
    auto first = static_cast<std::uint32_t>(mesh.corners.size());
    for (const DetailLevel& level : mesh.lods) {
        std::vector<Section> sections;
        sections.reserve(level.sections.size());
        for (const MeshSection& s : level.sections)
            sections.push_back({first + s.first_corner, s.corner_count, stored(s.bounds)});
        lods.push_back({file.add_all<Section>(format::lod_sections_tag, sections), level.error});
        first += static_cast<std::uint32_t>(level.corners.size());
    }
    file.add(format::mesh_extras_tag,
             format::MeshExtraRecord{
                 .encodings = file.add_all<format::EncodingRecord>(format::encodings_tag, encodings),
                 .lods = file.add_all<format::LodRecord>(format::lods_tag, lods),
                 .meshlets = file.add_all<Meshlet>(format::meshlets_tag, meshlets.meshlets),
                 .meshlet_vertices = file.add_all<std::uint32_t>(format::meshlet_vertices_tag, meshlets.vertices),
                 .meshlet_indices = file.add_all<std::uint8_t>(format::meshlet_indices_tag, meshlets.indices),
                 .lod_index_count = first - static_cast<std::uint32_t>(mesh.corners.size()),
                 .lod_vertex_count = static_cast<std::uint32_t>(mesh.positions.size() - vertices_of_full_mesh(mesh))});
}

}  // namespace kiln::offline
