// Copying a leg's angles to a leg of other proportions makes its foot slide, float or sink. This finds the smallest
// smooth change of the pelvis and the legs that mends that.
#pragma once

#include <array>
#include <vector>

#include "retarget/figure.hpp"

namespace kiln::offline {

/// Lengths are in units of the model's leg.
struct LegFrame {
    glm::dvec3 hip, knee, ankle, toe;  ///< The model's joints, with the source's angles.
    glm::dvec3 hinge;                  ///< A positive turn about this bends the knee.
    /// The source's joints, scaled to the model, and each lowered by its own height on a flat foot.
    glm::dvec3 source_ankle, source_toe;
};

struct LegsFrame {
    double time = 0;
    bool follows_step = false;  ///< The clip jumps here from the frame before.
    std::array<LegFrame, 2> legs{};
    double uprightness = 1;  ///< The height of the source's pelvis: 0 lying on the ground, and 1 standing.
    double pelvis_rise = 0;  ///< What would give the model's pelvis the same uprightness.
};

struct Ground {
    BodyAxes axes;
    std::array<double, 2> ankle_heights, toe_heights;  ///< Of the model on flat feet.
};

/// Changes in model space.
struct Footing {
    glm::dvec3 shift{0};          ///< Of the whole body.
    glm::dquat pelvis = no_turn;  ///< About the point between the hip joints.
    std::array<glm::dquat, 2> thighs{no_turn, no_turn}, shins{no_turn, no_turn};
};

/// Returns a footing for each frame. The clip's travel stays as it is, and a clip that loops still does.
std::vector<Footing> plant_feet(const std::vector<LegsFrame>& frames, const Ground& ground);

}  // namespace kiln::offline
