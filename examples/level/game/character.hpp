#pragma once

#include <cstdint>
#include <functional>
#include <kiln/assets.hpp>
#include <kiln/player.hpp>
#include <string_view>

#include "game/collision.hpp"
#include "game/object.hpp"

/// What the player wants of the robot.
struct Order {
    kiln::Float3 way;  ///< Level with the ground, or zero to stand.
    bool run = false, attack = false;
};

/// The robot. Its speed picks a mix of idle, walk and run, whose root motion then moves it, so its feet do not slide.
/// An attack plays on the upper body, whatever the legs do.
class Character {
public:
    using OnEvent = std::function<void(const kiln::PlayedEvent&)>;

    Character(const kiln::Assets& assets, const kiln::Matrix& spawn);
    Character(const Character&) = delete;  // The players point at other members.
    Character& operator=(const Character&) = delete;

    void advance(float seconds, const Order& order, const Collision& collision, const OnEvent& on_event);

    const Object& object() const { return object_; }
    kiln::Float3 fist() const;
    kiln::Float3 left_foot() const;
    std::string_view ground_sound() const { return ground_sound_; }

private:
    void steer(float seconds, const Order& order);
    void move(float seconds, const kiln::Transform& root_motion, const Collision& collision);

    Object object_;
    kiln::ClipSet clips_;
    const kiln::Animation &walk_, &run_, &punch_;
    kiln::BlendSpace by_speed_;
    kiln::JointMask upper_body_;
    std::uint32_t fist_, left_foot_;
    kiln::Player legs_;
    kiln::Layer attack_;

    kiln::Transform place_;
    float speed_ = 0, falling_speed_ = 0;
    std::string_view ground_sound_;
};
