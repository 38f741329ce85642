#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "kiln/pose.hpp"

namespace kiln::viewer {

/// Selects what the triangles' colours show.
enum class ViewMode : std::uint8_t { lit, phong, normals, tangents, checker, uv, colors, backfaces, weights, meshlets };

struct ModeName {
    const char* keyword;  ///< The name that --show takes.
    const char* label;
    const char* help;
};

/// Indexed by ViewMode.
inline constexpr std::array<ModeName, 10> view_mode_names{{
    {"lit", "Lit", "Materials by their metallic and roughness values"},
    {"phong", "Lit, Phong", "Materials by their ambient, specular and shininess values"},
    {"normals", "Normals", "The model's X, Y and Z as red, green and blue"},
    {"tangents", "Tangents", "The model's X, Y and Z as red, green and blue"},
    {"checker", "UV checker", "Each F reads the right way round unless the mapping is mirrored"},
    {"uv", "UV values", "U is red and V is green; blue is outside 0 to 1"},
    {"colors", "Vertex colours", "Unlit"},
    {"backfaces", "Back faces", "Red is what culling removes"},
    {"weights", "Joint weights", "Of the selected node, from blue for little to red for all"},
    {"meshlets", "Meshlets", "A colour for each, without those that their cones cull"},
}};

/// How a model is shown.
struct DisplayOptions {
    ViewMode view = ViewMode::lit;
    std::uint32_t set = 0;  ///< The UV or colour set that the view mode shows.
    std::optional<std::uint32_t> node;
    std::optional<std::uint32_t> lod;  ///< 0 is the full mesh. The default is the coarsest within a pixel's error.
    std::optional<std::uint32_t> camera = {};  ///< The node whose camera is looked through.
    std::set<std::uint32_t> concealed = {};    ///< The nodes that the user has hidden.
    float exposure = 0;                        ///< Stops to add to the exposure that suits the model's lights.
    bool own_lights = true;                    ///< Whether the model's lights, if it has any, replace the default ones.
    bool wireframe = false;
    bool vectors = false;
    bool skeleton = false;
    bool bounds = false;
    bool collision = false;
    bool markers = false;
    bool hidden = false;
    bool source = false;
    bool ground = true;
    bool green_down = false;

    bool lit() const { return view == ViewMode::lit || view == ViewMode::phong; }
    /// Hides or shows a node and all that is under it.
    void conceal(const Model& model, std::uint32_t root, bool hide);
    bool operator==(const DisplayOptions&) const = default;
};

/// Flags a node and its descendants.
std::vector<bool> subtree(const Model& model, std::uint32_t root);

/// Returns the sections of a level of detail, or of the coarsest level if the mesh has fewer levels.
inline std::span<const Section> sections_at(const Mesh& mesh, std::size_t level) {
    level = std::min(level, mesh.lods.size());
    return level == 0 ? mesh.sections : mesh.lods[level - 1].sections;
}

struct OverlayName {
    ModeName name;
    bool DisplayOptions::*shown;
};

inline constexpr std::array<OverlayName, 8> overlay_names{{
    {{"wireframe", "Wireframe", "The stored triangles"}, &DisplayOptions::wireframe},
    {{"vectors", "Vectors", "Each vertex's normal in blue, tangent in red and bitangent in green"},
     &DisplayOptions::vectors},
    {{"skeleton", "Skeleton", "The joints of skins or, with no skin, all nodes"}, &DisplayOptions::skeleton},
    {{"bounds", "Bounds", "Stored boxes: the model's or clip's in yellow, rigid meshes' in blue"},
     &DisplayOptions::bounds},
    {{"collision", "Collision", "Colliders in green, fainter where a surface hides them"}, &DisplayOptions::collision},
    {{"markers", "Markers", "Lights, cameras and empty nodes"}, &DisplayOptions::markers},
    {{"hidden", "Hidden nodes", "Also draw what the authoring tool or the clip hides"}, &DisplayOptions::hidden},
    {{"source", "Source", "Beside the model, the clip on the skeleton of its own file"}, &DisplayOptions::source},
}};

}  // namespace kiln::viewer
