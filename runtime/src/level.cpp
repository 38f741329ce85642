// Lights, cameras, colliders and references: their checks, and their views.
#include "kiln/level.hpp"

#include "check_level.hpp"
#include "format/level.hpp"

namespace kiln {
namespace format {
namespace {

template <class Record>
Records<Record> records_by_node(Reader& reader, Tag block, std::size_t node_count, bool several_at_a_node = false) {
    const auto records = reader.records<Record>(block);
    std::uint32_t next = 0;
    for (const auto record : records) {
        reader.check(record.node >= next && record.node < node_count, record.place,
                     "a light, camera, collider or reference does not match the nodes");
        next = several_at_a_node ? record.node : record.node + 1;
    }
    return records;
}

template <class Enum>
void check_enum(Reader& reader, std::uint32_t value, Enum last, const void* place) {
    reader.check(value <= static_cast<std::uint32_t>(last), place, "unknown kind of light, camera or collider",
                 ErrorCode::unsupported);
}

Records<CollisionMeshRecord> check_collision_meshes(Reader& reader) {
    const auto meshes = reader.records<CollisionMeshRecord>(collision_meshes_tag);
    auto vertices = reader.array<Float3>(collision_vertices_tag);
    auto indices = reader.array<std::uint32_t>(collision_indices_tag);
    for (const auto mesh : meshes) {
        reader.check(mesh.vertices.count != 0 && mesh.indices.count % 3 == 0, mesh.place,
                     "a collider has no vertices, or a part of a triangle");
        for (const Float3& vertex : reader.take(vertices, mesh.vertices, mesh.place))
            reader.check_finite(vertex, &vertex);
        for (const std::uint32_t& index : reader.take(indices, mesh.indices, mesh.place))
            reader.check(index < mesh.vertices.count, &index, "a collider names a missing vertex");
    }
    return meshes;
}

bool has_geometry(const ColliderRecord& collider) {
    return collider.shape >= static_cast<std::uint32_t>(ColliderShape::hull);
}

}  // namespace

LevelRecords check_level(Reader& reader, std::size_t node_count) {
    const auto lights = records_by_node<LightRecord>(reader, lights_tag, node_count);
    for (const auto light : lights) {
        check_enum(reader, light.type, LightType::directional, light.place);
        reader.check_finite<LightRecord>(light, light.place, offsetof(LightRecord, color));
    }
    const auto cameras = records_by_node<CameraRecord>(reader, cameras_tag, node_count);
    for (const auto camera : cameras) {
        check_enum(reader, camera.projection, Projection::orthographic, camera.place);
        reader.check_finite<CameraRecord>(camera, camera.place, offsetof(CameraRecord, yfov));
    }
    const auto meshes = check_collision_meshes(reader);
    const auto colliders = records_by_node<ColliderRecord>(reader, colliders_tag, node_count, true);
    for (const auto collider : colliders) {
        check_enum(reader, collider.shape, ColliderShape::mesh, collider.place);
        reader.check_finite<ColliderRecord>(collider, collider.place, offsetof(ColliderRecord, rotation));
        reader.check(!has_geometry(collider) || collider.geometry < meshes.size(), collider.place,
                     "a collider names missing triangles");
    }
    const auto references = records_by_node<ReferenceRecord>(reader, references_tag, node_count);
    for (const auto reference : references) reader.check_string(reference.path, reference.place);
    return {lights, cameras, colliders, meshes, references};
}

}  // namespace format

template <>
Light List<Light>::operator[](std::size_t index) const {
    const auto light = format::read_record<format::LightRecord>(records_, index);
    return {.node = light.node,
            .type = static_cast<LightType>(light.type),
            .color = light.color,
            .intensity = light.intensity,
            .range = light.range,
            .inner_cone = light.inner_cone,
            .outer_cone = light.outer_cone,
            .direction = light.direction};
}

template <>
Camera List<Camera>::operator[](std::size_t index) const {
    const auto camera = format::read_record<format::CameraRecord>(records_, index);
    return {.node = camera.node,
            .projection = static_cast<Projection>(camera.projection),
            .yfov = camera.yfov,
            .height = camera.height,
            .aspect = camera.aspect,
            .near_plane = camera.near_plane,
            .far_plane = camera.far_plane,
            .direction = camera.direction,
            .up = camera.up};
}

// The extra records are the collision meshes.
template <>
Collider List<Collider>::operator[](std::size_t index) const {
    using namespace format;
    const auto collider = read_record<ColliderRecord>(records_, index);
    const auto mesh =
        has_geometry(collider) ? read_record<CollisionMeshRecord>(extras_, collider.geometry) : CollisionMeshRecord{};
    return {.node = collider.node,
            .shape = static_cast<ColliderShape>(collider.shape),
            .position = collider.position,
            .rotation = collider.rotation,
            .offset = collider.offset,
            .half_extents = collider.half_extents,
            .radius = collider.radius,
            .half_height = collider.half_height,
            .geometry = collider.geometry,
            .vertices = array_at<Float3>(file_, mesh.vertices),
            .indices = array_at<std::uint32_t>(file_, mesh.indices)};
}

template <>
Reference List<Reference>::operator[](std::size_t index) const {
    const auto reference = format::read_record<format::ReferenceRecord>(records_, index);
    return {reference.node, format::string_at(file_, reference.path)};
}

}  // namespace kiln
