#include "tools/vertices.hpp"

#include "tools/gather.hpp"

namespace kiln::offline {

Mesh select_vertices(const Mesh& mesh, std::span<const std::uint32_t> sources) {
    const auto select = [&]<class T>(const Attribute<T>& attribute) {
        return attribute.empty() ? Attribute<T>{} : Attribute<T>{attribute.name, gather(attribute.values, sources)};
    };
    Mesh result;
    result.name = mesh.name;
    result.positions = gather(mesh.positions, sources);
    if (!mesh.points.empty()) result.points = gather(mesh.points, sources);
    result.normals = select(mesh.normals);
    result.tangents = select(mesh.tangents);
    for (const auto& uvs : mesh.uv_sets) result.uv_sets.push_back(select(uvs));
    for (const auto& colors : mesh.color_sets) result.color_sets.push_back(select(colors));
    return result;
}

void append_vertices(Mesh& mesh, std::span<const std::uint32_t> sources) {
    append_copies(mesh.positions, sources);
    if (!mesh.points.empty()) append_copies(mesh.points, sources);
    for_each_attribute(mesh, [&](auto& attribute) {
        if (attribute.indices.empty()) append_copies(attribute.values, sources);
    });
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
