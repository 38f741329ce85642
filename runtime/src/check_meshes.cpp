#include "check_meshes.hpp"

#include <algorithm>

#include "shared/vertex.hpp"

namespace kiln::format {
namespace {

template <class Index>
bool indices_below(std::span<const std::byte> bytes, std::uint32_t vertex_count) {
    if (vertex_count == 0) return bytes.empty();
    const auto last = static_cast<Index>(std::min<std::uint32_t>(vertex_count - 1, static_cast<Index>(-1)));
    const std::span indices(reinterpret_cast<const Index*>(bytes.data()), bytes.size() / sizeof(Index));
    Index beyond = 0;  // No early exit, so that the loop vectorises.
    for (const Index index : indices) beyond |= static_cast<Index>(index > last);
    return beyond == 0;
}

void check_layout(Reader& reader, const Located<MeshRecord>& mesh, Records<AttributeRecord> attributes) {
    bool has_position = false;
    for (const auto attribute : attributes) {
        reader.check_string(attribute.name, attribute.place);
        const std::uint64_t size = size_of(attribute.format);
        reader.check(size != 0, attribute.place, "unknown vertex format", ErrorCode::unsupported);
        reader.check(attribute.offset % 4 == 0 && attribute.offset + size <= mesh.vertex_stride, attribute.place,
                     "an attribute lies outside its vertex");
        has_position |= attribute.semantic == Semantic::position && attribute.set == 0;
    }
    reader.check(has_position && mesh.vertex_stride % 4 == 0, mesh.place, "a mesh has no usable positions");
}

/// Only positions and UVs may be scaled: a scaled joint index could lie outside the palette.
void check_encodings(Reader& reader, Records<AttributeRecord> attributes, Records<EncodingRecord> encodings) {
    if (encodings.empty()) return;
    if (!reader.check(encodings.size() == attributes.size(), encodings.first, "a layout does not match its scales"))
        return;
    for (std::size_t i = 0; i < encodings.size(); ++i) {
        const auto encoding = encodings[i];
        const Float3 &s = encoding.scale, &b = encoding.bias;
        reader.check_finite(s, encoding.place);
        reader.check_finite(b, encoding.place);
        reader.check_finite(encoding.error, encoding.place);
        reader.check(is_scaled(attributes[i].semantic, attributes[i].format) ||
                         (s.x == 1 && s.y == 1 && s.z == 1 && b.x == 0 && b.y == 0 && b.z == 0),
                     encoding.place, "an attribute of this kind has no scale", ErrorCode::unsupported);
    }
}

template <class Index>
std::uint32_t last_joint(std::span<const std::byte> vertices, std::size_t offset, std::size_t stride) {
    Index last = 0;
    for (std::size_t at = offset; at < vertices.size(); at += stride) {
        for (std::size_t i = 0; i < 4; ++i) last = std::max(last, reinterpret_cast<const Index*>(&vertices[at])[i]);
    }
    return last;
}

bool joints_below(std::span<const std::byte> vertices, const AttributeRecord& joints, std::size_t stride,
                  std::size_t count) {
    if (joints.format == VertexFormat::uint8x4)
        return last_joint<std::uint8_t>(vertices, joints.offset, stride) < count;
    if (joints.format == VertexFormat::uint16x4)
        return last_joint<std::uint16_t>(vertices, joints.offset, stride) < count;
    // Mesh::read() gives floats, which are exact below 2^24. A float's bits ascend with its value, and those of
    // negative numbers and NaNs come last.
    const auto limit = static_cast<std::uint32_t>(std::min<std::size_t>(count, 1 << 24));
    return last_joint<std::uint32_t>(vertices, joints.offset, stride) <
           (joints.format == VertexFormat::float4 ? std::bit_cast<std::uint32_t>(static_cast<float>(limit)) : limit);
}

void check_skinning(Reader& reader, const Located<MeshRecord>& mesh, Records<AttributeRecord> attributes,
                    std::span<const std::byte> vertices, std::size_t joint_count) {
    using enum VertexFormat;
    std::size_t sets = 0;
    for (const auto attribute : attributes) {
        if (attribute.semantic != Semantic::joints) continue;
        const VertexFormat format = attribute.format;
        reader.check(++sets <= max_influence_sets &&
                         (format == uint8x4 || format == uint16x4 || format == uint32x4 || format == float4),
                     attribute.place, "unknown layout of joints", ErrorCode::unsupported);
        if (reader.error()) return;
        reader.check(vertices.empty() || joints_below(vertices, attribute, mesh.vertex_stride, joint_count),
                     attribute.place, "a vertex names a missing joint");
    }
}

void check_sections(Reader& reader, std::span<const Section> sections, std::uint64_t index_count) {
    for (const Section& section : sections) {
        reader.check(section.first_index % 3 == 0 && section.index_count % 3 == 0 &&
                         std::uint64_t{section.first_index} + section.index_count <= index_count,
                     &section, "a section lies outside its mesh");
        reader.check_finite(section.bounds, &section);
    }
}

void check_meshlets(Reader& reader, const Located<MeshRecord>& mesh, std::span<const Meshlet> meshlets,
                    std::span<const std::uint32_t> vertices, std::span<const std::uint8_t> indices) {
    reader.check(indices_below<std::uint32_t>(std::as_bytes(vertices), mesh.vertex_count), mesh.place,
                 "a meshlet names a missing vertex");
    std::uint64_t end = 0;
    for (const Meshlet& meshlet : meshlets) {
        reader.check_finite(meshlet.center, &meshlet);
        reader.check_finite(meshlet.radius, &meshlet);
        reader.check_finite(meshlet.cone_axis, &meshlet);
        reader.check_finite(meshlet.cone_cutoff, &meshlet);
        const bool in_order = meshlet.first_index >= end && meshlet.first_index % 3 == 0;
        end = std::uint64_t{meshlet.first_index} + meshlet.index_count;
        reader.check(
            in_order && end <= indices.size() && meshlet.index_count % 3 == 0 &&
                meshlet.index_count <= 3 * max_meshlet_triangles && meshlet.vertex_count <= max_meshlet_vertices &&
                std::uint64_t{meshlet.first_vertex} + meshlet.vertex_count <= vertices.size() &&
                indices_below<std::uint8_t>(std::as_bytes(indices.subspan(meshlet.first_index, meshlet.index_count)),
                                            meshlet.vertex_count),
            &meshlet, "a meshlet lies outside its mesh");
    }
}

void check_extras(Reader& reader, Records<MeshRecord> meshes, Records<MeshExtraRecord> extras) {
    auto lods = reader.records<LodRecord>(lods_tag);
    auto sections = reader.array<Section>(lod_sections_tag);
    auto meshlets = reader.array<Meshlet>(meshlets_tag);
    auto vertices = reader.array<std::uint32_t>(meshlet_vertices_tag);
    auto indices = reader.array<std::uint8_t>(meshlet_indices_tag);
    for (std::size_t i = 0; i < extras.size(); ++i) {
        const auto mesh = meshes[i];
        const auto extra = extras[i];
        const std::uint64_t index_count = std::uint64_t{mesh.index_count} + extra.lod_index_count;
        reader.check(index_count <= UINT32_MAX && index_count % 3 == 0 &&
                         extra.meshlet_indices.count == (extra.meshlets.count == 0 ? 0 : index_count),
                     extra.place, "a mesh's buffers are malformed");
        for (const auto lod : reader.take(lods, extra.lods, extra.place)) {
            reader.check_finite(lod.error, lod.place);
            reader.check(lod.sections.count == mesh.sections.count, lod.place, "a level does not match its mesh");
            check_sections(reader, reader.take(sections, lod.sections, lod.place), index_count);
        }
        check_meshlets(reader, mesh, reader.take(meshlets, extra.meshlets, extra.place),
                       reader.take(vertices, extra.meshlet_vertices, extra.place),
                       reader.take(indices, extra.meshlet_indices, extra.place));
    }
}

}  // namespace

void check_meshes(Reader& reader, Records<MeshRecord> meshes, Records<MeshExtraRecord> extras,
                  std::size_t joint_count) {
    if (!reader.check(extras.empty() || extras.size() == meshes.size(), extras.first,
                      "the meshes do not match their extras")) {
        return;
    }
    auto attributes = reader.records<AttributeRecord>(attributes_tag);
    auto encodings = reader.records<EncodingRecord>(encodings_tag);
    auto sections = reader.array<Section>(sections_tag);
    auto geometry = reader.array<std::byte>(geometry_tag);
    for (std::size_t i = 0; i < meshes.size(); ++i) {
        const auto mesh = meshes[i];
        const auto extra = read_extra<MeshExtraRecord>(extras, i);
        reader.check_string(mesh.name, mesh.place);
        reader.check_finite(mesh.bounds, mesh.place);
        const auto layout = reader.take(attributes, mesh.attributes, mesh.place);
        check_layout(reader, mesh, layout);
        check_encodings(reader, layout, reader.take(encodings, extra.encodings, mesh.place));
        check_sections(reader, reader.take(sections, mesh.sections, mesh.place), mesh.index_count);
        if (!reader.check((mesh.index_size == 2 || mesh.index_size == 4) && mesh.index_count % 3 == 0 &&
                              mesh.vertex_offset % alignment == 0 && mesh.index_offset % alignment == 0,
                          mesh.place, "a mesh's buffers are malformed")) {
            return;
        }
        const auto vertices = reader.take(geometry, mesh.vertex_offset,
                                          std::uint64_t{mesh.vertex_count} * mesh.vertex_stride, mesh.place);
        check_skinning(reader, mesh, layout, vertices, joint_count);
        const std::uint64_t index_count = std::uint64_t{mesh.index_count} + extra.lod_index_count;
        const auto indices = reader.take(geometry, mesh.index_offset, index_count * mesh.index_size, mesh.place);
        const auto below = mesh.index_size == 2 ? indices_below<std::uint16_t> : indices_below<std::uint32_t>;
        const auto full = static_cast<std::size_t>(
            std::min<std::uint64_t>(indices.size(), std::uint64_t{mesh.index_count} * mesh.index_size));
        reader.check(extra.lod_vertex_count <= mesh.vertex_count &&
                         below(indices.first(full), mesh.vertex_count - extra.lod_vertex_count) &&
                         below(indices.subspan(full), mesh.vertex_count),
                     mesh.place, "an index is past the last vertex");
    }
    check_extras(reader, meshes, extras);
}

}  // namespace kiln::format
