#include <memory>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "container.hpp"
#include "encode_vertices.hpp"
#include "format/model.hpp"
#include "geometry.hpp"
#include "level.hpp"
#include "mesh_extras.hpp"
#include "scene/values.hpp"
#include "stream_container.hpp"
#include "vertex_layout.hpp"
#include "write/stream_model.hpp"
#include "write/write.hpp"

namespace kiln::offline {
namespace {

void add_origin(Container& file, const CookedScene& scene) {
    if (scene.origin == glm::dvec3(0)) return;
    const glm::dvec3 units = scene.origin, metres = units * scene.metres_per_unit;
    file.add(format::origin_tag, format::OriginRecord{{units.x, units.y, units.z}, {metres.x, metres.y, metres.z}});
}

void add_nodes(Container& file, const CookedScene& scene) {
    for (const SceneNode& node : scene.nodes) {
        const std::uint32_t flags = (node.helper ? format::node_helper : 0) | (node.hidden ? format::node_hidden : 0) |
                                    (node.socket ? format::node_socket : 0);
        file.add(format::nodes_tag,
                 format::NodeRecord{file.add_string(node.name), static_cast<std::int32_t>(node.parent), flags});
        file.add(format::rest_pose_tag, stored(node.rest));
    }
}

format::Range add_targets(Container& file, const CookedMesh& mesh) {
    static_assert(sizeof(VertexDelta) == sizeof(MorphDelta) &&
                  offsetof(VertexDelta, normal) == offsetof(MorphDelta, normal));
    std::vector<format::TargetRecord> targets;
    targets.reserve(mesh.targets.size());
    for (const VertexTarget& target : mesh.targets) {
        targets.push_back(
            {file.add_all<VertexDelta>(format::deltas_tag, target.deltas), target.morph, target.full_weight});
    }
    return file.add_all<format::TargetRecord>(format::targets_tag, targets);
}

void add_rig(Container& file, const CookedScene& scene) {
    for (const SkinJoint& joint : scene.joints)
        file.add(format::joints_tag, Joint{stored(joint.inverse_bind), joint.node});
    for (const SceneMorph& morph : scene.morphs) {
        file.add(format::morphs_tag,
                 format::MorphRecord{file.add_string(morph.name), morph.node, morph.default_weight});
    }
    for (const CookedClip& clip : scene.clips) {
        file.add(format::clip_files_tag,
                 format::ClipFileRecord{file.add_string(clip.name),
                                        file.add_string(is_utf8(clip.file) ? clip.file : printable(clip.file))});
    }
}

format::MeshRecord add_mesh(Container& file, const CookedMesh& mesh, const VertexLayout& layout) {
    std::vector<format::AttributeRecord> attributes;
    attributes.reserve(layout.elements.size());
    for (const auto& [a, values] : layout.elements) {
        attributes.push_back(
            {file.add_string(a.name), a.semantic, static_cast<std::uint8_t>(a.set), a.format, 0, a.offset});
    }
    std::vector<Section> sections;
    sections.reserve(mesh.sections.size());
    for (const MeshSection& s : mesh.sections) sections.push_back({s.first_corner, s.corner_count, stored(s.bounds)});

    const format::MeshRecord record{
        .name = file.add_string(mesh.name),
        .attributes = file.add_all<format::AttributeRecord>(format::attributes_tag, attributes),
        .sections = file.add_all<Section>(format::sections_tag, sections),
        .targets = add_targets(file, mesh),
        .vertex_offset = file.reserve(format::geometry_tag, mesh.positions.size() * layout.stride),
        .index_offset = file.reserve(format::geometry_tag, index_bytes_of(mesh)),
        .vertex_count = static_cast<std::uint32_t>(mesh.positions.size()),
        .vertex_stride = layout.stride,
        .index_count = static_cast<std::uint32_t>(mesh.corners.size()),
        .index_size = index_size_of(mesh),
        .bounds = stored(mesh.bounds())};
    file.add(format::meshes_tag, record);
    return record;
}

// By signs, since a determinant underflows at small scales.
std::vector<bool> mirrored_nodes(const CookedScene& scene) {
    std::vector<bool> mirrored;
    for (const SceneNode& node : scene.nodes) {
        const glm::vec3& scale = node.rest.scale;
        const bool own = ((scale.x < 0) != (scale.y < 0)) != (scale.z < 0);
        mirrored.push_back(own != (node.parent != none && mirrored[node.parent]));
    }
    return mirrored;
}

void add_instances(Container& file, const CookedScene& scene) {
    const std::vector<bool> mirrored = mirrored_nodes(scene);
    for (const CookedInstance& instance : scene.instances) {
        const SkinJoint& joint = scene.joints[instance.joint];
        const bool inside_out = mirrored[joint.node] != std::signbit(determinant(stored(joint.inverse_bind)));
        const bool skinned = !scene.meshes[instance.mesh].weights.empty();
        file.add(format::instances_tag,
                 format::InstanceRecord{
                     .node = instance.node,
                     .mesh = instance.mesh,
                     .materials = file.add_all<std::uint32_t>(format::instance_materials_tag, instance.materials),
                     .flags = (inside_out ? format::instance_mirrored : 0) | (skinned ? format::instance_skinned : 0) |
                              (instance.dual_quaternion ? format::instance_dual_quaternion : 0),
                     .joint = instance.joint});
    }
}

void add_material(Container& file, const SceneMaterial& material, const std::vector<Image>& images) {
    std::vector<format::TextureRecord> textures;
    for (const SceneTexture& t : material.textures) {
        if (!images[t.image].path.empty()) textures.push_back({file.add_string(images[t.image].path), t});
    }
    // The value under such a map is usually 1, which without the map would make the whole surface glow, or be metal.
    const auto is_lost = [&](TextureRole role) {
        const auto has_role = [role](const format::TextureRecord& found) { return found.values.role == role; };
        return has_map(material, role) && std::ranges::none_of(textures, has_role);
    };
    MaterialValues values = material;
    if (is_lost(TextureRole::emissive)) values.emissive = {};
    if (is_lost(TextureRole::metallic)) values.metallic = 0;
    file.add(format::materials_tag,
             format::MaterialRecord{.name = file.add_string(material.name),
                                    .textures = file.add_all<format::TextureRecord>(format::textures_tag, textures),
                                    .values = values});
}

std::vector<VertexLayout> layouts_of(const CookedScene& scene) {
    std::vector<std::uint32_t> first_joints(scene.meshes.size(), none);
    for (const CookedInstance& instance : scene.instances) {
        if (first_joints[instance.mesh] == none) first_joints[instance.mesh] = instance.joint;
    }
    const VertexFormat joint_format = joint_format_of(scene);
    std::vector<VertexLayout> layouts(scene.meshes.size());
    for_each_mesh(scene, [&](const CookedMesh& mesh, std::size_t i) {
        layouts[i] = mesh.layout.empty() ? layout_of(mesh, joint_format, scene.influence_sets(mesh))
                                         : encode_vertices(mesh, first_joints[i]);
    });
    return layouts;
}

struct ModelFile {
    Container container;
    Geometry geometry = {};
};

ModelFile lay_out_model(const CookedScene& scene, Container::Bulk bulk) {
    std::vector<VertexLayout> layouts = layouts_of(scene);
    std::vector<MeshletLists> meshlets(std::ranges::any_of(scene.meshes, has_extras) ? scene.meshes.size() : 0);
    if (!meshlets.empty())
        for_each_mesh(scene, [&](const CookedMesh& mesh, std::size_t i) { meshlets[i] = list_meshlets(mesh); });
    std::vector<format::MeshRecord> records(scene.meshes.size());

    const auto describe = [&](Container& file) {
        file.add(format::bounds_tag, stored(scene.bounds));
        add_origin(file, scene);
        add_nodes(file, scene);
        add_rig(file, scene);
        for (std::size_t i = 0; i < records.size(); ++i) records[i] = add_mesh(file, scene.meshes[i], layouts[i]);
        for (std::size_t i = 0; i < meshlets.size(); ++i) add_extras(file, scene.meshes[i], layouts[i], meshlets[i]);
        add_instances(file, scene);
        for (const SceneMaterial& material : scene.materials) add_material(file, material, scene.images);
        add_properties(file, scene);
        add_level(file, scene);
    };
    ModelFile file{{format::Kind::model, scene.space, scene.metres_per_unit, describe, bulk}};
    for (std::size_t i = 0; i < records.size(); ++i)
        file.geometry.add(scene.meshes[i], std::move(layouts[i]), records[i]);
    return file;
}

}  // namespace

Buffer<char> write_model(const CookedScene& scene) {
    ModelFile file = lay_out_model(scene, Container::Bulk::held);
    const std::size_t start = file.container.tables().size();
    parallel_blocks(file.container.size() - start, std::size_t{1} << 20, [&](std::size_t begin, std::size_t end) {
        file.geometry.fill(start + begin, {file.container.at(start + begin), end - begin});
    });
    return file.container.finish();
}

StreamedFile stream_model(const CookedScene& scene) {
    const auto file = std::make_shared<const ModelFile>(lay_out_model(scene, Container::Bulk::streamed));
    const auto fill = [file](std::uint64_t offset, std::span<char> out) {
        const std::span<const char> tables = file->container.tables();
        const std::size_t copied =
            offset < tables.size() ? std::min<std::size_t>(out.size(), tables.size() - offset) : 0;
        if (copied != 0) std::copy_n(&tables[offset], copied, out.data());
        file->geometry.fill(offset + copied, out.subspan(copied));
    };
    const auto write_all = [file, fill](const WriteAt& write) {
        return stream_container(file->container.size(), fill, [&](std::uint64_t offset, std::span<const char> bytes) {
            file->geometry.discard_sources(offset, bytes.size());  // The page cache takes over those pages.
            write(offset, bytes);
        });
    };
    return {file->container.size(), write_all};
}

}  // namespace kiln::offline
