#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "kiln/model.hpp"

namespace kiln::viewer {

/// What colours the triangles.
enum class View : std::uint8_t { lit, phong, normals, tangents, checker, uv, colors, backfaces, weights, meshlets };

struct ViewName {
    const char* word;  ///< For --show.
    const char* label;
    const char* help;
};

/// By the value of View.
inline constexpr std::array<ViewName, 10> view_names{{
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
struct Look {
    View view = View::lit;
    std::uint32_t set = 0;  ///< Of UVs or colours.
    std::optional<std::uint32_t> node;
    std::optional<std::uint32_t> lod;  ///< 0 is the full mesh. Unless given, the coarsest that is right to a pixel.
    bool wireframe = false;
    bool vectors = false;
    bool skeleton = false;
    bool bounds = false;
    bool hidden = false;
    bool ground = true;
    bool green_down = false;

    bool lit() const { return view == View::lit || view == View::phong; }
    bool shows(const Model& model, const Instance& instance) const {
        return hidden || !model.nodes()[instance.node].hidden;
    }
    bool operator==(const Look&) const = default;
};

/// Those of a level of detail, or of the mesh's coarsest if it has fewer.
inline std::span<const Section> sections_at(const Mesh& mesh, std::size_t level) {
    level = std::min(level, mesh.lods.size());
    return level == 0 ? mesh.sections : mesh.lods[level - 1].sections;
}

struct OverlayName {
    ViewName name;
    bool Look::*shown;
};

inline constexpr std::array<OverlayName, 5> overlay_names{{
    {{"wireframe", "Wireframe", "The stored triangles"}, &Look::wireframe},
    {{"vectors", "Vectors", "Each vertex's normal in blue, tangent in red and bitangent in green"}, &Look::vectors},
    {{"skeleton", "Skeleton", "The joints of skins or, with no skin, all nodes"}, &Look::skeleton},
    {{"bounds", "Bounds", "Stored boxes: the model's or clip's in yellow, rigid meshes' in blue"}, &Look::bounds},
    {{"hidden", "Hidden nodes", "Also draw what was hidden in the authoring tool"}, &Look::hidden},
}};

}  // namespace kiln::viewer
