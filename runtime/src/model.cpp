// Views of a model that has been checked.
#include "kiln/model.hpp"

#include "format/model.hpp"
#include "records.hpp"
#include "shared/matrices.hpp"
#include "shared/vertex.hpp"

namespace kiln {

template <>
Node List<Node>::operator[](std::size_t index) const {
    const auto node = format::read_record<format::NodeRecord>(records_, index);
    return {format::string_at(file_, node.name),     node.parent,
            (node.flags & format::node_helper) != 0, (node.flags & format::node_hidden) != 0,
            (node.flags & format::node_socket) != 0, {file_, static_cast<std::uint32_t>(index)}};
}

template <>
VertexAttribute List<VertexAttribute>::operator[](std::size_t index) const {
    const auto record = format::read_record<format::AttributeRecord>(records_, index);
    const auto encoding = format::read_extra<format::EncodingRecord>(extras_, index);
    const std::string_view name = format::string_at(file_, record.name);
    return {record.semantic, record.set,    record.format, record.offset, name,
            encoding.scale,  encoding.bias, encoding.error};
}

template <>
Lod List<Lod>::operator[](std::size_t index) const {
    const auto lod = format::read_record<format::LodRecord>(records_, index);
    return {lod.error, format::array_at<Section>(file_, lod.sections)};
}

template <>
Mesh List<Mesh>::operator[](std::size_t index) const {
    const auto mesh = format::read_record<format::MeshRecord>(records_, index);
    const auto extra = format::read_extra<format::MeshExtraRecord>(extras_, index);
    const std::size_t all_indices = std::size_t{mesh.index_count} + extra.lod_index_count;
    return {.name = format::string_at(file_, mesh.name),
            .layout = {file_, format::records_at(file_, format::attributes_tag, mesh.attributes),
                       format::records_at(file_, format::encodings_tag, extra.encodings)},
            .vertex_bytes = {file_ + mesh.vertex_offset, std::size_t{mesh.vertex_count} * mesh.vertex_stride},
            .vertex_count = mesh.vertex_count,
            .vertex_stride = mesh.vertex_stride,
            .index_bytes = {file_ + mesh.index_offset, all_indices * mesh.index_size},
            .index_count = mesh.index_count,
            .index_size = mesh.index_size,
            .sections = format::array_at<Section>(file_, mesh.sections),
            .bounds = mesh.bounds,
            .targets = {file_, format::records_at(file_, format::targets_tag, mesh.targets)},
            .lods = {file_, format::records_at(file_, format::lods_tag, extra.lods)},
            .lod_vertex_count = extra.lod_vertex_count,
            .meshlets = format::array_at<Meshlet>(file_, extra.meshlets),
            .meshlet_vertices = format::array_at<std::uint32_t>(file_, extra.meshlet_vertices),
            .meshlet_indices = format::array_at<std::uint8_t>(file_, extra.meshlet_indices),
            .owner = {file_, static_cast<std::uint32_t>(index)}};
}

template <>
Instance List<Instance>::operator[](std::size_t index) const {
    const auto instance = format::read_record<format::InstanceRecord>(records_, index);
    return {.node = instance.node,
            .mesh = instance.mesh,
            .materials = format::array_at<std::uint32_t>(file_, instance.materials),
            .mirrored = (instance.flags & format::instance_mirrored) != 0,
            .skinned = (instance.flags & format::instance_skinned) != 0,
            .joint = instance.joint,
            .dual_quaternion = (instance.flags & format::instance_dual_quaternion) != 0};
}

template <>
MorphTarget List<MorphTarget>::operator[](std::size_t index) const {
    const auto target = format::read_record<format::TargetRecord>(records_, index);
    return {target.morph, target.full_weight, format::array_at<MorphDelta>(file_, target.deltas)};
}

template <>
Morph List<Morph>::operator[](std::size_t index) const {
    const auto morph = format::read_record<format::MorphRecord>(records_, index);
    return {format::string_at(file_, morph.name), morph.node, morph.default_weight};
}

template <>
ClipFile List<ClipFile>::operator[](std::size_t index) const {
    const auto clip = format::read_record<format::ClipFileRecord>(records_, index);
    return {format::string_at(file_, clip.name), format::string_at(file_, clip.path)};
}

template <>
Texture List<Texture>::operator[](std::size_t index) const {
    auto texture = format::read_record<format::TextureRecord>(records_, index);
    if (records_.record_size <= format::version1_record_size(format::textures_tag)) {
        texture.values.color_space = default_color_space(texture.values.role);
        texture.values.channel = default_channel(texture.values.role);
    }
    return {texture.values, format::string_at(file_, texture.path)};
}

namespace {

/// Format version 1 has no alpha mode, and the runtime reads no images. A mask draws both opaque and cut-out ones.
AlphaMode version1_alpha_mode(const Material& material) {
    if (material.opacity < 1 || material.texture(TextureRole::opacity) || material.texture(TextureRole::transparency))
        return AlphaMode::blend;
    const std::optional<Texture> base = material.texture(TextureRole::diffuse);
    const bool may_have_alpha = base && !base->path.ends_with(".jpg") && !base->path.ends_with(".jpeg");
    return may_have_alpha ? AlphaMode::mask : AlphaMode::opaque;
}

}  // namespace

template <>
Material List<Material>::operator[](std::size_t index) const {
    const auto record = format::read_record<format::MaterialRecord>(records_, index);
    Material material{record.values,
                      format::string_at(file_, record.name),
                      {file_, format::records_at(file_, format::textures_tag, record.textures)}};
    material.states_alpha_mode = records_.record_size > format::version1_record_size(format::materials_tag);
    material.owner = {file_, static_cast<std::uint32_t>(index)};
    if (!material.states_alpha_mode) material.alpha_mode = version1_alpha_mode(material);
    return material;
}

std::optional<Texture> Material::texture(TextureRole role) const {
    for (const Texture& layer : textures) {
        if (layer.role == role) return layer;
    }
    return std::nullopt;
}

std::optional<VertexAttribute> Mesh::attribute(Semantic semantic, std::uint32_t set) const {
    for (const VertexAttribute& candidate : layout) {
        if (candidate.semantic == semantic && candidate.set == set) return candidate;
    }
    return std::nullopt;
}

Float4 Mesh::read(const VertexAttribute& attribute, std::uint32_t vertex) const {
    if (vertex >= vertex_count || std::uint64_t{attribute.offset} + format::size_of(attribute.format) > vertex_stride) {
        detail::abort_on_misuse("Mesh::read is out of range", "the mesh has no such vertex or attribute");
    }
    return format::load(attribute, &vertex_bytes[std::size_t{vertex} * vertex_stride + attribute.offset]);
}

std::uint32_t Mesh::index(std::uint32_t position) const {
    if (std::uint64_t{position} * index_size >= index_bytes.size()) {
        detail::abort_on_misuse("Mesh::index is out of range", "the index buffer is shorter");
    }
    return index_size == 2 ? reinterpret_cast<const std::uint16_t*>(index_bytes.data())[position]
                           : reinterpret_cast<const std::uint32_t*>(index_bytes.data())[position];
}

std::optional<std::uint32_t> Model::find_node(std::string_view name) const {
    for (std::uint32_t i = 0; i < nodes_.size(); ++i) {
        if (nodes_[i].name == name) return i;
    }
    return std::nullopt;
}

Status Model::to_model_space(std::span<const Transform> pose, std::span<Matrix> matrices) const {
    const detail::RecordSpan nodes = node_records_;
    if (pose.size() < nodes.count || matrices.size() < nodes.count) {
        return Error{ErrorCode::no_room, "Model::to_model_space needs a transform and a matrix for each node"};
    }
    format::to_matrices(pose.data(), nodes.count, matrices.data());

    // This loop runs in every frame, so it reads the one field in place. Nodes too short to hold it are all roots.
    constexpr std::size_t parent_offset = offsetof(format::NodeRecord, parent);
    if (nodes.record_size <= parent_offset) return {};
    for (std::size_t i = 0; i < nodes.count; ++i) {
        std::int32_t parent = 0;
        std::memcpy(&parent, format::place_of(nodes, i) + parent_offset, sizeof parent);
        if (parent >= 0) format::multiply(matrices[static_cast<std::size_t>(parent)], matrices[i], matrices[i]);
    }
    return {};
}

}  // namespace kiln
