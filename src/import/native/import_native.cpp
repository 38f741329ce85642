// Cooked files as sources, for conversion to another output format. They are read through the runtime.
#include <glm/gtc/quaternion.hpp>
#include <glm/matrix.hpp>
#include <map>

#include "import/import.hpp"
#include "import/open_cooked.hpp"
#include "scene/basis.hpp"
#include "scene/rig.hpp"
#include "scene/values.hpp"

namespace kiln::offline {
namespace {

template <class View>
Opened<View> open_input(const Input& input) {
    Buffer<char> bytes = input.read_all();
    const auto refusal = [](const Error& error) {
        return Failure({Code::damaged, error.message, "cook it again from its source", Place::offset(error.offset)});
    };
    if (const Result<void> verified = verify(std::as_bytes(std::span(bytes))); !verified)
        throw refusal(verified.error());
    if constexpr (std::is_same_v<View, Model>) {
        if (std::optional<Opened<Model>> model = open_compressed(bytes)) return std::move(*model);
    }
    const Result<View> view = View::open(std::as_bytes(std::span(bytes)));
    if (!view) throw refusal(view.error());
    return {std::move(bytes), *view};
}

void add_weights(const Mesh& from, RawMesh& mesh) {
    mesh.weights.starts = {0};
    for (std::uint32_t i = 0; i < from.vertex_count; ++i) {
        for (std::uint32_t set = 0; from.attribute(Semantic::joints, set); ++set) {
            const std::optional<VertexAttribute> shares = from.attribute(Semantic::weights, set);
            const glm::vec4 joints = loaded(from.read(*from.attribute(Semantic::joints, set), i));
            const glm::vec4 weights = shares ? loaded(from.read(*shares, i)) : glm::vec4(0);
            for (int k = 0; k < 4; ++k) {
                if (weights[k] != 0)
                    mesh.weights.influences.push_back({static_cast<std::uint32_t>(joints[k]), weights[k]});
            }
        }
        mesh.weights.starts.push_back(static_cast<std::uint32_t>(mesh.weights.influences.size()));
    }
}

RawMesh mesh_of(const Mesh& from, Space space, bool skinned) {
    RawMesh mesh{.name = std::string(from.name), .properties = read_properties(from.properties())};
    for (const VertexAttribute& attribute : from.layout) {
        // An exact layout may hold its sets in any order, and skip some.
        while (attribute.semantic == Semantic::uv && mesh.uv_sets.size() <= attribute.set)
            mesh.uv_sets.push_back({"", {from.vertex_count, glm::vec2(0)}});
        while (attribute.semantic == Semantic::color && mesh.color_sets.size() <= attribute.set)
            mesh.color_sets.push_back({"", {from.vertex_count, glm::vec4(1)}});
        for (std::uint32_t i = 0; i < from.vertex_count; ++i) {
            const glm::vec4 value = loaded(from.read(attribute, i));
            if (attribute.semantic == Semantic::position) mesh.positions.push_back(value);
            if (attribute.semantic == Semantic::normal) mesh.normals.values.push_back(value);
            if (attribute.semantic == Semantic::color) mesh.color_sets[attribute.set].values[i] = value;
            if (attribute.semantic != Semantic::uv) continue;
            mesh.uv_sets[attribute.set].values[i] = {value.x, space == Space::opengl ? value.y : 1 - value.y};
        }
    }
    for (std::uint32_t slot = 0; slot < from.sections.size(); ++slot) {
        for (std::uint32_t i = 0; i < from.sections[slot].index_count; ++i) {
            mesh.corners.push_back(from.index(from.sections[slot].first_index + i));
            if (i % 3 == 0) mesh.face_slots.push_back(slot);
        }
    }
    if (skinned) add_weights(from, mesh);
    for (const MorphTarget& target : from.targets) {
        mesh.targets.push_back({target.morph, target.full_weight, {}, true});
        for (const MorphDelta& delta : target.deltas)
            mesh.targets.back().deltas.push_back({delta.vertex, loaded(delta.position), loaded(delta.normal)});
    }
    return mesh;
}

/// A project's models share the folder `textures` at the top of its output folder.
void add_shared_image_folder(const std::filesystem::path& folder, Scene& scene) {
    for (const Image& image : scene.images) {
        const std::string& path = image.wanted.at(0);
        std::size_t top = 0;
        while (path.compare(top, 3, "../") == 0) top += 3;
        if (top == 0 || !path.substr(top).starts_with("textures/")) continue;
        scene.source.image_folders.push_back(folder / (path.substr(0, top) + "textures"));
        return;
    }
}

glm::mat4 matrix_from(const Matrix& m) {
    return glm::transpose(glm::mat4(loaded(m.x), loaded(m.y), loaded(m.z), {0, 0, 0, 1}));
}

void add_colliders(const Model& model, Scene& scene) {
    std::map<std::uint32_t, std::uint32_t> geometries;
    for (const Collider& from : model.colliders()) {
        SceneCollider& collider = scene.colliders.emplace_back(SceneCollider{
            from.node, from.shape, matrix_from(from.offset), loaded(from.half_extents), from.radius, from.half_height});
        if (!collider.has_geometry()) continue;
        const auto [known, is_new] =
            geometries.try_emplace(from.geometry, static_cast<std::uint32_t>(geometries.size()));
        collider.geometry = known->second;
        if (!is_new) continue;
        CollisionMesh& mesh = scene.collision_meshes.emplace_back();
        for (const Float3& vertex : from.vertices) mesh.vertices.push_back(loaded(vertex));
        mesh.indices.assign(from.indices.begin(), from.indices.end());
    }
}

void add_level(const Model& model, Scene& scene) {
    scene.properties = read_properties(model.properties());
    for (std::size_t i = 0; i < scene.nodes.size(); ++i)
        scene.nodes[i].properties = read_properties(model.nodes()[i].properties());
    for (const Light& light : model.lights()) {
        scene.lights.push_back({light.node, light.type, loaded(light.color), light.intensity, light.range,
                                light.inner_cone, light.outer_cone, loaded(light.direction)});
    }
    for (const Camera& camera : model.cameras()) {
        scene.cameras.push_back({camera.node, camera.projection, camera.yfov, camera.height, camera.aspect,
                                 camera.near_plane, camera.far_plane, loaded(camera.direction), loaded(camera.up)});
    }
    add_colliders(model, scene);
    for (const Reference& reference : model.references())
        scene.references.push_back({reference.node, std::string(reference.path)});
}

void add_drawn(const Model& model, Scene& scene) {
    read_materials(model, scene.materials, scene.images);
    std::vector<bool> skinned(model.meshes().size(), false);  // An exact layout gives rigid meshes joints too.
    for (const Instance& instance : model.instances()) {
        if (instance.skinned) skinned[instance.mesh] = true;
    }
    for (std::size_t i = 0; i < skinned.size(); ++i)
        scene.meshes.push_back(mesh_of(model.meshes()[i], model.space(), skinned[i]));
    std::vector<SkinJoint> joints;
    for (const auto& [inverse_bind, node] : model.joints()) joints.push_back({node, matrix_from(inverse_bind)});
    for (const Instance& instance : model.instances()) {
        scene.instances.push_back({instance.node,
                                   instance.mesh,
                                   {instance.materials.begin(), instance.materials.end()},
                                   instance.skinned ? joints : std::vector<SkinJoint>(),
                                   instance.dual_quaternion});
    }
}

/// Extracted root motion goes back into the roots.
RawClip clip_of(const Model& model, const Animation& animation, const Scene& scene, double frame_rate) {
    const Clip& from = animation.clip();
    RawClip clip{.take = std::string(from.take()),
                 .frame_rate = frame_rate > 0 ? frame_rate : from.frame_rate(),
                 .duration = from.duration()};
    clip.frame_count = count_frames(clip.duration, clip.frame_rate, scene.nodes.size(), clip.take);
    for (std::uint32_t i = 0; i < scene.nodes.size(); ++i) clip.tracks.push_back({i, {}});
    for (std::uint32_t i = 0; i < scene.morphs.size() && !from.weight_tracks().empty(); ++i)
        clip.weight_tracks.push_back({i, {}});
    Pose pose(model);
    for (std::size_t frame = 0; frame < clip.frame_count; ++frame) {
        const auto time = static_cast<float>(clip.time_of(frame));
        animation.sample(time, pose);
        const SceneTransform motion = loaded(from.root_motion(0, time));
        for (SampledTrack& track : clip.tracks) {
            SceneTransform& local = track.frames.emplace_back(loaded(pose.transforms()[track.node]));
            if (!from.has_root_motion() || scene.nodes[track.node].parent != none) continue;
            local = {motion.translation + motion.rotation * local.translation, motion.rotation * local.rotation,
                     local.scale};
        }
        for (SampledWeights& track : clip.weight_tracks) track.frames.push_back(pose.morph_weights()[track.morph]);
    }
    std::erase_if(clip.tracks, [&](const SampledTrack& track) {
        return std::ranges::count(track.frames, scene.nodes[track.node].rest) == std::ssize(track.frames);
    });
    for (std::size_t i = 0; i < from.curves().size(); ++i) {
        const Curve curve = from.curves()[i];
        if (const std::int32_t node = animation.curve_nodes()[i]; node >= 0) {
            clip.curves.push_back(
                {static_cast<std::uint32_t>(node), std::string(curve.name), {curve.keys.begin(), curve.keys.end()}});
        }
    }
    return clip;
}

/// The .kmesh beside a clip that leaves the fewest of its tracks out.
Opened<Model> model_beside(const Clip& clip, const Source& source) {
    std::optional<Opened<Model>> best;
    std::pair<bool, std::size_t> best_rank;
    for (const std::string& name : source.list_companions(".kmesh")) {
        const std::optional<Companion> file = source.find_companion(name);
        if (!file) continue;
        Opened<Model> model = about_file(to_path(file->path), [&] { return open_input<Model>(file->input); });
        const Result<Animation> animation = Animation::bind(model.view, clip);
        if (!animation) continue;
        const std::pair rank(!source.stem.starts_with(to_text(to_path(name).stem()) + "@"), animation->unmatched());
        if (best && rank >= best_rank) continue;
        best = std::move(model);
        best_rank = rank;
    }
    if (best) return std::move(*best);
    throw Failure({Code::skeleton_mismatch, "a .kclip holds no hierarchy, and no .kmesh beside it matches",
                   "put its model in the same folder"});
}

}  // namespace

Scene import_native(const Source& source, const ImportOptions& options, Warnings& /*warnings*/) {
    std::optional<Opened<Clip>> clip;
    if (source.extension == ".kclip") clip = open_input<Clip>(source.input);
    if (clip && clip->view.additive()) {
        throw Failure({Code::nothing_to_cook, "an additive clip holds no whole poses", "convert the clip's source"});
    }
    const Opened<Model> opened = clip ? model_beside(clip->view, source) : open_input<Model>(source.input);
    const Model& model = opened.view;

    Rig rig = rig_of(model);
    Scene scene;
    scene.nodes = std::move(rig.nodes);
    scene.morphs = std::move(rig.morphs);
    scene.source_metres_per_unit = rig.metres_per_unit;
    scene.origin = rig.origin;
    if (!clip) {
        add_drawn(model, scene);
        add_level(model, scene);
    }
    add_shared_image_folder(source.path.parent_path(), scene);
    if (clip && options.clips) {
        scene.clips.push_back(clip_of(model, *Animation::bind(model, clip->view), scene, options.frame_rate));
    }
    Basis basis{.scale = rig.metres_per_unit};
    if (model.space() == Space::d3d) basis.sign[2] = -1;
    if (model.space() == Space::d3d_z_up) basis.axis = {0, 2, 1};
    change_basis(scene, basis);
    return scene;
}

}  // namespace kiln::offline
