#pragma once

#include <cstdint>
#include <kiln/assets.hpp>
#include <kiln/pose.hpp>
#include <vector>

/// A model at a place in the world: the level itself, a prop or the robot.
struct Object {
    explicit Object(const kiln::ModelAsset& shown, const kiln::Matrix& place = {})
        : asset(shown), pose(shown.model), world(place), glow(shown.model.nodes().size()) {}

    const kiln::Model& model() const { return asset.model; }
    kiln::Matrix matrix_of(std::uint32_t node) const { return world * pose.matrices()[node]; }

    kiln::ModelAsset asset;  ///< Copies share the file's bytes.
    kiln::Pose pose;
    kiln::Matrix world;
    std::vector<float> glow;  ///< For each node, from 0 to 1.
};
