#include "fbx/layers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "fbx/arrays.hpp"

namespace kiln::offline::fbx {
namespace {

Mapping read_mapping(const Record& element) {
    const std::string_view name = element.value_of("MappingInformationType").text();
    if (name == "ByPolygonVertex") return Mapping::by_corner;
    if (name == "ByVertice" || name == "ByVertex" || name == "ByControlPoint") return Mapping::by_position;
    if (name == "ByPolygon") return Mapping::by_face;
    if (name == "ByEdge") return Mapping::by_edge;
    if (name == "AllSame") return Mapping::all_same;
    if (name == "NoMappingInformation" || name.empty()) return Mapping::absent;
    fail(Code::damaged, element.place, fmt::format("{} has the unknown mapping \"{}\"", element.name, name));
}

std::size_t entries_needed(const Layer& layer, const RawMesh& mesh) {
    if (layer.mapping == Mapping::by_corner) return mesh.corners.size();
    if (layer.mapping == Mapping::by_position) return mesh.positions.size();
    return layer.mapping == Mapping::by_face ? mesh.face_count() : 1;
}

[[noreturn]] void refuse_mapping(const Layer& layer) {
    fail(Code::damaged, layer.element->place,
         fmt::format("{} cannot be mapped {}", layer.element->name,
                     layer.element->value_of("MappingInformationType").text()));
}

/// Replaces each index of -1 with `value_count`. Returns whether there was such an index.
bool resolve_missing(Buffer<std::uint32_t>& indices, std::size_t value_count, const Layer& layer) {
    const auto count = static_cast<std::uint32_t>(value_count);
    unsigned outside = 0;
    for (const std::uint32_t index : indices) outside |= static_cast<unsigned>(index >= count);
    if (outside == 0) return false;
    for (std::uint32_t& index : indices) {
        if (index < count) continue;
        if (index != none) {
            fail(Code::bad_index, layer.indices->place,
                 fmt::format("{} holds the index {}, but {} has {} values", layer.indices->name,
                             static_cast<std::int32_t>(index), layer.values->name, count));
        }
        index = count;
    }
    return true;
}

/// For each corner, the entry that the mapping gives it.
Buffer<std::uint32_t> entry_of_corners(Mapping mapping, const RawMesh& mesh) {
    if (mapping == Mapping::by_position) return Buffer<std::uint32_t>::copy_of(mesh.corners);
    Buffer<std::uint32_t> entries(mesh.corners.size());
    if (mapping == Mapping::by_corner) {
        std::iota(entries.begin(), entries.end(), 0U);
    } else if (mapping == Mapping::by_face) {
        for (std::uint32_t face = 0; face < mesh.face_count(); ++face) {
            std::fill(entries.begin() + mesh.face_start(face), entries.begin() + mesh.face_start(face + 1), face);
        }
    } else {
        std::fill(entries.begin(), entries.end(), 0U);
    }
    return entries;
}

}  // namespace

Layer read_layer(const Record* element, std::string_view values_name, std::string_view indices_name) {
    if (!element) return {};
    Layer layer{.element = element, .mapping = read_mapping(*element)};
    if (layer.mapping == Mapping::absent) return layer;
    layer.values = element->find(values_name);
    // Index is the older name of IndexToDirect.
    if (!indices_name.empty() && element->value_of("ReferenceInformationType").text().starts_with("Index")) {
        layer.indices = element->find(indices_name);
    }
    return layer;
}

std::vector<const Record*> find_elements(const Record& geometry, bool (*wanted)(std::string_view name)) {
    std::vector<const Record*> elements;
    for (const Record& record : geometry.children()) {
        if (record.name.starts_with("LayerElement") && wanted(record.name)) elements.push_back(&record);
    }
    std::ranges::stable_sort(elements, {}, [](const Record* element) { return element->value(0).integer(); });
    return elements;
}

void require_entries(const Layer& layer, std::size_t entries, const RawMesh& mesh) {
    if (layer.mapping == Mapping::by_edge) refuse_mapping(layer);
    const std::size_t needed = entries_needed(layer, mesh);
    if (entries >= needed) return;
    const Record& array = layer.indices ? *layer.indices : *layer.values;
    fail(Code::damaged, array.place,
         fmt::format("{} of mesh \"{}\" has {} entries where {} are needed", array.name, mesh.name, entries, needed));
}

std::size_t remove_end_marks(std::span<std::uint32_t> indices, const Layer& layer, const RawMesh& mesh) {
    if (layer.mapping != Mapping::by_corner || indices.size() < mesh.corners.size()) return 0;
    const auto last_of = [&](std::size_t face) -> std::uint32_t& { return indices[mesh.face_start(face + 1) - 1]; };
    bool is_plain = false;  // An index of -1 alone could also mean "none".
    for (std::size_t face = 0; face < mesh.face_count(); ++face) {
        if (static_cast<std::int32_t>(last_of(face)) >= 0) return 0;
        is_plain |= last_of(face) != none;
    }
    if (!is_plain) return 0;
    for (std::size_t face = 0; face < mesh.face_count(); ++face) last_of(face) = ~last_of(face);
    return mesh.face_count();
}

template <class T>
void map_to_corners(Attribute<T>& attribute, Layer layer, const RawMesh& mesh, const T& missing) {
    Buffer<std::uint32_t>& indices = attribute.indices;
    const bool is_indexed = layer.indices || !indices.empty();
    const std::size_t entries = is_indexed ? indices.size() : attribute.values.size();
    // Some old writers say ByPolygon for ByPolygonVertex, which the array's length reveals.
    if (layer.mapping == Mapping::by_face && entries == mesh.corners.size()) layer.mapping = Mapping::by_corner;
    require_entries(layer, entries, mesh);
    if (!is_indexed) {
        attribute.values.resize(entries_needed(layer, mesh));
        if (layer.mapping != Mapping::by_position) indices = entry_of_corners(layer.mapping, mesh);
        return;
    }
    indices.resize(entries_needed(layer, mesh));
    if (layer.mapping != Mapping::by_corner) {
        Buffer<std::uint32_t> spread = entry_of_corners(layer.mapping, mesh);
        for (std::uint32_t& entry : spread) entry = indices[entry];
        indices = std::move(spread);
    }
    if (layer.indices && resolve_missing(indices, attribute.values.size(), layer)) attribute.values.push_back(missing);
}

template void map_to_corners(Attribute<glm::vec2>&, Layer, const RawMesh&, const glm::vec2&);
template void map_to_corners(Attribute<glm::vec3>&, Layer, const RawMesh&, const glm::vec3&);
template void map_to_corners(Attribute<glm::vec4>&, Layer, const RawMesh&, const glm::vec4&);

Buffer<std::uint32_t> read_numbers(const Layer& layer) {
    Buffer<std::uint32_t> values = read_array<std::uint32_t>(layer.values);
    if (!layer.indices || values.empty()) return values;
    Buffer<std::uint32_t> entries = read_array<std::uint32_t>(layer.indices);
    if (resolve_missing(entries, values.size(), layer)) values.push_back(0);
    for (std::uint32_t& entry : entries) entry = values[entry];
    return entries;
}

Buffer<std::uint32_t> read_face_numbers(const Layer& layer, const RawMesh& mesh) {
    Buffer<std::uint32_t> entries = read_numbers(layer);
    if (entries.empty()) return entries;
    require_entries(layer, entries.size(), mesh);
    if (layer.mapping == Mapping::all_same) return Buffer<std::uint32_t>(mesh.face_count(), entries[0]);
    if (layer.mapping == Mapping::by_face) {
        entries.resize(mesh.face_count());
        return entries;
    }
    // A face takes the number of its first corner.
    const Buffer<std::uint32_t> entry_of = entry_of_corners(layer.mapping, mesh);
    Buffer<std::uint32_t> numbers(mesh.face_count());
    for (std::size_t face = 0; face < numbers.size(); ++face) numbers[face] = entries[entry_of[mesh.face_start(face)]];
    return numbers;
}

}  // namespace kiln::offline::fbx
