// Inverse kinematics. A solver never changes, so any number of characters and threads can share it.
//
// solve() needs a pose whose matrices are up to date, as Player::sample() and Pose::update() leave them. It changes
// rotations only, and then updates the matrices and the palette of just the joints that moved. It fails, and changes
// nothing, if the pose belongs to another model. Goals are in model space.
//
// apply() turns the joints in the same way, but needs no matrices and leaves them stale, as Player::apply() does. One
// Pose::update() then serves the clips and all the solvers.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "kiln/pose.hpp"
#include "kiln/vector_math.hpp"

namespace kiln {

/// Bends an arm or a leg so that its end reaches a point.
class TwoBoneIk {
public:
    struct Goal {
        Float3 target;
        float weight = 1;  ///< From 0, which keeps the pose, to 1.
        /// A point that the knee or elbow turns towards. Without a pole, the limb swings by the smallest rotation.
        std::optional<Float3> pole = {};
        /// The end's rotation, as rotation_of() gives it. Without a rotation, the end turns along with the limb.
        std::optional<Float4> rotation = {};
        /// The share of the limb's length over which the end eases to a stop, so that the knee does not snap straight.
        float softness = 0;
    };

    /// Finds three joints, such as a thigh, a shin and a foot, as find_joint() does. Each must lie below the one
    /// before, with any nodes between them.
    static Result<TwoBoneIk> bind(const Model& model, std::string_view upper, std::string_view middle,
                                  std::string_view end);

    /// The limb points at a target that is out of its reach. A scale above the limb may be uneven, but a scale of the
    /// upper joint must be uniform for the end to reach the target exactly.
    Status solve(Pose& pose, const Goal& goal) const;
    Status apply(Pose& pose, const Goal& goal) const;

    /// Returns the end's index in Pose::matrices().
    std::uint32_t end() const { return end_; }

private:
    TwoBoneIk() = default;
    /// Needs the matrices of the end and its ancestors. Returns whether anything turned.
    bool turn(Pose& pose, const Goal& goal) const;

    std::uint64_t skeleton_ = 0;
    std::uint32_t upper_ = 0, middle_ = 0, end_ = 0;
    Float3 rest_bend_;  ///< Where the middle juts out at rest, in the upper joint's space; zero for a straight limb.
};

/// Turns a head, a torso or a turret towards a point.
class AimIk {
public:
    struct Goal {
        Float3 target;
        float weight = 1;               ///< The share of the angle to turn by.
        float max_angle = 3.14159265F;  ///< The most to turn from where the pose aims, in radians.
    };

    /// Finds the joints as find_joint() does. Each must lie below the one before. The last joint aims, and all share
    /// the turn equally. `forward` is where the last joint aims in the rest pose, in model space, so the joint's own
    /// axes do not matter. The default is the way that a character faces: +Z, or -Z in Space::d3d and +Y in
    /// Space::d3d_z_up. Allocates.
    static Result<AimIk> bind(const Model& model, std::span<const std::string_view> joints,
                              std::optional<Float3> forward = {});
    static Result<AimIk> bind(const Model& model, std::initializer_list<std::string_view> joints,
                              std::optional<Float3> forward = {}) {
        return bind(model, std::span(joints.begin(), joints.size()), forward);
    }

    /// The joints turn about the model's up axis and then tilt, so a head does not roll.
    Status solve(Pose& pose, const Goal& goal) const;
    Status apply(Pose& pose, const Goal& goal) const;

private:
    AimIk() = default;
    /// Needs the matrices of the last joint and its ancestors. Returns whether anything turned.
    bool turn(Pose& pose, const Goal& goal) const;

    std::uint64_t skeleton_ = 0;
    std::vector<std::uint32_t> joints_;
    Float3 forward_;  ///< In the last joint's space.
    Float3 up_;
};

}  // namespace kiln
