#pragma once

#include "obj/corner_indices.hpp"
#include "scene/mesh.hpp"

namespace kiln::offline::obj {

/// Gathers the vertices and faces of pieces into one mesh while later pieces are still being parsed.
class Geometry {
public:
    /// Prepares for the pieces from `placed` up to the last that file.before covers; all earlier ones have been placed.
    /// `rest` estimates what the unparsed pieces hold. Also call it after the last piece is placed.
    void make_room(ParsedFile& file, std::size_t placed, const Totals& rest);

    /// Moves a piece's vertices and faces into the mesh. Pieces may be placed in parallel.
    void place(ParsedFile& file, std::size_t piece);

    /// Checks the indices. `text` is for finding the line of a bad one.
    RawMesh finish(const ParsedFile& file, const TextInput& text, Warnings& warnings);

private:
    void drop_references_to_nothing(const ParsedFile& file, Warnings& warnings);

    Growing<glm::vec3> positions_;
    Growing<glm::vec2> uvs_;
    Growing<glm::vec3> normals_;
    std::array<CornerIndices, pool_count> indices_{CornerIndices(position_pool), CornerIndices(uv_pool),
                                                   CornerIndices(normal_pool)};
    /// Each of these is empty until a piece needs it.
    Growing<glm::vec4> colors_;
    Growing<std::uint32_t> face_starts_;
};

}  // namespace kiln::offline::obj
