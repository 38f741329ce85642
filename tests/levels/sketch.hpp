// Small glTF levels, written from shapes and nodes.
#pragma once

#include <filesystem>
#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>
#include <string>
#include <vector>

#include "cook/options.hpp"

namespace kiln::test {

/// Three corners for each triangle, counter-clockwise from outside.
using Soup = std::vector<glm::vec3>;

Soup box_soup(const glm::vec3& half_extents, const glm::vec3& centre = glm::vec3(0));
/// Along Y. With no height it is a sphere.
Soup capsule_soup(float radius, float half_height, int sides = 16);
/// A square in the plane y = 0 that faces up.
Soup floor_soup(float half_side);
Soup turned_soup(Soup soup, const glm::quat& rotation);
Soup joined_soup(Soup a, const Soup& b);

struct SketchNode {
    std::string name;
    int mesh = -1;
    int parent = -1;
    glm::vec3 translation{0};
    glm::quat rotation{1, 0, 0, 0};
    glm::vec3 scale{1};
    std::string more = {};  ///< Further members of the node's JSON.
};

struct Sketch {
    std::vector<Soup> meshes;
    std::vector<SketchNode> nodes;
    int sliding_node = -1;   ///< A take moves this node.
    int textured_mesh = -1;  ///< This mesh has a material whose image is missing.

    /// Writes the .gltf, and a .bin beside it.
    void save(const std::filesystem::path& path) const;
};

struct CookedSketch {
    std::string bytes;
    std::string warnings;
};

CookedSketch cook_sketch(const Sketch& sketch, offline::CookOptions options = {});

}  // namespace kiln::test
