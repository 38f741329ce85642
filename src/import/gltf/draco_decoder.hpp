#pragma once

#include <map>

#include "base/buffer.hpp"
#include "gltf/budget.hpp"

namespace kiln::offline::gltf {

/// One element for each point, tightly packed.
struct DracoAttribute {
    std::uint32_t component_type = 0;  ///< As in an accessor.
    std::size_t components = 0;
    bool normalized = false;
    Buffer<char> bytes = {};
};

struct DracoMesh {
    std::size_t point_count = 0;
    Buffer<std::uint32_t> indices;                       ///< A list of triangles, with each index below point_count.
    std::map<std::uint32_t, DracoAttribute> attributes;  ///< By unique id. Lacks those of a type that glTF lacks.
};

/// Decodes the stream of a KHR_draco_mesh_compression object. Charges the budget for what the stream declares before
/// that is allocated. Thread-safe.
DracoMesh decode_draco(const Json& extension, std::span<const char> stream, Budget& budget);

}  // namespace kiln::offline::gltf
