#pragma once

#include <span>
#include <vector>

#include "level/join_lods.hpp"
#include "level/lod_groups.hpp"
#include "scene/limits.hpp"

namespace kiln::offline {

/// Works out where the meshes of a set of levels lie in the space of its host, the first mesh of its finest level, and
/// which joints move them.
class LodPlacer {
public:
    LodPlacer(const SceneOf<OrderedMesh>& scene, std::span<const RawClip> clips, Budget& budget);

    /// Sets the matrix and the joints of each part, of which there is one for each of the set's instances, in order.
    /// Returns the joined mesh's skin, which is empty if the mesh can be rigid.
    std::vector<SkinJoint> place(const LodSet& set, std::span<LodPart> parts);

    /// How much the instance enlarges its mesh at rest, at most.
    float scale_of(const RawInstance& instance) const;

private:
    glm::dmat4 rest_matrix(const RawInstance& instance) const;
    glm::dmat4 between_nodes(std::uint32_t from, std::uint32_t to);
    glm::dmat4 between(const RawInstance& part, const RawInstance& host);
    bool has_moving_parts(const LodSet::Level& level);
    void bring_together(const LodSet& set, std::span<LodPart> parts);

    const SceneOf<OrderedMesh>& scene_;
    Budget& budget_;
    std::vector<glm::mat4> matrices_;
    std::vector<bool> animated_;
};

}  // namespace kiln::offline
