// The checks of Model::open.
#include <cmath>
#include <utility>

#include "check_level.hpp"
#include "check_meshes.hpp"
#include "format/level.hpp"
#include "format/model.hpp"
#include "kiln/model.hpp"
#include "reader.hpp"

namespace kiln {
namespace format {
namespace {

OriginRecord read_origin(Reader& reader) {
    const auto records = reader.records<OriginRecord>(origin_tag);
    const auto origin = read_extra<OriginRecord>(records, 0);
    const auto is_finite = [](const Double3& v) {
        return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
    };
    reader.check(is_finite(origin.in_units) && is_finite(origin.in_metres), records.first, "the origin is not finite");
    return origin;
}

void check_nodes(Reader& reader, Records<NodeRecord> nodes, std::span<const Transform> rest_pose) {
    reader.check(rest_pose.size() == nodes.size(), rest_pose.data(), "the rest pose does not match the nodes");
    std::int64_t index = 0;
    for (const auto node : nodes) {
        reader.check_string(node.name, node.place);
        reader.check(node.parent >= -1 && node.parent < index, node.place, "a node precedes its parent");
        ++index;
    }
    for (const Transform& transform : rest_pose) reader.check_finite(transform, &transform);
}

void check_targets(Reader& reader, Records<MeshRecord> meshes, std::size_t morph_count) {
    auto targets = reader.records<TargetRecord>(targets_tag);
    auto deltas = reader.array<MorphDelta>(deltas_tag);
    for (const auto mesh : meshes) {
        std::pair<std::int64_t, float> previous{-1, 0.0F};
        for (const auto target : reader.take(targets, mesh.targets, mesh.place)) {
            reader.check_finite(target.full_weight, target.place);
            const std::pair<std::int64_t, float> key{target.morph, target.full_weight};
            reader.check(target.morph < morph_count && target.full_weight != 0 && previous < key, target.place,
                         "a blend shape does not match its morph");
            for (const MorphDelta& delta : reader.take(deltas, target.deltas, target.place)) {
                reader.check(delta.vertex < mesh.vertex_count, &delta, "a blend shape moves a missing vertex");
            }
            previous = key;
        }
    }
}

void check_rig(Reader& reader, std::span<const Joint> joints, Records<MorphRecord> morphs, std::size_t node_count) {
    for (const Joint& joint : joints) {
        reader.check(joint.node < node_count, &joint, "a joint names a missing node");
        reader.check_finite(joint.inverse_bind, &joint);
    }
    for (const auto morph : morphs) {
        reader.check_string(morph.name, morph.place);
        reader.check(morph.node < node_count, morph.place, "a morph names a missing node");
        reader.check_finite(morph.default_weight, morph.place);
    }
}

/// Four one-byte fields below 127 also read as a finite float, so check_finite() covers a whole struct of values.
void check_materials(Reader& reader, Records<MaterialRecord> materials) {
    auto textures = reader.records<TextureRecord>(textures_tag);
    for (const auto material : materials) {
        reader.check_string(material.name, material.place);
        reader.check_finite(material.values, material.place);
        reader.check(material.values.alpha_mode <= AlphaMode::blend, material.place, "unknown alpha mode",
                     ErrorCode::unsupported);
        for (const auto texture : reader.take(textures, material.textures, material.place)) {
            reader.check_string(texture.path, texture.place);
            const TextureValues& values = texture.values;
            reader.check_finite(values, texture.place, offsetof(TextureValues, offset));
            reader.check(
                values.blend <= BlendMode::overlay && values.wrap_u <= Wrap::mirror && values.wrap_v <= Wrap::mirror,
                texture.place, "unknown blend or wrap mode", ErrorCode::unsupported);
            reader.check(values.mag_filter <= Filter::nearest && values.min_filter <= Filter::nearest &&
                             values.mip_filter <= MipFilter::none && values.color_space <= ColorSpace::srgb &&
                             values.channel <= Channel::automatic,
                         texture.place, "unknown filter, colour space or channel", ErrorCode::unsupported);
            reader.check(values.green <= Green::down, texture.place, "unknown direction of green",
                         ErrorCode::unsupported);
        }
    }
}

void check_instances(Reader& reader, Records<InstanceRecord> instances, std::size_t node_count,
                     Records<MeshRecord> meshes, std::size_t material_count, std::size_t joint_count) {
    auto lists = reader.array<std::uint32_t>(instance_materials_tag);
    for (const auto instance : instances) {
        reader.check(instance.node < node_count && instance.joint < joint_count && instance.mesh < meshes.size() &&
                         instance.materials.count == meshes[instance.mesh].sections.count,
                     instance.place, "an instance does not match its node or mesh");
        for (const std::uint32_t& material : reader.take(lists, instance.materials, instance.place)) {
            reader.check(material < material_count, &material, "an instance names a missing material");
        }
    }
}

}  // namespace
}  // namespace format

Result<Model> Model::open(std::span<const std::byte> bytes) {
    using namespace format;
    Reader reader(bytes, Kind::model,
                  {bounds_tag,
                   nodes_tag,
                   rest_pose_tag,
                   meshes_tag,
                   attributes_tag,
                   sections_tag,
                   instances_tag,
                   instance_materials_tag,
                   materials_tag,
                   textures_tag,
                   joints_tag,
                   morphs_tag,
                   targets_tag,
                   deltas_tag,
                   clip_files_tag,
                   geometry_tag,
                   mesh_extras_tag,
                   encodings_tag,
                   lods_tag,
                   lod_sections_tag,
                   meshlets_tag,
                   meshlet_vertices_tag,
                   meshlet_indices_tag,
                   origin_tag,
                   owners_tag,
                   properties_tag,
                   lights_tag,
                   cameras_tag,
                   colliders_tag,
                   collision_meshes_tag,
                   collision_vertices_tag,
                   collision_indices_tag,
                   references_tag});
    const auto info = reader.records<ModelRecord>(bounds_tag);
    const OriginRecord origin = read_origin(reader);
    const auto nodes = reader.records<NodeRecord>(nodes_tag);
    const auto rest_pose = reader.array<Transform>(rest_pose_tag);
    const auto meshes = reader.records<MeshRecord>(meshes_tag);
    const auto extras = reader.records<MeshExtraRecord>(mesh_extras_tag);
    const auto instances = reader.records<InstanceRecord>(instances_tag);
    const auto materials = reader.records<MaterialRecord>(materials_tag);
    const auto joints = reader.array<Joint>(joints_tag);
    const auto morphs = reader.records<MorphRecord>(morphs_tag);
    const auto clips = reader.records<ClipFileRecord>(clip_files_tag);

    if (reader.check(info.size() == 1, info.first, "the model has no bounds")) {
        reader.check_finite(info[0].bounds, info.first);
    }
    check_nodes(reader, nodes, rest_pose);
    check_rig(reader, joints, morphs, nodes.size());
    check_meshes(reader, meshes, extras, joints.size());
    check_targets(reader, meshes, morphs.size());
    check_materials(reader, materials);
    check_instances(reader, instances, nodes.size(), meshes, materials.size(), joints.size());
    for (const auto clip : clips) {
        reader.check_string(clip.name, clip.place);
        reader.check_string(clip.path, clip.place);
    }
    check_properties(reader, nodes.size(), meshes.size(), materials.size());
    const LevelRecords level = check_level(reader, nodes.size());
    if (reader.error()) return *reader.error();

    Model model;
    model.file_ = bytes.data();
    model.space_ = reader.header().space;
    model.metres_per_unit_ = reader.header().metres_per_unit;
    model.bounds_ = info[0].bounds;
    model.origin_ = origin.in_units;
    model.origin_in_metres_ = origin.in_metres;
    model.node_records_ = nodes;
    model.nodes_ = {bytes.data(), nodes};
    model.rest_pose_ = rest_pose;
    model.meshes_ = {bytes.data(), meshes, extras};
    model.instances_ = {bytes.data(), instances};
    model.materials_ = {bytes.data(), materials};
    model.joints_ = joints;
    model.morphs_ = {bytes.data(), morphs};
    model.clips_ = {bytes.data(), clips};
    model.lights_ = {bytes.data(), level.lights};
    model.cameras_ = {bytes.data(), level.cameras};
    model.colliders_ = {bytes.data(), level.colliders, level.collision_meshes};
    model.references_ = {bytes.data(), level.references};
    return model;
}

}  // namespace kiln
