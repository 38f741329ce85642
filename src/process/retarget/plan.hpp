// A plan says how each node of a model follows the skeleton of a clip's file. It serves all of that file's clips.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "retarget/humanoid.hpp"
#include "retarget/joint_pairs.hpp"
#include "retarget/plant_feet.hpp"

namespace kiln::offline {

/// The two skeletons, and what is known of them before a plan is made.
struct SkeletonPair {
    const Scene& scene;
    const Rig& rig;
    JointPairs pairs;
    Figure source{scene.nodes};
    Figure model{rig.nodes};
    std::vector<NodeMotion> motions = motions_of(scene);
};

struct Drive {
    enum class Kind : std::uint8_t {
        carried,   ///< It is fixed to its carrier.
        turned,    ///< It turns from its stance as its source does from its own, in model space.
        relative,  ///< Likewise, but each relative to its parent.
        twisted,   ///< It takes `share` of the twist from the model's `first` to its `second`, about `axis`.
        root,      ///< It goes where its source goes.
    };

    std::uint32_t node = none;
    std::uint32_t carrier = none;  ///< The model's node that gives it its position.
    Kind kind = Kind::carried;
    std::uint32_t first = none;   ///< Its source.
    std::uint32_t second = none;  ///< Another source, which counts for `share`.
    double share = 0;
    glm::dvec3 axis{0};
    std::vector<std::uint32_t> slides = {};  ///< The source's nodes whose translations it takes on.
    bool resizes = false;                    ///< It takes on its source's changes of scale.
    std::string reason = {};
};

struct LegJoints {
    std::uint32_t thigh, shin, foot;
    std::uint32_t toe;  ///< May be none.
    double ankle_height, toe_height;
};

/// The heights of the point between the hip joints.
struct PelvisHeights {
    double lying, standing;
};

struct LegPlan {
    std::array<LegJoints, 2> source, model;
    PelvisHeights source_pelvis, pelvis;
    BodyAxes axes;  ///< The model's.
    double length;  ///< Of the model's leg.
};

struct RetargetPlan {
    double scale = 1;
    glm::dquat facing = no_turn;  ///< This, `scale` and then `shift` take the source's places to the model's.
    glm::dvec3 shift{0};
    Posture source_stance, stance;  ///< Poses that mean the same. Only their turns count.
    std::vector<Drive> body;        ///< A humanoid's bones, from the hips on.
    std::vector<Drive> others;      ///< All remaining nodes, in their order.
    std::optional<LegPlan> legs;
};

RetargetPlan plan_humanoid(const SkeletonPair& skeletons, const Humanoid& source_body, const Humanoid& body);

/// `same_axes` says that the two files give each joint the same axes.
RetargetPlan plan_creature(const SkeletonPair& skeletons, bool same_axes);

/// Returns the model's tracks for a clip of the source.
std::vector<SampledTrack> retarget_clip(const SkeletonPair& skeletons, const RetargetPlan& plan, const RawClip& clip);

}  // namespace kiln::offline
