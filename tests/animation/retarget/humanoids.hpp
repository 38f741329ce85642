// One body, rigged as each tool would, and moved in model space with no help from the code under test.
#pragma once

#include <map>
#include <string>

#include "../characters.hpp"

namespace kiln::test {

enum class Convention : std::uint8_t { mixamo, unreal, rigify, biped, vrm, vroid, kaykit, unknown };

/// Parts are called "hips", "chest", "head", "thigh.L", "index2.R" and so on.
struct BodyPose {
    glm::vec3 root{0};
    glm::vec3 hips{0};                       ///< From where the hips stand, on top of the root's travel.
    std::map<std::string, glm::quat> turns;  ///< From the T pose, in model space. Other parts turn with their parents.
};

struct BodyBuild {
    float thigh = 0.45F, shin = 0.45F, hip_width = 0.2F, foot = 0.15F, arm = 0.28F;
    float height() const { return thigh + shin + 0.9F; }
};

class Mannequin {
public:
    explicit Mannequin(Convention convention, const BodyBuild& build = {}, const std::string& prefix = "");

    /// A file with no mesh, which rests in `rest`, and has a clip of two seconds if there is a motion.
    Scene file(const BodyPose& rest = {}, const std::function<BodyPose(float)>& motion = {}) const;
    /// For each node, in model space.
    std::vector<glm::dmat4> matrices(const BodyPose& pose) const;
    bool has(const std::string& part) const { return indices_.contains(part); }
    std::uint32_t operator[](const std::string& part) const { return indices_.at(part); }
    const std::string& name(const std::string& part) const { return joints_[indices_.at(part)].name; }

    /// Two steps forward, with each foot still for as long as it is on the ground. The arms and the trunk move too.
    BodyPose walk(float time) const;

private:
    struct Joint {
        std::string part, name;
        std::uint32_t parent, carrier;
        glm::vec3 position;
        glm::quat axes;
    };
    void add(const std::string& part, const std::string& name, const std::string& carrier, glm::vec3 position,
             glm::vec3 direction, const std::string& parent = "");
    void add_side(char side);

    Convention convention_;
    BodyBuild build_;
    std::string prefix_;
    std::vector<Joint> joints_;
    std::map<std::string, std::uint32_t> indices_;
};

/// Arms down by 45 degrees, with bent elbows.
BodyPose a_pose();

offline::Rig rig_for(const Scene& file);

}  // namespace kiln::test
