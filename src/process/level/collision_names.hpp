// The names by which artists mark collision for Unreal and Godot.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/level.hpp"

namespace kiln::offline {

struct CollisionName {
    ColliderShape shape = ColliderShape::hull;
    bool is_drawn = false;  ///< The mesh is its own collider.
    /// What else must hold, since ordinary things have such names too: USP is a pistol, and UCP a camouflage.
    enum class Proof : std::uint8_t { none_needed, owner_or_shape, owner } proof = Proof::none_needed;
    /// The names that its render mesh may have, the likeliest first. Empty for Godot's names.
    std::vector<std::string> owners = {};
};

std::optional<CollisionName> read_collision_name(std::string_view name);

bool is_socket_name(std::string_view name);

/// Returns "Rock" for "Rock-col" or "Rock-convcol", whose meshes are drawn too.
std::string_view without_godot_suffix(std::string_view name);

/// Returns the name that UCX_ and the like use for a render mesh: "Rock.001" for "Rock_LOD0.001".
std::string without_lod0(std::string_view name);

/// Returns what the copies of an object have in common: "Rock" for "Rock.001", "Rock_2" and "cave:Rock3".
std::string_view family_name(std::string_view name);

}  // namespace kiln::offline
