#include "game/character.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/vector_math.hpp>
#include <stdexcept>
#include <string>

#include "need.hpp"

namespace {

constexpr kiln::Float3 model_up{0, 1, 0}, model_front{0, 0, 1};

const kiln::Animation& need_clip(const kiln::ClipSet& clips, const char* name) {
    if (const kiln::Animation* clip = clips.find(name)) return *clip;
    throw std::runtime_error(std::string("the robot has no clip ") + name);
}

float speed_of(const kiln::Animation& animation) {
    return animation.clip().travel().speed;
}

/// Returns the angle about the up axis that turns one level direction into another.
float turn_between(const kiln::Float3& from, const kiln::Float3& to) {
    return std::atan2(kiln::dot(kiln::cross(from, to), model_up), kiln::dot(from, to));
}

}  // namespace

Character::Character(const kiln::Assets& assets, const kiln::Matrix& spawn)
    : object_(need(assets.model("robot/Robot.kmesh"))),
      clips_(need(assets.clips(object_.asset, {"Run@Run.kclip", "Attack@Attack.kclip"}))),
      walk_(need_clip(clips_, "Walk")),
      run_(need_clip(clips_, "Run")),
      punch_(need_clip(clips_, "Attack")),
      by_speed_(need(kiln::BlendSpace::make(
          {{need_clip(clips_, "Idle"), 0}, {walk_, speed_of(walk_)}, {run_, speed_of(run_)}}, "left_step"))),
      upper_body_(need(kiln::JointMask::below(object_.model(), "Spine"))),
      fist_(need(kiln::find_joint(object_.model(), "RightHand"))),
      left_foot_(need(kiln::find_joint(object_.model(), "LeftFoot"))),
      attack_(upper_body_) {
    const float heading = turn_between(model_front, kiln::transform_direction(spawn, model_front));
    place_ = {.rotation = kiln::axis_angle(model_up, heading), .translation = kiln::translation_of(spawn)};
    object_.world = kiln::to_matrix(place_);
    legs_.play(by_speed_);
}

void Character::advance(float seconds, const Order& order, const Collision& collision, const OnEvent& on_event) {
    steer(seconds, order);
    legs_.set_position(speed_);
    if (order.attack && !attack_.active()) attack_.play_once(punch_, 0.1F, 0.2F);

    const kiln::Transform root_motion = legs_.advance(seconds, std::cref(on_event));
    attack_.advance(seconds, std::cref(on_event));
    legs_.sample(object_.pose, {&attack_});
    move(seconds, root_motion, collision);
}

void Character::steer(float seconds, const Order& order) {
    float wanted_speed = 0;
    if (kiln::length(order.way) > 0) {
        wanted_speed = speed_of(order.run ? run_ : walk_);
        const float turn = turn_between(kiln::rotate(place_.rotation, model_front), order.way), most_turn = 9 * seconds;
        place_.rotation =
            kiln::multiply(kiln::axis_angle(model_up, std::clamp(turn, -most_turn, most_turn)), place_.rotation);
    }
    const float most_change = 7 * seconds;
    speed_ += std::clamp(wanted_speed - speed_, -most_change, most_change);
}

void Character::move(float seconds, const kiln::Transform& root_motion, const Collision& collision) {
    const kiln::Matrix moved = kiln::to_matrix(place_) * kiln::to_matrix(root_motion);
    place_ = {.rotation = kiln::rotation_of(moved), .translation = collision.push_out(kiln::translation_of(moved))};

    falling_speed_ += 9.8F * seconds;
    place_.translation.y -= falling_speed_ * seconds;
    // A walker keeps to the ground on its way down a slope, but falls from an edge.
    const auto ground = collision.ground(place_.translation);
    if (ground && ground->height > place_.translation.y - 0.05F) {
        place_.translation.y = ground->height;
        ground_sound_ = ground->sound;
        falling_speed_ = 0;
    }
    object_.world = kiln::to_matrix(place_);
}

kiln::Float3 Character::fist() const {
    return kiln::translation_of(object_.matrix_of(fist_));
}

kiln::Float3 Character::left_foot() const {
    return kiln::translation_of(object_.matrix_of(left_foot_));
}
