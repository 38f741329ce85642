#include "mesh_extras.hpp"

#include "format/model.hpp"
#include "scene/values.hpp"

namespace kiln::offline {

MeshletLists list_meshlets(const CookedMesh& mesh) {
    MeshletLists lists;
    if (mesh.meshlets.empty()) return lists;
    Buffer<std::uint32_t> last_place(mesh.positions.size(), none);
    const auto add_level = [&](std::span<const Meshlet> meshlets, std::span<const std::uint32_t> corners) {
        for (Meshlet meshlet : meshlets) {
            const auto own = corners.subspan(meshlet.first_index, meshlet.index_count);
            meshlet.first_index = static_cast<std::uint32_t>(lists.indices.size());
            meshlet.first_vertex = static_cast<std::uint32_t>(lists.vertices.size());
            for (const std::uint32_t vertex : own) {
                std::uint32_t& place = last_place[vertex];
                if (place == none || place < meshlet.first_vertex) {
                    place = meshlet.first_vertex + meshlet.vertex_count++;
                    lists.vertices.push_back(vertex);
                }
                lists.indices.push_back(static_cast<std::uint8_t>(place - meshlet.first_vertex));
            }
            lists.meshlets.push_back(meshlet);
        }
    };
    add_level(mesh.meshlets, mesh.corners);
    for (const DetailLevel& level : mesh.lods) add_level(level.meshlets, level.corners);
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
    const std::size_t full_vertices = lods.empty() ? mesh.positions.size() : std::ranges::max(mesh.corners) + 1;
    file.add(format::mesh_extras_tag,
             format::MeshExtraRecord{
                 .encodings = file.add_all<format::EncodingRecord>(format::encodings_tag, encodings),
                 .lods = file.add_all<format::LodRecord>(format::lods_tag, lods),
                 .meshlets = file.add_all<Meshlet>(format::meshlets_tag, meshlets.meshlets),
                 .meshlet_vertices = file.add_all<std::uint32_t>(format::meshlet_vertices_tag, meshlets.vertices),
                 .meshlet_indices = file.add_all<std::uint8_t>(format::meshlet_indices_tag, meshlets.indices),
                 .lod_index_count = first - static_cast<std::uint32_t>(mesh.corners.size()),
                 .lod_vertex_count = static_cast<std::uint32_t>(mesh.positions.size() - full_vertices)});
}

}  // namespace kiln::offline
