#pragma once

#include "gltf/buffer_views.hpp"
#include "gltf/draco_decoder.hpp"

namespace kiln::offline::gltf {

inline constexpr std::string_view draco_extension = "KHR_draco_mesh_compression";

/// The decoded streams of KHR_draco_mesh_compression.
class DracoMeshes {
public:
    /// Decodes in parallel the streams that these primitives use. Draco is lossy, so a primitive that has its data
    /// uncompressed as well is left to its accessors.
    DracoMeshes(const Json& root, std::span<const Json> primitives, BufferViews& views, Budget& budget);

    /// Null unless the primitive's stream was decoded.
    const DracoMesh* find(const Json& primitive) const;

private:
    std::map<std::uint32_t, DracoMesh> by_view_;
};

}  // namespace kiln::offline::gltf
