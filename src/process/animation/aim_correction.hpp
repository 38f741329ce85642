#pragma once

#include <glm/mat3x3.hpp>
#include <glm/matrix.hpp>

#include "animation/frame_lanes.hpp"

namespace kiln::offline {

/// Finds the small turn that takes a box, in the least-squares sense, nearest to where it should be.
class AimCorrection {
public:
    explicit AimCorrection(const Box& box) : box_(box) {
        const glm::dvec3 centre = (box.lower + box.upper) / 2.0F, half = (box.upper - box.lower) / 2.0F;
        const double spread = glm::dot(centre, centre) + glm::dot(half, half);
        glm::dmat3 inertia = glm::dmat3(1.0001 * spread) - glm::outerProduct(centre, centre);
        for (int k = 0; k < 3; ++k) inertia[k][k] -= half[k] * half[k];
        const glm::mat3 inverse = box.empty() || !(spread > 0) ? glm::dmat3(0) : glm::inverse(inertia);
        for (int k = 0; k < 3; ++k) inverse_inertia_[static_cast<std::size_t>(k)] = in_all_lanes(inverse[k]);
    }

    /// Returns what to multiply the part's rotation by. The result is exact only for uniform scales.
    format::RotationLanes operator()(const MatrixLanes& played, const MatrixLanes& exact,
                                     const format::VectorLanes& scale) const {
        using format::dot_each;
        using format::Lanes;
        const MatrixLanes error = exact - played;
        const auto& [x, y, z] = played.axes;
        const format::VectorLanes& c = box_.centre;
        const format::VectorLanes shift = error.point(c),
                                  local{dot_each(x, shift), dot_each(y, shift), dot_each(z, shift)};
        const auto torque_about = [&](std::size_t j, std::size_t k) {
            return (c[j] * local[k] - c[k] * local[j]) +
                   (box_.half[j] * box_.half[j] * dot_each(played.axes[k], error.axes[j]) -
                    box_.half[k] * box_.half[k] * dot_each(played.axes[j], error.axes[k]));
        };
        const format::VectorLanes torque{torque_about(1, 2), torque_about(2, 0), torque_about(0, 1)};
        const Lanes squared_scale =
            Lanes::all(1e-30F).greater(dot_each(x, x)).greater(dot_each(y, y)).greater(dot_each(z, z));
        const Lanes factor = Lanes::all(0.5F) / squared_scale;
        // A small part must not swing visibly to make up for a shift. A mirror reverses the turn.
        const auto half_angle = [&](std::size_t axis, Lanes mirror) {
            constexpr float limit = 1.0F / 1024;
            const Lanes wanted = (dot_each(inverse_inertia_[axis], torque) * factor).times_sign(mirror);
            return Lanes::all(-limit).greater(wanted).lesser(Lanes::all(limit));
        };
        return {half_angle(0, scale[1] * scale[2]), half_angle(1, scale[2] * scale[0]),
                half_angle(2, scale[0] * scale[1]), Lanes::all(1)};
    }

private:
    BoxLanes box_;
    std::array<format::VectorLanes, 3> inverse_inertia_{};
};

}  // namespace kiln::offline
