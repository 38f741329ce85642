// Finds the parts of a human body among a skeleton's nodes.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "retarget/figure.hpp"

namespace kiln::offline {

enum class BodyPart : std::uint8_t {
    hips,
    head,
    clavicle,
    upper_arm,
    forearm,
    hand,
    thigh,
    shin,
    foot,
    toe,
    finger,  ///< With `digit`.
    spine,   ///< This and the next are chains of any length.
    neck,
};

struct BodyRole {
    BodyPart part = BodyPart::hips;
    std::uint8_t side = 0;   ///< 0 for the left and for no side, 1 for the right.
    std::uint8_t digit = 0;  ///< Three joints for each finger, from the thumb's first.

    bool operator==(const BodyRole&) const = default;
    bool is_in_chain() const { return part >= BodyPart::spine; }
    std::string name() const;
};

inline constexpr std::uint8_t digit_count = 15;

/// The nodes that have a role, except those of the chains. No node has two.
class BodyRoles {
public:
    /// Goes by the nodes' names, and by the hierarchy where those leave a doubt.
    explicit BodyRoles(const Figure& figure);

    std::uint32_t operator[](BodyRole role) const;
    std::optional<BodyRole> role_of(std::uint32_t node) const;
    void assign(BodyRole role, std::uint32_t node);
    /// Returns a role that every humanoid has and this skeleton lacks.
    std::optional<BodyRole> lacking() const;

private:
    std::vector<std::pair<BodyRole, std::uint32_t>> nodes_;
};

struct BodyBone {
    BodyRole role;
    std::uint32_t node = none;
    /// The joint that it is fixed to in a body. That need not be an ancestor: a Biped's thighs hang from its spine,
    /// and those of an exported Rigify rig from its root.
    std::uint32_t carrier = none;
    std::uint32_t tip = none;  ///< The joint that it points at, if any.
};

struct Humanoid {
    /// `found` must lack nothing.
    Humanoid(const Figure& figure, BodyRoles found);

    std::uint32_t operator[](BodyRole role) const { return roles[role]; }
    const BodyBone* bone(BodyRole role) const;

    BodyRoles roles;
    std::vector<std::uint32_t> spine;  ///< From the hips to the joint that carries the arms.
    std::vector<std::uint32_t> neck;   ///< From that joint to the head, if there is one.
    std::vector<BodyBone> bones;       ///< Each after its carrier.
    double leg_length = 0;             ///< From the hip joint to the ankle.
};

}  // namespace kiln::offline
