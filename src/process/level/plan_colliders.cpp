#include "level/plan_colliders.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <glm/matrix.hpp>
#include <map>
#include <optional>
#include <utility>

#include "base/text.hpp"
#include "level/collision_mesh.hpp"
#include "level/collision_names.hpp"
#include "level/fit_primitives.hpp"
#include "level/lod_groups.hpp"

namespace kiln::offline {
namespace {

/// Exporters write tracks for still nodes too.
bool departs_from(const SceneTransform& rest, const SampledTrack& track) {
    return std::ranges::any_of(track.frames, [&](const SceneTransform& frame) {
        return glm::distance(frame.translation, rest.translation) > 1e-5F * (1 + glm::length(rest.translation)) ||
               glm::distance(frame.scale, rest.scale) > 1e-5F * glm::length(rest.scale) ||
               std::abs(glm::dot(frame.rotation, rest.rotation)) < 1 - 1e-6F;
    });
}

/// Returns, for each instance, whether it only repeats another with less detail.
std::vector<bool> coarser_levels(const WeldedScene& scene) {
    Warnings repeated;  // merge_lods() gives them.
    const LodSets found = find_lod_sets(scene, scene.instances, repeated);
    std::vector<bool> is_coarse(scene.instances.size(), false);
    for (const std::uint32_t instance : found.surplus) is_coarse[instance] = true;
    for (const LodSet& set : found.sets) {
        for (std::size_t level = 1; level < set.levels.size(); ++level) {
            for (const std::uint32_t instance : set.levels[level].instances) is_coarse[instance] = true;
        }
    }
    return is_coarse;
}

/// Which nodes a joint or a clip can move apart.
class NodeMotion {
public:
    explicit NodeMotion(const WeldedScene& scene)
        : movers_(scene.nodes.size(), none), firsts_(scene.nodes.size()), sizes_(scene.nodes.size(), 1) {
        const std::vector<SceneNode>& nodes = scene.nodes;
        for (const RawInstance& instance : scene.instances) {
            for (const SkinJoint& joint : instance.skin) movers_[joint.node] = joint.node;
        }
        for (const RawClip& clip : scene.clips) {
            for (const SampledTrack& track : clip.tracks) {
                if (movers_[track.node] == none && departs_from(nodes[track.node].rest, track))
                    movers_[track.node] = track.node;
            }
        }
        for (std::size_t i = nodes.size(); i-- > 0;) {
            if (nodes[i].parent != none) sizes_[nodes[i].parent] += sizes_[i];
        }
        std::vector<std::uint32_t> next(nodes.size());
        std::uint32_t next_root = 0;
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            std::uint32_t& place = nodes[i].parent == none ? next_root : next[nodes[i].parent];
            firsts_[i] = std::exchange(place, place + sizes_[i]);
            next[i] = firsts_[i] + 1;
            if (movers_[i] == none && nodes[i].parent != none) movers_[i] = movers_[nodes[i].parent];
        }
    }

    /// Whether all that moves `node` moves `other` too.
    bool takes_along(std::uint32_t node, std::uint32_t other) const {
        const std::uint32_t mover = movers_[node];
        return mover == none || (firsts_[other] >= firsts_[mover] && firsts_[other] < firsts_[mover] + sizes_[mover]);
    }

private:
    std::vector<std::uint32_t> movers_;  ///< The nearest node at or above each that moves.
    std::vector<std::uint32_t> firsts_;  ///< Each node's place in depth-first order.
    std::vector<std::uint32_t> sizes_;   ///< Of each node's subtree.
};

class ColliderPlanner {
public:
    ColliderPlanner(const WeldedScene& scene, std::span<const glm::dmat4> matrices, Warnings& warnings)
        : scene_(scene), matrices_(matrices), warnings_(warnings), facts_(scene.nodes.size()), motion_(scene) {
        for (const SceneReference& reference : scene.references) facts_[reference.node].is_placeholder = true;
        for (std::uint32_t i = 0; i < facts_.size(); ++i) {
            const SceneNode& node = scene.nodes[i];
            if (node.parent != none && facts_[node.parent].is_placeholder) facts_[i].is_placeholder = true;
            facts_[i].parent = node.parent == none ? none : facts_[node.parent].artists;
            facts_[i].artists = node.helper && facts_[i].parent != none ? facts_[i].parent : i;
        }
        for (const RawInstance& instance : scene.instances) {
            NodeFacts& facts = facts_[facts_[instance.node].artists];
            facts.mesh = instance.mesh;
            facts.is_skinned = !instance.skin.empty();
        }
        read_names();
        index_owners();
    }

    std::vector<ColliderOrder> plan(Collision setting) {
        for (std::uint32_t i = 0; i < scene_.instances.size(); ++i) order_named(i);
        for (const auto& [node, name] : names_) order_empty(node, name);
        order_copies();
        if (setting != Collision::named) order_the_rest(setting);
        return std::move(orders_);
    }

private:
    struct NodeFacts {
        std::uint32_t artists = 0;    ///< The node itself or, for a helper, the artist's node above it.
        std::uint32_t parent = none;  ///< The artist's node above it.
        std::uint32_t mesh = none;
        std::uint32_t marker = none;  ///< The node whose name decides what its mesh is: itself, or a group above it.
        bool is_skinned = false;
        bool has_children = false;
        bool shows_mesh = false;  ///< There is a render mesh on or below it.
        bool collides = false;
        bool is_placeholder = false;  ///< At or below a reference, so any mesh that it had is gone.
    };

    /// A name with no node, or with several.
    static constexpr std::uint32_t no_owner = none, several_owners = none - 1;

    void read_names() {
        for (std::uint32_t i = 0; i < facts_.size(); ++i) {
            NodeFacts& facts = facts_[i];
            if (scene_.nodes[i].helper) continue;
            if (facts.parent != none) {
                NodeFacts& parent = facts_[facts.parent];
                parent.has_children = true;
                if (parent.mesh == none) facts.marker = parent.marker;
            }
            if (std::optional<CollisionName> name = read_collision_name(scene_.nodes[i].name)) {
                names_.emplace(i, std::move(*name));
                facts.marker = i;
            }
        }
    }

    void index_owners() {
        if (std::ranges::all_of(names_, [](const auto& entry) { return entry.second.owners.empty(); })) return;
        for (std::size_t i = facts_.size(); i-- > 0;) {
            NodeFacts& facts = facts_[i];
            if (facts.mesh != none && (facts.marker == none || names_.at(facts.marker).is_drawn))
                facts.shows_mesh = true;
            if (facts.shows_mesh && facts.parent != none) facts_[facts.parent].shows_mesh = true;
        }
        for (std::uint32_t i = 0; i < facts_.size(); ++i) {
            if (!facts_[i].shows_mesh) continue;
            const std::uint32_t parent = facts_[i].parent;
            const std::string name = without_lod0(scene_.nodes[i].name);
            if (parent != none && name == scene_.nodes[parent].name) continue;
            for (const std::uint32_t scope : {parent, anywhere}) {
                if (const auto [entry, is_new] = owners_.try_emplace({scope, name}, i); !is_new)
                    entry->second = several_owners;
            }
        }
    }

    /// Of several nodes with one name, the parent is meant, or else a sibling.
    std::uint32_t owner_of(std::uint32_t marker, const CollisionName& name) const {
        const std::uint32_t parent = facts_[marker].parent;
        if (parent != none && facts_[parent].shows_mesh &&
            std::ranges::count(name.owners, without_lod0(scene_.nodes[parent].name)) != 0)
            return parent;
        for (const std::string& wanted : name.owners) {
            for (const std::uint32_t scope : {parent, anywhere}) {
                if (const auto found = owners_.find({scope, wanted}); found != owners_.end()) return found->second;
            }
        }
        return no_owner;
    }

    bool has_its_shape(std::uint32_t mesh_index, ColliderShape shape) {
        const auto [known, is_new] = has_shape_.try_emplace({mesh_index, shape}, false);
        if (!is_new) return known->second;
        const WeldedMesh& mesh = scene_.meshes[mesh_index];
        const std::vector<CollisionMesh> pieces =
            split_into_pieces(weld_triangles(mesh.positions, mesh.corners, glm::dmat3(1)));
        return known->second = std::ranges::all_of(pieces, [&](const CollisionMesh& piece) {
                   const auto fit = shape == ColliderShape::sphere ? fit_sphere : fit_capsule;
                   return is_model_of(piece.vertices, fit(piece.vertices));
               });
    }

    bool can_carry(std::uint32_t owner) const {
        return !facts_[owner].is_skinned && invertible(matrices_[owner]) == matrices_[owner];
    }

    void order_named(std::uint32_t index) {
        const RawInstance& instance = scene_.instances[index];
        const std::uint32_t own = facts_[instance.node].artists, marker = facts_[own].marker;
        if (marker == none) return;
        const CollisionName& name = names_.at(marker);
        const std::uint32_t owner = owner_of(marker, name);
        if (owner == no_owner && name.proof != CollisionName::Proof::none_needed &&
            (name.proof == CollisionName::Proof::owner || !has_its_shape(instance.mesh, name.shape)))
            return;
        facts_[own].collides = true;
        std::uint32_t node = own;
        if (owner != no_owner && owner != several_owners) {
            facts_[owner].collides = true;
            // A capsule on a joint is named after the body, and follows the joint.
            if (instance.skin.empty() && can_carry(owner) && motion_.takes_along(own, owner)) node = owner;
        }
        if (node != own) orders_of_owner_[node].push_back(orders_.size());
        orders_.push_back({index, own, node, name.shape, name.is_drawn, matrices_[instance.node]});
    }

    /// Godot takes the shape that Blender draws for an empty, which only a property can pass on.
    void order_empty(std::uint32_t node, const CollisionName& name) {
        if (facts_[node].mesh != none || facts_[node].has_children || facts_[node].is_placeholder) return;
        if (name.is_drawn || name.proof != CollisionName::Proof::none_needed) return;
        const SceneProperty* property = find_property(scene_.nodes[node].properties, "empty_draw_type");
        const std::string* text = property ? std::get_if<std::string>(&property->value) : nullptr;
        const std::string type = text ? to_lower(*text) : name.shape == ColliderShape::box ? "cube" : "";
        if (type == "cube" || type == "sphere") {
            const ColliderShape shape = type == "cube" ? ColliderShape::box : ColliderShape::sphere;
            orders_.push_back({none, node, node, shape, false, matrices_[node]});
            return;
        }
        warnings_.add({Code::bad_collider,
                       fmt::format("node \"{}\" is named as a collider, but has no mesh", scene_.nodes[node].name),
                       "give it a mesh, or the text property empty_draw_type with CUBE or SPHERE"});
    }

    /// In Unreal collision belongs to the mesh, so artists model it for only one of the copies.
    void order_copies() {
        if (orders_of_owner_.empty()) return;
        const auto family_of = [&](std::uint32_t node) {
            return std::pair(facts_[node].mesh, family_name(scene_.nodes[node].name));
        };
        std::map<std::pair<std::uint32_t, std::string_view>, std::uint32_t> originals;
        for (const auto& entry : orders_of_owner_) originals.try_emplace(family_of(entry.first), entry.first);
        std::vector<std::pair<std::uint32_t, std::uint32_t>> copies;
        std::size_t count = orders_.size();
        for (std::uint32_t node = 0; node < facts_.size(); ++node) {
            if (facts_[node].mesh == none || facts_[node].collides || !can_carry(node)) continue;
            const auto original = originals.find(family_of(node));
            if (original == originals.end()) continue;
            check_collider_count(count += orders_of_owner_.at(original->second).size());
            copies.emplace_back(node, original->second);
        }
        for (const auto& [node, original] : copies) {
            facts_[node].collides = true;
            const glm::dmat4 move = matrices_[node] * glm::inverse(matrices_[original]);
            for (const std::size_t index : orders_of_owner_.at(original)) {
                ColliderOrder order = orders_[index];
                order.node = node;
                order.placement = move * order.placement;
                orders_.push_back(order);
            }
        }
    }

    void order_the_rest(Collision setting) {
        using enum ColliderShape;
        const ColliderShape shape = setting == Collision::hull ? hull : setting == Collision::box ? box : mesh;
        for (NodeFacts& facts : facts_) {
            if (facts.parent != none && facts_[facts.parent].mesh == none && facts_[facts.parent].collides)
                facts.collides = true;
        }
        const std::vector<bool> is_coarse = coarser_levels(scene_);
        for (std::uint32_t i = 0; i < scene_.instances.size(); ++i) {
            const std::uint32_t node = scene_.instances[i].node, own = facts_[node].artists;
            if (!facts_[own].collides && !is_coarse[i] && !scene_.nodes[node].hidden)
                orders_.push_back({i, own, own, shape, true, matrices_[node]});
        }
    }

    /// Stands for a parent in the keys of `owners_`.
    static constexpr std::uint32_t anywhere = none - 1;

    const WeldedScene& scene_;
    std::span<const glm::dmat4> matrices_;
    Warnings& warnings_;
    std::vector<NodeFacts> facts_;
    NodeMotion motion_;
    std::map<std::uint32_t, CollisionName> names_;
    std::map<std::pair<std::uint32_t, std::string>, std::uint32_t> owners_;  ///< By parent and name.
    std::map<std::pair<std::uint32_t, ColliderShape>, bool> has_shape_;
    std::map<std::uint32_t, std::vector<std::size_t>> orders_of_owner_;
    std::vector<ColliderOrder> orders_;
};

}  // namespace

void check_collider_count(std::size_t count) {
    constexpr std::size_t most = 2'000'000;
    if (count > most)
        throw Failure({Code::too_large, fmt::format("it has more than {} colliders", most), "split the scene"});
}

std::vector<ColliderOrder> plan_colliders(const WeldedScene& scene, std::span<const glm::dmat4> matrices,
                                          Collision setting, Warnings& warnings) {
    return ColliderPlanner(scene, matrices, warnings).plan(setting);
}

}  // namespace kiln::offline
