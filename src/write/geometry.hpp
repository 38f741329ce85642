#pragma once

#include <span>
#include <vector>

#include "format/model.hpp"
#include "vertex_layout.hpp"

namespace kiln::offline {

/// A model's vertices and indices as its file holds them. Any range can be made apart, on any thread.
class Geometry {
public:
    /// Meshes come in the file's order. The mesh's arrays must outlive this object.
    void add(const CookedMesh& mesh, VertexLayout layout, const format::MeshRecord& record);

    /// Makes the file's bytes from `offset` on, and zeros between the arrays. Both ends must be multiples of 4.
    void fill(std::uint64_t offset, std::span<char> out) const;

    /// For a file that is written in order. Gives the system the memory of the values up to the end of this range.
    void discard_sources(std::uint64_t offset, std::size_t size) const;

private:
    struct Array {
        std::uint64_t begin;
        std::uint64_t end;
        std::uint32_t element_size;
        const std::uint32_t* indices;  ///< Null for vertices.
        std::size_t layout;
    };

    std::vector<VertexLayout> layouts_;
    std::vector<Array> arrays_;
};

}  // namespace kiln::offline
