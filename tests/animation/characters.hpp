// Small animated scenes, and their poses worked out in doubles with no help from the runtime.
#pragma once

#include <deque>
#include <functional>
#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

#include "kiln/player.hpp"
#include "process/clip_edits.hpp"
#include "process/clips.hpp"
#include "support/models.hpp"
#include "support/near.hpp"

namespace kiln::test {

using offline::none;
using offline::Scene;
using Trs = offline::SceneTransform;

inline glm::quat turn(float degrees, glm::vec3 axis) {
    return glm::angleAxis(glm::radians(degrees), glm::normalize(axis));
}

/// Adds a mesh whose triangles are these points in threes, and an instance of it.
offline::RawMesh& add_mesh(Scene& scene, std::uint32_t node, const std::vector<glm::vec3>& points);
void set_weights(offline::RawMesh& mesh, const std::vector<std::vector<offline::Influence>>& weights);

/// A chain of joints named prefix + "J0" onwards, each `length` up from the last, with a triangle skinned to each.
/// The mesh's node comes last.
Scene chain(std::uint32_t joints, float length = 0.25F, const std::string& prefix = "");

/// A clip at 30 frames a second, with a track for each of these nodes. `move` changes a rest transform.
offline::RawClip clip_of(const offline::SceneBase& scene, const std::vector<std::uint32_t>& nodes, double duration,
                         const std::function<void(std::uint32_t node, float time, Trs&)>& move);
/// Every joint of a chain() sways in its own way.
offline::RawClip sway(const offline::SceneBase& scene, double duration = 1);

/// Puts a node above the first, with all lengths below it divided by its scale.
void add_armature(Scene& scene, const Trs& armature);

/// In model space.
std::vector<glm::dmat4> matrices_at(const std::vector<offline::SceneNode>& nodes, const offline::RawClip& clip,
                                    std::size_t frame);

/// A scene's cooked model, and clips cooked for it.
class Character {
public:
    explicit Character(Scene scene, Space space = Space::opengl, std::optional<std::size_t> influences = {});

    /// A tolerance of 0 is the default one.
    const Animation& add(const offline::CookedClip& clip, double tolerance = 0);
    const Animation& add(const offline::RawClip& clip, double tolerance = 0) { return add({clip, "clip"}, tolerance); }
    std::vector<PosedVertex> vertices(const Pose& pose, std::size_t instance = 0) const;

    offline::Warnings warnings;
    offline::CookedScene cooked;
    std::string bytes;
    Model model;
    offline::Rig rig;
    std::deque<std::string> clip_bytes;
    std::deque<Animation> animations;
};

template <class View>
View open(const std::string& bytes) {
    const Result<View> view = View::open(std::as_bytes(std::span(bytes)));
    if (!view) throw std::runtime_error(view.error().message);
    return *view;
}

inline std::string to_string(const offline::Buffer<char>& bytes) {
    return {bytes.data(), bytes.size()};
}

/// The scene's nodes and clips, as a cook leaves a source without meshes.
inline offline::CookedScene clips_only(const Scene& scene) {
    offline::CookedScene cooked;
    cooked.nodes = scene.nodes;
    cooked.space = scene.space;
    cooked.clips = name_clips(scene.clips, "clips");
    return cooked;
}

Pose posed(const Model& model, const Animation& animation, float time);

/// The farthest apart that two matrices take the corners of a small box around the origin.
double gap(const Matrix& a, const glm::dmat4& b, double size = 0.01);
double gap(std::span<const Matrix> a, std::span<const Matrix> b);

}  // namespace kiln::test
