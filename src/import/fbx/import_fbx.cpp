#include "common/far_meshes.hpp"
#include "fbx/clips.hpp"
#include "fbx/instances.hpp"
#include "fbx/level.hpp"
#include "fbx/skins.hpp"
#include "fbx/skipped.hpp"
#include "fbx/space.hpp"
#include "import/import.hpp"
#include "scene/limits.hpp"
#include "scene/srgb.hpp"

namespace kiln::offline {

Scene import_fbx(const Source& source, const ImportOptions& options, Warnings& warnings) {
    using namespace fbx;
    const Document document = read_document(source.input, options.encoding, warnings);
    const Objects objects = read_objects(document, warnings);
    const std::vector<Take> takes = read_takes(objects);
    std::vector<Timeline> timelines;
    timelines.reserve(takes.size());
    Budget samples = Budget::of_samples(source.input.size());
    for (const Take& take : takes) {
        timelines.push_back(read_timeline(objects, take, options));
        samples.spend(timelines.back().frames.size() * (take.channels.size() / 3 + 1));
    }
    Hierarchy hierarchy = read_hierarchy(
        objects, [&](ObjectIndex model) { return has_non_uniform_scale(objects, takes, timelines, model, samples); });
    const SpaceChange space = read_space_change(objects, hierarchy, options.source_up);
    const MeshPlan plan = plan_meshes(objects, space.mesh_matrix(), hierarchy);

    Scene scene;
    scene.source_metres_per_unit = space.unit;
    Warnings of_level, of_motion, of_skipped;  // Apart, so that their order does not depend on the threads.
    PropertyKeeper keeper(source.input.size(), of_level);
    std::vector<Geometry> geometries;
    LevelAnimation level;
    side_by_side(
        objects.size(), [&] { geometries = read_geometries(document, plan.meshes, warnings); },
        [&] {
            scene.nodes = convert_nodes(hierarchy, space);
            scene.source.z_up_nodes = has_z_up_nodes(objects, hierarchy, space);
            level = add_level(objects, hierarchy, space, takes, keeper, scene);
            warn_about_skipped(objects, of_skipped);
        });
    add_instances(objects, plan.uses, geometries, keeper, scene);
    if (objects.exporter == Exporter::blender) state_green(Green::up, scene.materials);
    scene.meshes.reserve(geometries.size());
    for (Geometry& geometry : geometries) scene.meshes.push_back(std::move(geometry.mesh));
    add_mesh_properties(objects, plan, keeper, scene);
    warnings.merge(of_level);
    if (objects.exporter == Exporter::blender) {  // It writes vertex colours as sRGB by default.
        for (RawMesh& mesh : scene.meshes) {
            for (Attribute<glm::vec4>& colors : mesh.color_sets) decode_srgb(colors.values);
        }
    }
    std::vector<SharedSkin> shared_skins;
    side_by_side(
        objects.size(), [&] { shared_skins = add_skins(objects, hierarchy, plan, space, scene, warnings); },
        [&] {
            const std::vector<WeightProperty> weights = add_shapes(objects, hierarchy, plan, scene, of_motion);
            if (!options.clips) return;
            scene.clips = make_clips({objects, hierarchy, space, weights, level.values}, takes, timelines, of_motion);
        });
    warnings.merge(of_motion);
    aim_nodes(level.aims, samples, scene);
    separate_skin_instances(shared_skins, objects.exporter, samples, scene);
    recentre_far_meshes(scene, 1, [&](std::size_t mesh) { return read_precise_positions(plan.meshes[mesh]); });
    warnings.merge(of_skipped);
    return scene;
}

}  // namespace kiln::offline
