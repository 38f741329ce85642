#include "mesh/vertices.hpp"

#include "mesh/gather.hpp"

namespace kiln::offline {

Vertices select_vertices(const Vertices& vertices, std::span<const std::uint32_t> sources) {
    const auto select = [&]<class T>(const VertexStream<T>& attribute) {
        return attribute.empty() ? VertexStream<T>{}
                                 : VertexStream<T>{attribute.name, gather(attribute.values, sources)};
    };
    Vertices result;
    result.positions = gather(vertices.positions, sources);

    result.normals = select(vertices.normals);
    result.tangents = select(vertices.tangents);
    result.tangent_uv_set = vertices.tangent_uv_set;
    for (const auto& uvs : vertices.uv_sets) result.uv_sets.push_back(select(uvs));
    for (const auto& colors : vertices.color_sets) result.color_sets.push_back(select(colors));
    return result;
}

void keep_vertices(WeldedMesh& mesh, std::span<const std::uint32_t> sources) {
    for_each_attribute(mesh, [&](auto& attribute) { attribute.values = gather(attribute.values, sources); });
    mesh.positions = gather(mesh.positions, sources);
    if (!mesh.points.empty()) mesh.points = gather(mesh.points, sources);
}

void append_vertices(WeldedMesh& mesh, std::span<const std::uint32_t> sources) {
    append_copies(mesh.positions, sources);
    if (!mesh.points.empty()) append_copies(mesh.points, sources);
    for_each_attribute(mesh, [&](auto& attribute) { append_copies(attribute.values, sources); });
}

void Renumbering::apply(std::span<std::uint32_t> values) {
    auto count = static_cast<std::uint32_t>(seen_.size());
    seen_.resize(count + values.size());
    for (std::uint32_t& slot : values) {
        const std::uint32_t value = seen_[count] = slot;
        std::uint32_t& page = pages_[value / page_size];
        if (page == none) page = add_page();
        std::uint32_t& number = numbers_[page + value % page_size];
        const std::uint32_t known = number;
        slot = number = std::min(known, count);
        count += known == none ? 1 : 0;
    }
    seen_.resize(count);
}

void Renumbering::clear() {
    for (const std::uint32_t value : seen_) pages_[value / page_size] = none;
    numbers_.clear();
    seen_.clear();
}

std::uint32_t Renumbering::add_page() {
    const std::size_t first = numbers_.size();
    numbers_.resize(first + page_size);
    std::fill_n(&numbers_[first], page_size, none);
    return static_cast<std::uint32_t>(first);
}

}  // namespace kiln::offline
