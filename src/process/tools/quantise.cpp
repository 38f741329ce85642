#include "tools/quantise.hpp"

#include <bit>
#include <glm/geometric.hpp>

#include "format/clip.hpp"

namespace kiln::offline {
namespace {

/// Unit quaternions, each on the same side as the one before.
std::vector<glm::vec4> continuous_rotations(const std::vector<Transform>& frames) {
    std::vector<glm::vec4> rotations;
    rotations.reserve(frames.size());
    for (const Transform& frame : frames) {
        const glm::vec4 q =
            glm::normalize(glm::vec4(frame.rotation.x, frame.rotation.y, frame.rotation.z, frame.rotation.w));
        rotations.push_back(!rotations.empty() && glm::dot(q, rotations.back()) < 0 ? -q : q);
    }
    return rotations;
}

/// The runtime normalises whatever it decodes. So a quaternion may be divided by one of its own components, which
/// is then 1 throughout and takes no bits. That needs a component that stays well away from 0, and slow enough a
/// turn: between frames of unequal length, the rotation runs a little early or late.
void level_one_component(std::vector<glm::vec4>& rotations, double allowed_drift) {
    glm::vec4 least(1);
    for (const glm::vec4& q : rotations) least = glm::min(least, q * glm::sign(rotations[0]));
    int axis = 0;
    for (int i = 1; i < 4; ++i) axis = least[i] > least[axis] ? i : axis;
    if (least[axis] < 0.3F) return;
    for (std::size_t i = 1; i < rotations.size(); ++i) {
        const glm::vec4& a = rotations[i - 1];
        const glm::vec4& b = rotations[i];
        if (glm::distance(a, b) * std::abs((a[axis] - b[axis]) / (a[axis] + b[axis])) / 2 > allowed_drift) return;
    }
    for (glm::vec4& q : rotations) q /= float{q[axis]};
}

}  // namespace

bool quantise(std::span<const float> values, double step, PackedSeries& packed) {
    const auto [low, high] = std::ranges::minmax(values);
    const double range = double{high} - low;
    if (!(range > step)) {
        const auto middle = static_cast<float>(low + range / 2);
        return std::exchange(packed.low, middle) != middle;
    }
    constexpr double most_steps = (1U << format::most_channel_bits) - 1;
    const auto wanted = static_cast<std::uint32_t>(std::min(std::ceil(range / step), most_steps));
    const auto bits = static_cast<std::uint32_t>(std::bit_width(wanted));
    if (bits == packed.bits) return false;

    const double last = (1U << bits) - 1;
    packed = {low, static_cast<float>(range / last), bits, std::vector<std::uint32_t>(values.size())};
    const double density = last / range;
    for (std::size_t i = 0; i < values.size(); ++i) {
        packed.steps[i] = static_cast<std::uint32_t>(std::rint((double{values[i]} - low) * density));
    }
    return true;
}

TransformSeries::TransformSeries(const std::vector<Transform>& frames, const Part& part, double tolerance)
    : part_(&part) {
    const std::vector<Transform> identity(1);
    const std::vector<Transform>& given = frames.empty() ? identity : frames;
    std::vector<glm::vec4> rotations = continuous_rotations(given);
    level_one_component(rotations, tolerance / 4 / part.per_rotation);
    for (std::vector<float>& series : floats_) series.resize(given.size());
    for (std::size_t i = 0; i < given.size(); ++i) {
        const glm::vec4& r = rotations[i];
        const glm::vec3& t = given[i].translation;
        const glm::vec3& s = given[i].scale;
        const std::array row{r.x, r.y, r.z, r.w, t.x, t.y, t.z, s.x, s.y, s.z};
        for (std::size_t k = 0; k < row.size(); ++k) floats_[k][i] = row[k];
    }
}

bool TransformSeries::pack(double distance, std::span<PackedSeries> packed) const {
    bool changed = false;
    for (std::size_t k = 0; k < floats_.size(); ++k) {
        const double leverage = k < 4 ? part_->per_rotation : k < 7 ? part_->per_translation : part_->per_scale;
        // However little a part seems to move, it keeps enough for its normals and for what a game attaches.
        const double coarsest = k < 4 || k >= 7 ? 1.0 / 512 : HUGE_VAL;
        changed |= quantise(floats_[k], std::min(distance / leverage, coarsest), packed[k]);
    }
    return changed;
}

kiln::Transform unpack(std::span<const PackedSeries> series, std::size_t frame, float ratio) {
    std::array<float, format::transform_floats> v{};
    for (std::size_t k = 0; k < v.size(); ++k) v[k] = series[k][frame];
    for (std::size_t k = 0; k < v.size() && ratio != 0; ++k) v[k] += (series[k][frame + 1] - v[k]) * ratio;
    const float factor = 1 / std::sqrt((v[0] * v[0] + v[1] * v[1]) + (v[2] * v[2] + v[3] * v[3]));
    return {{v[0] * factor, v[1] * factor, v[2] * factor, v[3] * factor}, {v[4], v[5], v[6]}, {v[7], v[8], v[9]}};
}

}  // namespace kiln::offline
