#include "humanoids.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <sstream>

namespace kiln::test {
namespace {

struct Naming {
    const char* root;
    const char* trunk;  ///< The hips, the spine, the neck and the head.
    /// The clavicle, upper arm, forearm, hand, thigh, shin, foot and toe. {0} is L, {1} is Left, {2} l and {3} left.
    const char* limbs;
    const char* fingers;  ///< Three joints each of the index, middle and little finger. "-" is none.
    int axis;             ///< The one that lies along a bone, or -1 for those of the model.
};

// Underscores stand for the spaces in a Biped's names.
const std::array<Naming, 8> namings{{
    {"", "Hips Spine Spine1 Spine2 Neck Head",
     "{1}Shoulder {1}Arm {1}ForeArm {1}Hand {1}UpLeg {1}Leg {1}Foot {1}ToeBase",
     "{1}HandIndex1 {1}HandIndex2 {1}HandIndex3 {1}HandMiddle1 {1}HandMiddle2 {1}HandMiddle3 {1}HandPinky1", 1},
    {"root", "pelvis spine_01 spine_02 spine_03 spine_04 spine_05 neck_01 head",
     "clavicle_{2} upperarm_{2} lowerarm_{2} hand_{2} thigh_{2} calf_{2} foot_{2} ball_{2}",
     "index_01_{2} index_02_{2} index_03_{2} middle_01_{2} middle_02_{2} middle_03_{2} pinky_01_{2}", 0},
    {"root", "DEF-spine DEF-spine.001 DEF-spine.002 DEF-spine.003 DEF-spine.004 DEF-spine.006",
     "DEF-shoulder.{0} DEF-upper_arm.{0} DEF-forearm.{0} DEF-hand.{0} DEF-thigh.{0} DEF-shin.{0} DEF-foot.{0} "
     "DEF-toe.{0}",
     "DEF-f_index.01.{0} DEF-f_index.02.{0} DEF-f_index.03.{0} DEF-f_middle.01.{0} DEF-f_middle.02.{0} "
     "DEF-f_middle.03.{0} DEF-f_pinky.01.{0}",
     1},
    {"", "_Pelvis _Spine _Spine1 _Neck _Head",
     "_{0}_Clavicle _{0}_UpperArm _{0}_Forearm _{0}_Hand _{0}_Thigh _{0}_Calf _{0}_Foot _{0}_Toe0",
     "_{0}_Finger1 _{0}_Finger11 _{0}_Finger12 _{0}_Finger2 _{0}_Finger21 _{0}_Finger22 _{0}_Finger4", 0},
    {"", "hips spine chest upperChest neck head",
     "{3}Shoulder {3}UpperArm {3}LowerArm {3}Hand {3}UpperLeg {3}LowerLeg {3}Foot {3}Toes",
     "{3}IndexProximal {3}IndexIntermediate {3}IndexDistal {3}MiddleProximal {3}MiddleIntermediate {3}MiddleDistal "
     "{3}LittleProximal",
     -1},
    {"Root", "J_Bip_C_Hips J_Bip_C_Spine J_Bip_C_Chest J_Bip_C_Neck J_Bip_C_Head",
     "J_Bip_{0}_Shoulder J_Bip_{0}_UpperArm J_Bip_{0}_LowerArm J_Bip_{0}_Hand J_Bip_{0}_UpperLeg J_Bip_{0}_LowerLeg "
     "J_Bip_{0}_Foot J_Bip_{0}_ToeBase",
     "J_Bip_{0}_Index1 J_Bip_{0}_Index2 J_Bip_{0}_Index3 J_Bip_{0}_Middle1 J_Bip_{0}_Middle2 J_Bip_{0}_Middle3 "
     "J_Bip_{0}_Little1",
     -1},
    {"root", "hips spine chest - head",
     "- upperarm.{2} lowerarm.{2} hand.{2} upperleg.{2} lowerleg.{2} foot.{2} toes.{2}", "", 1},
    {"", "Becken Bauch Brust Hals Kopf", "{0}1 {0}2 {0}3 {0}4 {0}5 {0}6 {0}7 {0}8", "", 1},
}};

std::vector<std::string> names_in(const char* text, char side = 'L') {
    const bool left = side == 'L';
    std::istringstream stream(
        fmt::format(fmt::runtime(text), side, left ? "Left" : "Right", left ? "l" : "r", left ? "left" : "right"));
    std::vector<std::string> names;
    for (std::string name; stream >> name;) names.push_back(name);
    return names;
}

constexpr glm::vec3 x_axis(1, 0, 0), y_axis(0, 1, 0), z_axis(0, 0, 1);
constexpr float ankle_height = 0.1F;

}  // namespace

void Mannequin::add(const std::string& part, const std::string& name, const std::string& carrier, glm::vec3 position,
                    glm::vec3 direction, const std::string& parent) {
    const auto index = [&](const std::string& other) { return has(other) ? indices_.at(other) : none; };
    // A joint that the convention lacks passes its children on.
    if (name == "-") {
        indices_["no " + part] = index(carrier);
        return;
    }
    const std::uint32_t above = has(carrier) ? index(carrier) : index("no " + carrier);
    glm::quat axes(1, 0, 0, 0);
    if (const int axis = namings.at(static_cast<std::size_t>(convention_)).axis; axis >= 0) {
        const glm::vec3 along = glm::normalize(direction), other = std::abs(along.x) > 0.5F ? z_axis : x_axis;
        axes = glm::quat_cast(axis == 0 ? glm::mat3(along, glm::cross(other, along), other)
                                        : glm::mat3(other, along, glm::cross(other, along)));
    }
    std::string full = prefix_ + (convention_ == Convention::biped ? "Bip01" + name : name);
    if (convention_ == Convention::biped) std::ranges::replace(full, '_', ' ');
    indices_[part] = static_cast<std::uint32_t>(joints_.size());
    joints_.push_back({part, full, parent.empty() ? above : index(parent), above, position, axes});
}

void Mannequin::add_side(char side) {
    const Naming& naming = namings.at(static_cast<std::size_t>(convention_));
    const std::vector<std::string> limbs = names_in(naming.limbs, side), fingers = names_in(naming.fingers, side);
    const std::string end = std::string(".") + side, letter = side == 'L' ? "l" : "r";
    const glm::vec3 out = side == 'L' ? x_axis : -x_axis;
    const bool is_rigify = convention_ == Convention::rigify, is_biped = convention_ == Convention::biped;
    const float leg = build_.thigh + build_.shin + ankle_height;
    const glm::vec3 shoulder = out * 0.18F + y_axis * (leg + 0.5F), elbow = shoulder + out * build_.arm;
    const glm::vec3 wrist = elbow + out * build_.arm, hip = out * build_.hip_width / 2.0F + y_axis * leg;

    add("clavicle" + end, limbs[0], "chest", shoulder - out * 0.14F, out, is_rigify ? "root" : is_biped ? "neck" : "");
    add("arm" + end, limbs[1], "clavicle" + end, shoulder, out, is_rigify ? "root" : "");
    if (is_rigify) add("arm2" + end, limbs[1] + ".001", "arm" + end, (shoulder + elbow) / 2.0F, out);
    add("forearm" + end, limbs[2], "arm" + end, elbow, out, is_rigify ? "arm2" + end : "");
    const bool has_segment = is_rigify || convention_ == Convention::kaykit;
    if (has_segment || convention_ == Convention::unreal) {
        add("twist" + end,
            is_rigify     ? limbs[2] + ".001"
            : has_segment ? "wrist." + letter
                          : "lowerarm_twist_01_" + letter,
            "forearm" + end, (elbow + wrist) / 2.0F, out);
    }
    add("hand" + end, limbs[3], "forearm" + end, wrist, out, has_segment ? "twist" + end : "");
    for (std::size_t i = 0; i < fingers.size(); ++i) {
        const std::size_t finger = i / 3, joint = i % 3;
        const std::string part = std::array{"index", "middle", "little"}.at(finger);
        const glm::vec3 place = wrist + out * (0.1F + 0.03F * float(joint)) + z_axis * (0.03F - 0.03F * float(finger));
        add(fmt::format("{}{}{}", part, joint + 1, end), fingers[i],
            joint == 0 ? "hand" + end : fmt::format("{}{}{}", part, joint, end), place, out);
    }
    const glm::vec3 ankle(hip.x, ankle_height, 0), sole(0, -0.75F * build_.foot, build_.foot);
    add("thigh" + end, limbs[4], "hips", hip, -y_axis, is_rigify ? "root" : is_biped ? "spine1" : "");
    add("shin" + end, limbs[5], "thigh" + end, hip - y_axis * build_.thigh, -y_axis);
    add("foot" + end, limbs[6], "shin" + end, ankle, naming.axis == 1 ? sole : -y_axis);
    add("toe" + end, limbs[7], "foot" + end, ankle + sole, z_axis);
    if (convention_ == Convention::unreal) add("ik" + end, "ik_foot_" + letter, "foot" + end, ankle, -y_axis, "root");
}

Mannequin::Mannequin(Convention convention, const BodyBuild& build, const std::string& prefix)
    : convention_(convention), build_(build), prefix_(prefix) {
    const Naming& naming = namings.at(static_cast<std::size_t>(convention));
    const float pelvis = build.thigh + build.shin + ankle_height + 0.05F;
    if (*naming.root != 0) add("root", naming.root, "", glm::vec3(0), y_axis);
    if (convention == Convention::biped) add("centre", "", "", y_axis * pelvis, y_axis);
    const std::vector<std::string> trunk = names_in(naming.trunk);
    const std::size_t chest = trunk.size() - 3;
    std::string below = has("centre") ? "centre" : "root";
    for (std::size_t i = 0; i <= chest; ++i) {
        const std::string part = i == 0 ? "hips" : i == chest ? "chest" : fmt::format("spine{}", i);
        add(part, trunk[i], below, y_axis * (pelvis + 0.3F * float(i) / float(chest)), y_axis);
        below = part;
    }
    add("neck", trunk[chest + 1], "chest", y_axis * (pelvis + 0.5F), y_axis);
    if (convention == Convention::rigify) add("neck2", "DEF-spine.005", "neck", y_axis * (pelvis + 0.55F), y_axis);
    add("head", trunk[chest + 2], has("neck2") ? "neck2" : "neck", y_axis * (pelvis + 0.6F), y_axis);
    add_side('L');
    add_side('R');
}

std::vector<glm::dmat4> Mannequin::matrices(const BodyPose& pose) const {
    std::vector<glm::quat> turns;
    std::vector<glm::vec3> positions;
    std::vector<glm::dmat4> result;
    for (const Joint& joint : joints_) {
        const bool is_top = joint.carrier == none;
        const glm::quat above = is_top ? glm::quat(1, 0, 0, 0) : turns[joint.carrier];
        const auto own = pose.turns.find(joint.part);
        turns.push_back(own != pose.turns.end() ? own->second : above);
        positions.push_back(is_top ? joint.position + pose.root
                                   : positions[joint.carrier] +
                                         above * (joint.position - joints_[joint.carrier].position));
        if (joint.part == (has("centre") ? "centre" : "hips")) positions.back() += pose.hips;
        result.emplace_back(glm::translate(glm::mat4(1), positions.back()) * glm::mat4_cast(turns.back() * joint.axes));
    }
    return result;
}

Scene Mannequin::file(const BodyPose& rest, const std::function<BodyPose(float)>& motion) const {
    const auto local = [&](const std::vector<glm::dmat4>& all, std::size_t node) {
        const std::uint32_t parent = joints_[node].parent;
        return offline::decompose(parent == none ? all[node] : glm::inverse(all[parent]) * all[node]);
    };
    Scene scene;
    const std::vector<glm::dmat4> at_rest = matrices(rest);
    for (std::size_t i = 0; i < joints_.size(); ++i)
        scene.nodes.push_back({joints_[i].name, joints_[i].parent, local(at_rest, i)});
    if (!motion) return scene;
    offline::RawClip& clip =
        scene.clips.emplace_back(offline::RawClip{.take = "take", .frame_rate = 10, .duration = 2});
    clip.frame_count = 21;
    for (std::uint32_t i = 0; i < joints_.size(); ++i) clip.tracks.push_back({i, {}});
    for (std::size_t frame = 0; frame < clip.frame_count; ++frame) {
        const std::vector<glm::dmat4> posed = matrices(motion(static_cast<float>(clip.time_of(frame))));
        for (offline::SampledTrack& track : clip.tracks) track.frames.push_back(local(posed, track.node));
    }
    return scene;
}

BodyPose Mannequin::walk(float time) const {
    const float leg = build_.thigh + build_.shin, stride = 0.9F * leg;
    const float wave = std::sin(glm::pi<float>() * time);
    BodyPose pose{.root = z_axis * stride * time / 2.0F, .hips = y_axis * -0.1F * leg, .turns = {}};
    pose.turns["hips"] = turn(20 * wave, y_axis);
    pose.turns["chest"] = turn(-15 * wave, {0.3F, 1, 0});
    pose.turns["head"] = turn(20 * wave + 10, {1, 1, 0});
    for (const float sign : {1.0F, -1.0F}) {
        const std::string end = sign > 0 ? ".L" : ".R";
        const glm::quat arm = turn(30 * sign * wave + 10, x_axis) * turn(-70 * sign, z_axis);
        const glm::quat forearm = arm * turn(-sign * (45 + 25 * wave), y_axis);
        const glm::quat hand = forearm * turn(60 * wave, x_axis);
        pose.turns.insert({{"arm" + end, arm},
                           {"forearm" + end, forearm},
                           {"hand" + end, hand},
                           {"index2" + end, hand * turn(-40 * sign, z_axis)},
                           {"foot" + end, turn(0, x_axis)}});

        // Each foot is in the air for 0.8 of its own second.
        const float swing = std::clamp((time - (sign > 0 ? 0.1F : 1.1F)) / 0.8F, 0.0F, 1.0F);
        const glm::vec3 socket = x_axis * sign * build_.hip_width / 2.0F;
        const glm::vec3 ankle = socket + y_axis * 0.15F * leg * std::sin(glm::pi<float>() * swing) +
                                z_axis * stride * (glm::smoothstep(0.0F, 1.0F, swing) - sign / 4);
        const glm::vec3 reach = ankle - (pose.root + pose.hips + y_axis * leg + pose.turns["hips"] * socket);
        const float distance = glm::length(reach);
        const auto corner = [&](float own, float other) {
            return glm::degrees(std::acos((own * own + distance * distance - other * other) / (2 * own * distance)));
        };
        const glm::quat aim(-y_axis, reach / distance);
        pose.turns["thigh" + end] = aim * turn(-corner(build_.thigh, build_.shin), x_axis);
        pose.turns["shin" + end] = aim * turn(corner(build_.shin, build_.thigh), x_axis);
    }
    return pose;
}

BodyPose a_pose() {
    BodyPose pose;
    for (const float sign : {1.0F, -1.0F}) {
        const std::string end = sign > 0 ? ".L" : ".R";
        pose.turns["arm" + end] = turn(-45 * sign, z_axis);
        pose.turns["forearm" + end] = pose.turns["arm" + end] * turn(-30 * sign, y_axis);
    }
    return pose;
}

offline::Rig rig_for(const Scene& file) {
    offline::CookedScene cooked = clips_only(file);
    cooked.morphs = file.morphs;
    return skeleton_rig(cooked);
}

}  // namespace kiln::test
