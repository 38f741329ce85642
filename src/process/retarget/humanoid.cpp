#include "retarget/humanoid.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "retarget/joint_names.hpp"

namespace kiln::offline {
namespace {

constexpr std::array<std::uint8_t, 2> body_sides{0, 1};

std::uint32_t either(std::uint32_t first, std::uint32_t second) {
    return first != none ? first : second;
}

/// The names of a skeleton, and the best node for each.
class NamedJoints {
public:
    explicit NamedJoints(const Figure& figure) : figure_(figure) {
        for (const SceneNode& node : figure.nodes)
            names_.push_back(node.helper ? JointName{} : read_joint_name(node.name));
        // A whole Rigify rig has each joint several times over.
        const bool is_rigify = std::ranges::any_of(
            names_, [](const JointName& name) { return name.deforms && name.word == JointWord::forearm; });
        for (auto& side : best_) side.fill(none);
        for (std::uint32_t i = 0; i < figure.size(); ++i) {
            if (is_rigify && !names_[i].deforms) names_[i] = {};
            std::uint32_t& best = best_[names_[i].side][static_cast<std::size_t>(names_[i].word)];
            if (best == none || merit(i) > merit(best)) best = i;
        }
    }

    std::uint32_t find(JointWord word, std::uint8_t side = 0) const {
        return best_[side][static_cast<std::size_t>(word)];
    }
    JointWord word(std::uint32_t node) const { return node == none ? JointWord::unknown : names_[node].word; }

    /// Returns the next node of a chain whose names read alike.
    std::uint32_t next(std::uint32_t node) const {
        for (std::uint32_t i = node + 1; i < figure_.size(); ++i) {
            if (names_[i].word == names_[node].word && figure_.is_within(i, node)) return i;
        }
        return none;
    }

private:
    /// A mesh, a target for IK or a limb's second segment may have a joint's name, but has fewer descendants.
    std::pair<std::uint32_t, bool> merit(std::uint32_t node) const {
        return {figure_.descendant_count(node), word(figure_.parent(node)) > JointWord::root};
    }

    const Figure& figure_;
    std::vector<JointName> names_;
    std::array<std::array<std::uint32_t, static_cast<std::size_t>(JointWord::count)>, 2> best_{};
};

/// Returns the node's only child that lies away from it, looking through helpers.
std::uint32_t only_child(const Figure& figure, std::uint32_t node, double least_distance) {
    for (std::uint32_t at = node; figure.children(at).size() == 1;) {
        at = figure.children(at)[0];
        if (!figure.nodes[at].helper) return glm::length(figure.offset(node, at)) > least_distance ? at : none;
    }
    return none;
}

void find_limbs(const Figure& figure, const NamedJoints& named, std::uint8_t side, BodyRoles& roles) {
    using enum JointWord;
    const auto find = [&](JointWord word) { return named.find(word, side); };
    const auto assign = [&](BodyPart part, std::uint32_t node) { roles.assign({part, side}, node); };
    assign(BodyPart::clavicle, either(find(clavicle), find(upper_arm) != none ? find(shoulder) : none));
    assign(BodyPart::upper_arm, either(find(upper_arm), find(shoulder)));
    assign(BodyPart::forearm, find(forearm));
    assign(BodyPart::hand, either(find(hand), find(wrist)));
    const bool leg_is_thigh = figure.is_within(find(shin), find(leg));
    assign(BodyPart::thigh, either(find(thigh), leg_is_thigh ? find(leg) : find(hip)));
    assign(BodyPart::shin, either(find(shin), find(leg)));
    assign(BodyPart::foot, find(foot));
    if (const std::uint32_t knee = roles[{BodyPart::shin, side}]; knee != none && find(foot) != none) {
        const double least = glm::length(figure.offset(knee, find(foot))) / 10;
        assign(BodyPart::toe, either(find(toe), only_child(figure, find(foot), least)));
    }
    for (std::uint8_t digit = 0; digit < digit_count; ++digit) {
        const std::uint32_t before = roles[{BodyPart::finger, side, static_cast<std::uint8_t>(digit - 1)}];
        const std::uint32_t node = digit % 3 == 0   ? find(static_cast<JointWord>(static_cast<int>(thumb) + digit / 3))
                                   : before != none ? named.next(before)
                                                    : none;
        roles.assign({BodyPart::finger, side, digit}, node);
    }
}

std::uint32_t find_hips(const Figure& figure, const NamedJoints& named, const BodyRoles& roles) {
    const std::uint32_t fork = figure.common_ancestor(roles[{BodyPart::thigh, 0}], roles[{BodyPart::thigh, 1}]);
    for (std::uint32_t node = fork; node != none; node = figure.parent(node)) {
        if (named.word(node) == JointWord::hips) return node;
    }
    // Rigify's hips are the first joint of its spine.
    const std::uint32_t spine = named.find(JointWord::spine);
    if (const std::uint32_t hips = named.find(JointWord::hips); figure.is_within(spine, hips)) return hips;
    if (fork == none || spine == none || figure.is_within(fork, spine)) return either(spine, fork);
    const glm::dvec3 between =
        (figure.position(roles[{BodyPart::thigh, 0}]) + figure.position(roles[{BodyPart::thigh, 1}])) / 2.0;
    const auto distance = [&](std::uint32_t node) { return glm::distance(figure.position(node), between); };
    return distance(spine) < distance(fork) ? spine : fork;
}

/// Rigify's head is the seventh joint of its spine.
std::uint32_t find_head(const NamedJoints& named) {
    std::uint32_t node = named.find(JointWord::spine);
    for (int i = 0; i < 6 && node != none; ++i) node = named.next(node);
    return either(named.find(JointWord::head), node);
}

/// Returns the hips, then the joints up to the head, or up to the arms if there is no head.
std::vector<std::uint32_t> trunk_of(const Figure& figure, const BodyRoles& roles) {
    const std::uint32_t hips = roles[{BodyPart::hips}], head = roles[{BodyPart::head}];
    const std::uint32_t fork = figure.common_ancestor(roles[{BodyPart::upper_arm, 0}], roles[{BodyPart::upper_arm, 1}]);
    std::vector<std::uint32_t> trunk;
    for (std::uint32_t node = either(head, fork); node != none && !figure.is_within(hips, node);
         node = figure.parent(node)) {
        if (node == head || (!figure.nodes[node].helper && !roles.role_of(node))) trunk.push_back(node);
    }
    trunk.push_back(hips);
    std::reverse(trunk.begin(), trunk.end());
    return trunk;
}

/// Returns the index in the trunk of the joint that carries the arms.
std::size_t find_chest(const Figure& figure, const BodyRoles& roles, const std::vector<std::uint32_t>& trunk) {
    const std::uint32_t left = roles[{BodyPart::upper_arm, 0}], right = roles[{BodyPart::upper_arm, 1}];
    const double reach = glm::length(figure.offset(trunk[0], left) + figure.offset(trunk[0], right)) / 2;
    std::size_t chest = 0;
    for (std::size_t i = 1; i < trunk.size() && trunk[i] != roles[{BodyPart::head}]; ++i) {
        if (read_joint_name(figure.nodes[trunk[i]].name).word == JointWord::neck) break;
        // Where the arms do not hang from the spine, its last joint below the shoulders carries them.
        const bool carries = figure.is_within(left, trunk[1]) ? figure.is_within(left, trunk[i])
                                                              : glm::length(figure.offset(trunk[0], trunk[i])) < reach;
        if (carries) chest = i;
    }
    return chest;
}

}  // namespace

std::string BodyRole::name() const {
    constexpr std::array parts{"hips", "head", "clavicle", "upper arm", "forearm", "hand", "thigh",
                               "shin", "foot", "toe",      "",          "spine",   "neck"};
    constexpr std::array fingers{"thumb", "index finger", "middle finger", "ring finger", "little finger"};
    const char* own = parts.at(static_cast<std::size_t>(part));
    if (part < BodyPart::clavicle || is_in_chain()) return own;
    const char* hand = side == 0 ? "left" : "right";
    return part == BodyPart::finger ? fmt::format("{} {} {}", hand, fingers.at(digit / 3U), digit % 3 + 1)
                                    : fmt::format("{} {}", hand, own);
}

BodyRoles::BodyRoles(const Figure& figure) {
    const NamedJoints named(figure);
    for (const std::uint8_t side : body_sides) find_limbs(figure, named, side, *this);
    assign({BodyPart::head}, find_head(named));
    assign({BodyPart::hips}, find_hips(figure, named, *this));
}

std::uint32_t BodyRoles::operator[](BodyRole role) const {
    for (const auto& [own, node] : nodes_) {
        if (own == role) return node;
    }
    return none;
}

std::optional<BodyRole> BodyRoles::role_of(std::uint32_t node) const {
    for (const auto& [role, own] : nodes_) {
        if (own == node) return role;
    }
    return {};
}

void BodyRoles::assign(BodyRole role, std::uint32_t node) {
    std::erase_if(nodes_, [&](const auto& entry) { return entry.first == role || entry.second == node; });
    if (node != none) nodes_.emplace_back(role, node);
}

std::optional<BodyRole> BodyRoles::lacking() const {
    using enum BodyPart;
    for (const BodyPart part : {thigh, shin, foot, upper_arm, forearm}) {
        for (const std::uint8_t side : body_sides) {
            if ((*this)[{part, side}] == none) return BodyRole{part, side};
        }
    }
    return (*this)[{hips}] == none ? std::optional(BodyRole{hips}) : std::nullopt;
}

Humanoid::Humanoid(const Figure& figure, BodyRoles found) : roles(std::move(found)) {
    const std::vector<std::uint32_t> trunk = trunk_of(figure, roles);
    const std::size_t chest = find_chest(figure, roles, trunk);
    for (std::size_t i = 0; i < trunk.size(); ++i) {
        if (i <= chest) spine.push_back(trunk[i]);
        if (i >= chest) neck.push_back(trunk[i]);
        const BodyRole role = roles.role_of(trunk[i]).value_or(BodyRole{i <= chest ? BodyPart::spine : BodyPart::neck});
        bones.push_back({role, trunk[i], i == 0 ? none : trunk[i - 1], i + 1 < trunk.size() ? trunk[i + 1] : none});
    }
    // Returns the chain's last joint.
    const auto add_chain = [&](std::uint32_t carrier, std::initializer_list<BodyRole> chain) {
        const std::size_t first = bones.size();
        for (const BodyRole role : chain) {
            if (roles[role] == none) continue;
            if (bones.size() > first) bones.back().tip = roles[role];
            bones.push_back({role, roles[role], carrier});
            carrier = roles[role];
        }
        return carrier;
    };
    for (const std::uint8_t side : body_sides) {
        const auto role = [&](BodyPart part, int digit = 0) {
            return BodyRole{part, side, static_cast<std::uint8_t>(digit)};
        };
        using enum BodyPart;
        add_chain(trunk[0], {role(thigh), role(shin), role(foot), role(toe)});
        const std::uint32_t palm =
            add_chain(trunk[chest], {role(clavicle), role(upper_arm), role(forearm), role(hand)});
        if (palm == roles[role(hand)]) bones.back().tip = roles[role(finger, 6)];
        for (int digit = 0; digit < digit_count; digit += 3) {
            const std::uint32_t last =
                add_chain(palm, {role(finger, digit), role(finger, digit + 1), role(finger, digit + 2)});
            if (last != palm) bones.back().tip = only_child(figure, last, 0);
        }
        leg_length += (glm::length(figure.offset(roles[role(thigh)], roles[role(shin)])) +
                       glm::length(figure.offset(roles[role(shin)], roles[role(foot)]))) /
                      2;
    }
}

const BodyBone* Humanoid::bone(BodyRole role) const {
    const auto found = std::ranges::find(bones, role, &BodyBone::role);
    return found == bones.end() ? nullptr : &*found;
}

}  // namespace kiln::offline
