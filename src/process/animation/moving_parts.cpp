#include "animation/moving_parts.hpp"

#include <glm/geometric.hpp>

#include "scene/values.hpp"
#include "shared/matrices.hpp"
#include "transforms.hpp"

namespace kiln::offline {
namespace {

void fold_still_nodes(const CookedClip& clip, const Rig& rig, std::vector<MovingPart>& parts) {
    struct Place {
        std::uint32_t part = 0;
        std::optional<Matrix> matrix;  ///< Into that part's space.
    };
    std::vector<Place> places(rig.nodes.size());
    auto track = clip.tracks.begin();
    for (std::size_t i = 0; i < places.size(); ++i) {
        const Place above = rig.nodes[i].parent == none ? Place{} : places[rig.nodes[i].parent];
        const Transform rest = stored(clip.additive ? clip.additive->transforms[i] : rig.nodes[i].rest);
        if (track != clip.tracks.end() && track->node == i) {
            places[i].part = static_cast<std::uint32_t>(parts.size());
            parts.push_back({above.part, above.matrix, clip.additive ? std::optional(rest) : std::nullopt});
            ++track;
        } else {
            places[i] = {above.part, above.matrix.value_or(Matrix{}) * kiln::to_matrix(rest)};
        }
        const Matrix matrix = places[i].matrix.value_or(Matrix{});
        MovingPart& part = parts[places[i].part];
        part.vertex_bounds.add(moved(rig.vertex_bounds[i], matrix));
        part.watched.add(loaded(transform_point(matrix, {})));
        part.watched.add(part.vertex_bounds);
    }
}

double radius_of(const Box& box) {
    return box.empty() ? 0 : glm::length(glm::dvec3(glm::max(-box.lower, box.upper)));
}

void measure_leverage(const CookedClip& clip, const Rig& rig, std::vector<MovingPart>& parts) {
    std::vector<double> scales(parts.size(), 0), distances(parts.size(), 0), reaches(parts.size(), 0);
    scales[0] = parts[0].per_translation = parts[0].largest_scale = 1;
    for (std::size_t i = 1; i < parts.size(); ++i) {
        MovingPart& part = parts[i];
        const Matrix offset = part.offset.value_or(Matrix{});
        for (const SceneTransform& frame : clip.tracks[i - 1].frames) {
            const Transform local = applied(part, stored(frame));
            const glm::dvec3 scale = glm::abs(loaded(local.scale));
            scales[i] = std::max({scales[i], scale.x, scale.y, scale.z});
            const glm::dvec3 place = loaded(transform_point(offset, local.translation));
            distances[i] = std::max(distances[i], glm::length(place));
        }
        part.per_translation = parts[part.parent].per_translation * scales[part.parent] * largest_scale(offset);
        part.largest_scale = part.per_translation * scales[i];
        if (part.largest_scale > 1e-12) {
            const glm::vec3 half(static_cast<float>(rig.size / 100 / part.largest_scale));
            part.watched.add(Box{-half, half});
        }
    }
    for (std::size_t i = parts.size(); i-- > 0;) {
        MovingPart& part = parts[i];
        reaches[i] = std::max(reaches[i], radius_of(part.watched));
        part.per_scale = part.per_translation * reaches[i];
        part.per_rotation = 2 * part.per_scale * scales[i];  // A quaternion holds half the angle.
        if (i == 0) break;
        const double outer = largest_scale(part.offset.value_or(Matrix{})) * scales[i] * reaches[i];
        reaches[part.parent] = std::max(reaches[part.parent], distances[i] + outer);
    }
}

}  // namespace

std::vector<MovingPart> moving_parts(const CookedClip& clip, const Rig& rig) {
    std::vector<MovingPart> parts(1);
    fold_still_nodes(clip, rig, parts);
    measure_leverage(clip, rig, parts);
    return parts;
}

Transform applied(const MovingPart& part, const Transform& own) {
    if (!part.reference) return own;
    const auto& [r, t, s] = *part.reference;
    return {format::compose_rigid({.rotation = r}, {.rotation = own.rotation}).rotation,
            stored(loaded(t) + loaded(own.translation)), stored(loaded(s) * loaded(own.scale))};
}

Transform interpolate(const Transform& a, const Transform& b, float ratio) {
    using format::Lanes;
    const auto mix = [ratio](const Float3& from, const Float3& to) {
        return Float3{from.x + (to.x - from.x) * ratio, from.y + (to.y - from.y) * ratio,
                      from.z + (to.z - from.z) * ratio};
    };
    Transform result{{}, mix(a.translation, b.translation), mix(a.scale, b.scale)};
    const Lanes from = Lanes::load(&a.rotation), to = Lanes::load(&b.rotation);
    const Lanes sum = from * Lanes::all(1 - ratio) + to * Lanes::all(std::copysign(ratio, dot(from, to)));
    (sum * Lanes::all(1 / std::sqrt(dot(sum, sum)))).store(&result.rotation);
    return result;
}

void place_parts(std::span<const MovingPart> parts, std::span<const Transform> transforms, std::span<Matrix> matrices) {
    format::to_matrices(transforms.data(), parts.size(), matrices.data());
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const MovingPart& part = parts[i];
        if (part.reference) matrices[i] = kiln::to_matrix(applied(part, transforms[i]));
        if (part.offset) format::multiply(*part.offset, matrices[i], matrices[i]);
        if (part.parent != none) format::multiply(matrices[part.parent], matrices[i], matrices[i]);
    }
}

}  // namespace kiln::offline
