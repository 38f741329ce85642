#include "files.hpp"

#include <fmt/core.h>

#include <numeric>

#include "cook/cook.hpp"
#include "plan.hpp"
#include "read/read.hpp"
#include "write/classic_files.hpp"

namespace kiln::offline {
namespace {

void warn_about_meshes(const CookedScene& scene, Warnings& warnings) {
    const auto lost = [&](const char* what, const char* hint = "native output keeps them") {
        warnings.add({Code::classic_limit, fmt::format("classic files have no {}", what), hint});
    };
    for (const CookedMesh& mesh : scene.meshes) {
        if (!mesh.targets.empty()) lost("blend shapes, so a mesh stays as their default weights shape it");
        if (!mesh.color_sets.empty()) lost("vertex colours");
        if (mesh.uv_sets.size() > 1) lost("UV sets but the first");
    }
    if (const glm::dvec3& origin = scene.origin; origin != glm::dvec3(0)) {
        warnings.add({Code::classic_limit,
                      fmt::format("classic files have no origin, so the model is moved from ({}, {}, {}) to zero",
                                  origin.x, origin.y, origin.z),
                      "native output keeps the offset"});
    }
    for (const CookedInstance& instance : scene.instances) {
        if (scene.nodes[instance.node].hidden) lost("hidden meshes, so one is drawn", "delete it from the source");
        if (instance.dual_quaternion) lost("dual-quaternion skins, so the engine blends one linearly");
    }
}

void warn_about_level(const CookedScene& scene, Warnings& warnings) {
    const auto lost = [&](const char* what, std::size_t count) {
        if (count == 0) return;
        warnings.add({.code = Code::classic_limit,
                      .message = fmt::format("classic files have no {}", what),
                      .hint = "native output keeps them",
                      .count = count});
    };
    std::size_t properties = scene.properties.size();
    for (const SceneNode& node : scene.nodes) properties += node.properties.size();
    for (const CookedMesh& mesh : scene.meshes) properties += mesh.properties.size();
    for (const SceneMaterial& material : scene.materials) properties += material.properties.size();
    lost("properties", properties);
    lost("lights", scene.lights.size());
    lost("cameras", scene.cameras.size());
    lost("colliders", scene.colliders.size());
    lost("references to other models", scene.references.size());
}

OutputFile mesh_file(const CookedScene& scene, const ClassicModel& model, const Job& job) {
    if (model.bones.size() > max_bones(job.options)) {
        throw Failure(
            {Code::classic_limit,
             fmt::format("it needs {} bones, as every node counts, and the engine's limit is {}", model.bones.size(),
                         max_bones(job.options)),
             "remove nodes, or raise MAX_MODEL_TRANSFORMS in the engine and its shaders and pass --max-bones"});
    }
    return {job.plan.output / to_path(job.plan.stem + ".mesh"), OutputKind::mesh,
            write_classic_mesh(scene, model, has_parts(job.options))};
}

/// The old converters write a source's first take, so game code knows that one by the plain name.
OutputFile clip_file(const CookedClip& clip, bool is_first, const ClassicModel& model, const Job& job) {
    if (clip.additive || !clip.root_motion.empty()) {
        throw Failure(
            {Code::classic_limit,
             fmt::format("clip \"{}\" {}, and a classic clip holds only whole poses", clip.name,
                         clip.additive ? "is additive" : "has extracted root motion"),
             clip.additive ? "take additive out of its [[clip]] rule" : "use keep or in-place in its [[clip]] rule"});
    }
    if (const std::size_t frames = classic_frame_count(clip); frames > max_frames(job.options)) {
        throw Failure({Code::classic_limit,
                       fmt::format("take \"{}\" has {} frames, and the engine's limit is {}", clip.take, frames,
                                   max_frames(job.options)),
                       "lower --fps, leave clips out with --only mesh,materials, or raise MAX_MODEL_KEYFRAMES in the "
                       "engine and its shaders and pass --max-frames"});
    }
    const std::filesystem::path name =
        is_first ? to_path(job.plan.stem + ".clip") : to_path(clip.file).replace_extension("clip");
    return {job.plan.output / name, OutputKind::clip, write_classic_clip(clip, model)};
}

ClassicModel bones_of(const Skeleton& skeleton) {
    ClassicModel model{.nodes = skeleton.rig.nodes,
                       .bone_of_node = std::vector<std::uint32_t>(skeleton.rig.nodes.size())};
    for (const std::string& name : skeleton.bone_names) model.bones.push_back({name});
    std::iota(model.bone_of_node.begin(), model.bone_of_node.end(), 0U);
    return model;
}

Skeleton skeleton_in_mesh(const CookOptions& options, Inputs& inputs) {
    Skeleton skeleton{.rig = read_classic_bones(inputs.open(options.skeleton))};
    for (SceneNode& node : skeleton.rig.nodes) {
        skeleton.bone_names.push_back(node.name);
        node.name = printable(options.import.encoding.decode(node.name));
    }
    if (options.import.source_metres_per_unit != 1)
        skeleton.rig.metres_per_unit = options.import.source_metres_per_unit;
    return skeleton;
}

}  // namespace

Skeleton load_classic_skeleton(const SourceFormats& sources, const CookOptions& options, Inputs& inputs) {
    if (is_classic_mesh(options.skeleton)) return skeleton_in_mesh(options, inputs);
    Report report{.source = options.skeleton};  // The model's own cook reports these warnings.
    const CookedScene scene = cook(sources, options, nullptr, to_text(options.skeleton.stem()), inputs, report);
    if (scene.nodes.empty() || sources.of(options.skeleton).only_clips) {
        throw Failure({Code::skeleton_mismatch,
                       "--skeleton takes a model or a skeleton, and this file has no mesh and no hierarchy",
                       "name the character's .mesh or its source"});
    }

    const ClassicModel model = arrange_classic(scene, true);
    Skeleton skeleton{.rig = {.nodes = model.nodes,
                              .morphs = scene.morphs,
                              .vertex_bounds = std::vector<Box>(model.nodes.size()),
                              .skins = std::vector<bool>(model.nodes.size(), false),
                              .size = glm::distance(scene.bounds.lower, scene.bounds.upper),
                              .metres_per_unit = scene.metres_per_unit}};
    for (const ClassicBone& bone : model.bones) skeleton.bone_names.push_back(bone.name);
    for (SceneMorph& morph : skeleton.rig.morphs) {
        const std::uint32_t bone = model.bone_of_node[morph.node];
        morph.node = bone != none ? bone : 0;
    }
    for (std::size_t i = 0; i < scene.instances.size(); ++i) {
        const bool skinned = !scene.meshes[scene.instances[i].mesh].weights.empty();
        for (const auto& [joint, bone] : model.placements[i].bone_of_joint) {
            if (skinned && !model.nodes[bone].helper) skeleton.rig.skins[bone] = true;
            skeleton.rig.vertex_bounds[bone].add(glm::vec3(0));  // Binding asks only which nodes have any.
        }
    }
    if (!scene.instances.empty()) return skeleton;
    const Rig bare = skeleton_rig(scene);
    skeleton.rig.size = bare.size;
    for (std::size_t node = 0; node < scene.nodes.size(); ++node) {
        if (const std::uint32_t bone = model.bone_of_node[node]; bone != none) {
            skeleton.rig.skins[bone] = bare.skins[node];
            skeleton.rig.vertex_bounds[bone] = bare.vertex_bounds[node];
        }
    }
    return skeleton;
}

std::vector<OutputFile> classic_files(const CookedScene& scene, const Job& job, const Skeleton* skeleton,
                                      Warnings& warnings) {
    const ConvertOptions& options = job.options;
    const ClassicModel model = skeleton ? bones_of(*skeleton) : arrange_classic(scene, is_animated(job.plan));
    const bool has_mesh = !scene.instances.empty();
    if (!has_mesh && scene.clips.empty() && scene.has_markers) {
        throw Failure({Code::nothing_to_cook,
                       "the file has no triangles and no animation, which is all that classic files hold",
                       "native output keeps its nodes, lights, cameras and colliders"});
    }
    std::vector<OutputFile> files;
    for (const CookedClip& clip : std::span(scene.clips).first(options.clips ? scene.clips.size() : 0)) {
        files.push_back(clip_file(clip, files.empty(), model, job));
        if (!clip.visibility_tracks.empty()) {
            warnings.add({Code::classic_limit, "classic clips cannot hide or show nodes", "native output keeps that"});
        }
        if (!clip.events.empty()) {
            warnings.add({Code::classic_limit, "classic clips have no events", "native output keeps them"});
        }
        if (!clip.curves.empty()) {
            warnings.add({.code = Code::classic_limit,
                          .message = "classic clips cannot animate lights, cameras or properties",
                          .hint = "native output keeps those curves",
                          .count = clip.curves.size()});
        }
        if (clip.weight_tracks.empty()) continue;
        warnings.add({Code::classic_limit, "classic clips cannot move blend shapes", "native output keeps that"});
    }
    if (skeleton && std::ranges::all_of(skeleton->rig.vertex_bounds, &Box::empty)) {
        warnings.add({Code::skeleton_mismatch, "the skeleton's vertices have no weights, so engines cannot animate it",
                      "convert its source again, in one command with its clips"});
    }
    if (has_mesh && options.mesh) {
        files.push_back(mesh_file(scene, model, job));
        warn_about_meshes(scene, warnings);
    }
    if (!skeleton && options.mesh) warn_about_level(scene, warnings);

    return files;
}

}  // namespace kiln::offline
