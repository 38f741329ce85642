#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kiln/mesh.hpp"

namespace kiln::offline {

/// What --vertex asks for.
struct VertexSpec {
    enum class Kind : std::uint8_t {
        full,     ///< All that each mesh has, without loss.
        compact,  ///< All that each mesh has, in small formats.
        exact,    ///< Just `attributes`, for every mesh.
    };
    Kind kind = Kind::full;
    std::vector<VertexAttribute> attributes = {};
    std::uint32_t stride = 0;

    /// How many sets of a semantic a mesh may need.
    std::size_t sets_of(Semantic semantic) const;
    bool has_tangents() const { return sets_of(Semantic::tangent) + sets_of(Semantic::bitangent) != 0; }
};

/// Takes "full", "compact" or a list such as "position,normal:snorm8x4,pad:4,uv1:half2". Throws what is wrong with it.
VertexSpec parse_vertex_spec(std::string_view text);

/// The one spelling that parses to it.
std::string to_string(const VertexSpec& spec);

/// Such as "normal" or "uv1".
std::string name_of(const VertexAttribute& attribute);
std::string_view name_of(VertexFormat format);

}  // namespace kiln::offline
