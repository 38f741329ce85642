#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/matrix.hpp>

#include "retarget/plan.hpp"

namespace kiln::offline {
namespace {

class ClipRetargeter {
public:
    ClipRetargeter(const SkeletonPair& skeletons, const RetargetPlan& plan, const RawClip& clip)
        : source_(skeletons.source),
          model_(skeletons.model),
          plan_(plan),
          clip_(clip),
          tracks_(source_.size(), nullptr),
          ours_(model_.size()) {
        for (const SampledTrack& track : clip.tracks) tracks_[track.node] = &track;
    }

    std::vector<SampledTrack> retarget() {
        std::vector<const Drive*> drives;
        for (const std::vector<Drive>* list : {&plan_.body, &plan_.others}) {
            for (const Drive& drive : *list) {
                if (drive.kind != Drive::Kind::carried || drive.carrier != model_.parent(drive.node))
                    drives.push_back(&drive);
            }
        }
        std::ranges::sort(drives, {}, &Drive::node);
        constexpr std::size_t solver_tracks = 100;  // Planting feet takes about as much memory as these.
        check_frame_count(static_cast<double>(clip_.frame_count), drives.size() + (plan_.legs ? solver_tracks : 0),
                          clip_.take);
        std::vector<SampledTrack> tracks;
        tracks.reserve(drives.size());
        for (const Drive* drive : drives) tracks.push_back({drive->node, {}});

        const std::vector<Footing> footings = plan_.legs ? find_footings() : std::vector<Footing>(clip_.frame_count);
        for (frame_ = 0; frame_ < clip_.frame_count; ++frame_) {
            pose_body(footings[frame_]);
            for (const Drive& drive : plan_.others) place(drive);
            for (std::size_t i = 0; i < drives.size(); ++i) {
                SceneTransform& local = tracks[i].frames.emplace_back(model_.local(drives[i]->node, ours_));
                if (drives[i]->resizes) local.scale *= growth_of(*drives[i]);
                check_finite(local, drives[i]->node);
            }
        }
        std::erase_if(tracks, [&](const SampledTrack& track) {
            return std::ranges::all_of(
                track.frames, [&](const SceneTransform& local) { return local == model_.nodes[track.node].rest; });
        });
        return tracks;
    }

private:
    void check_finite(const SceneTransform& local, std::uint32_t node) const {
        if (std::isfinite(glm::dot(local.translation + local.scale, glm::vec3(1)) + local.rotation.w)) return;
        throw Failure({Code::bad_number,
                       fmt::format("take \"{}\" takes joint \"{}\" out of the range of floats", clip_.take,
                                   model_.nodes[node].name),
                       "check the take's translations and scales"});
    }

    glm::dvec3 in_model(const glm::dvec3& vector) const { return plan_.facing * vector * plan_.scale; }

    /// How a node of the source has turned from its stance, in the model's space.
    glm::dquat change_of(std::uint32_t node) const {
        if (node == none) return no_turn;
        return plan_.facing * theirs_[node].turn * glm::conjugate(plan_.facing * plan_.source_stance[node].turn);
    }

    glm::dquat twist_of(const Drive& drive) const {
        glm::dquat turn = glm::conjugate(ours_[drive.first].turn) * ours_[drive.second].turn;
        if (turn.w < 0) turn = -turn;
        const double along = glm::dot(glm::dvec3(turn.x, turn.y, turn.z), drive.axis);
        // Half a turn could be either way round, so the share fades out before that.
        const double share = std::abs(drive.share) * std::min(3 * turn.w, 1.0);
        const glm::dquat twist(turn.w + 1e-9, drive.axis * (drive.share < 0 ? -along : along));
        return mix_turns(no_turn, glm::normalize(twist), share);
    }

    /// The source's scale relative to its rest, along the axes of the model's joint.
    glm::vec3 growth_of(const Drive& drive) const {
        if (!tracks_[drive.first]) return glm::vec3(1);
        const glm::vec3 growth = tracks_[drive.first]->frames[frame_].scale / source_.nodes[drive.first].rest.scale;
        if (!std::isfinite(growth.x + growth.y + growth.z)) return tracks_[drive.first]->frames[frame_].scale;
        if (growth.x == growth.y && growth.y == growth.z) return growth;
        const glm::dquat between =
            glm::conjugate(plan_.stance[drive.node].turn) * plan_.facing * plan_.source_stance[drive.first].turn;
        const glm::dmat3 axes =
            glm::transpose(model_.axes(drive.node)) * glm::mat3_cast(between) * source_.axes(drive.first);
        return glm::matrixCompMult(axes, axes) * glm::dvec3(growth);
    }

    void place(const Drive& drive) {
        JointPlace own = model_.carried(drive.node, drive.carrier, ours_);
        const glm::dquat& stance = plan_.stance[drive.node].turn;
        if (drive.kind == Drive::Kind::turned) {
            const glm::dquat change = change_of(drive.first);
            own.turn =
                (drive.second == none ? change : mix_turns(change, change_of(drive.second), drive.share)) * stance;
        } else if (drive.kind == Drive::Kind::relative) {
            const glm::dquat change = glm::conjugate(change_of(source_.parent(drive.first))) * change_of(drive.first);
            own.turn = own.turn * glm::conjugate(stance) * change * stance;
        } else if (drive.kind == Drive::Kind::twisted) {
            own.turn = own.turn * twist_of(drive);
        } else if (drive.kind == Drive::Kind::root) {
            own.turn = change_of(drive.first);
            own.position += in_model(theirs_[drive.first].position - source_.position(drive.first));
        }
        for (const std::uint32_t node : drive.slides) {
            if (!tracks_[node]) continue;
            const glm::dvec3 shift = source_.shift_of(node, tracks_[node]->frames[frame_].translation);
            own.position += in_model(source_.carried(node, source_.parent(node), theirs_).turn * shift);
        }
        ours_[drive.node] = own;
    }

    /// The point between the hip joints goes where the source's does.
    void place_hips(const Drive& drive, const Footing& footing) {
        JointPlace& hips = ours_[drive.node];
        hips.turn = footing.pelvis * hips.turn;
        hips.position = plan_.shift + footing.shift * plan_.legs->length;
        for (std::size_t side = 0; side < 2; ++side) {
            hips.position += (in_model(theirs_[plan_.legs->source[side].thigh].position) -
                              hips.turn * model_.offset(drive.node, plan_.legs->model[side].thigh)) /
                             2.0;
        }
    }

    void pose_body(const Footing& footing) {
        theirs_ = source_.posture(clip_, frame_);
        for (const Drive& drive : plan_.body) {
            place(drive);
            if (drive.carrier == none) place_hips(drive, footing);
            glm::dquat& turn = ours_[drive.node].turn;
            for (std::size_t side = 0; side < 2; ++side) {
                if (drive.node == plan_.legs->model[side].thigh) turn = footing.thighs[side] * turn;
                if (drive.node == plan_.legs->model[side].shin) turn = footing.shins[side] * turn;
            }
        }
    }

    LegFrame leg_frame(std::size_t side) const {
        const LegPlan& legs = *plan_.legs;
        const LegJoints &own = legs.model[side], &other = legs.source[side];
        const auto at = [&](std::uint32_t node) { return ours_[node].position / legs.length; };
        const auto source_at = [&](std::uint32_t node, double height) {
            return (in_model(theirs_[node].position) - legs.axes.up * height * plan_.scale) / legs.length;
        };
        // Stands in for a toe joint, level with the ankle.
        const glm::dvec3 ball = change_of(other.foot) * legs.axes.forward * 0.15;
        const glm::dvec3 ankle = source_at(other.foot, other.ankle_height);
        return {at(own.thigh),
                at(own.shin),
                at(own.foot),
                own.toe != none ? at(own.toe) : at(own.foot) + ball,
                change_of(other.thigh) * glm::cross(legs.axes.up, legs.axes.forward),
                ankle,
                other.toe != none ? source_at(other.toe, other.toe_height) : ankle + ball};
    }

    LegsFrame legs_frame() const {
        const LegPlan& legs = *plan_.legs;
        const auto height = [&](const Posture& posture, const std::array<LegJoints, 2>& joints) {
            return glm::dot(posture[joints[0].thigh].position + posture[joints[1].thigh].position, legs.axes.up) / 2;
        };
        const auto [lying, standing] = legs.source_pelvis;
        const double uprightness = std::max((height(theirs_, legs.source) - lying) / (standing - lying), 0.0);
        const double wanted = glm::mix(legs.pelvis.lying, legs.pelvis.standing, uprightness);
        return {clip_.time_of(frame_),
                frame_ > 0 && clip_.steps_after(frame_ - 1),
                {leg_frame(0), leg_frame(1)},
                uprightness,
                (wanted - height(ours_, legs.model)) / legs.length};
    }

    std::vector<Footing> find_footings() {
        std::vector<LegsFrame> frames;
        for (frame_ = 0; frame_ < clip_.frame_count; ++frame_) {
            pose_body({});
            frames.push_back(legs_frame());
        }
        const auto& [left, right] = plan_.legs->model;
        const double unit = plan_.legs->length;
        return plant_feet(frames, {plan_.legs->axes,
                                   {left.ankle_height / unit, right.ankle_height / unit},
                                   {left.toe_height / unit, right.toe_height / unit}});
    }

    const Figure &source_, &model_;
    const RetargetPlan& plan_;
    const RawClip& clip_;
    std::vector<const SampledTrack*> tracks_;  ///< For each node of the source.
    std::size_t frame_ = 0;
    Posture theirs_, ours_;  ///< On that frame.
};

}  // namespace

std::vector<SampledTrack> retarget_clip(const SkeletonPair& skeletons, const RetargetPlan& plan, const RawClip& clip) {
    return ClipRetargeter(skeletons, plan, clip).retarget();
}

}  // namespace kiln::offline
