// A layer element gives a mesh one more attribute. Its mapping says what each entry belongs to, and its reference
// mode whether the entries are the values themselves or indices into them.
#pragma once

#include "fbx/records.hpp"
#include "scene/mesh.hpp"

namespace kiln::offline::fbx {

enum class Mapping : std::uint8_t { absent, by_corner, by_position, by_face, by_edge, all_same };

struct Layer {
    const Record* element = nullptr;
    const Record* values = nullptr;   ///< Null if the element has no values.
    const Record* indices = nullptr;  ///< Null if the entries are the values.
    Mapping mapping = Mapping::absent;
};

/// Finds a layer element's mapping and arrays, without decoding them. `element` may be null.
Layer read_layer(const Record* element, std::string_view values_name, std::string_view indices_name = {});

/// A geometry's elements whose names pass the test, in the order of their numbers.
std::vector<const Record*> find_elements(const Record& geometry, bool (*wanted)(std::string_view name));

/// Throws unless the layer has an entry for everything that it is mapped to.
void require_entries(const Layer& layer, std::size_t entries, const RawMesh& mesh);

/// Some writers mark the last index of each polygon as PolygonVertexIndex does. Removes such marks, and counts them.
std::size_t remove_end_marks(std::span<std::uint32_t> indices, const Layer& layer, const RawMesh& mesh);

/// Converts an attribute from the layer's mapping to the indexing that Mesh uses. The attribute may have indices
/// although the layer has none, if its values were merged.
/// An index of -1 means that there is no value, and gets `missing`.
template <class T>
void map_to_corners(Attribute<T>& attribute, Layer layer, const RawMesh& mesh, const T& missing);

/// Reads a layer of integers as one number for each face. Empty if the layer has no values.
Buffer<std::uint32_t> read_face_numbers(const Layer& layer, const RawMesh& mesh);

/// The entries of a layer of integers, looked up through its indices if it has any.
Buffer<std::uint32_t> read_numbers(const Layer& layer);

}  // namespace kiln::offline::fbx
