#pragma once

#include "gltf/buffer_views.hpp"
#include "gltf/draco_meshes.hpp"

namespace kiln::offline::gltf {

/// Reads accessors of any component type, dense or sparse, and checks that their bytes lie within their buffer views.
/// A `reference` is the property that holds an accessor's index, such as a primitive's `indices`.
class Accessors {
public:
    Accessors(const Json& root, BufferViews& views, Budget& budget)
        : accessors_(root["accessors"]), views_(views), budget_(budget) {}

    std::size_t count(const Json& reference) const;

    /// Until release_draco(), the accessors of the primitive's compressed attributes give the mesh's data and count.
    void use_draco(const Json& primitive, const DracoMesh& mesh);
    void release_draco() { decoded_.clear(); }

    /// Appends the elements as floats. T has one float for each component; a VEC3 read into four floats gets w = 1.
    template <class T>
    void append(const Json& reference, Buffer<T>& values) {
        constexpr std::size_t components = sizeof(T) / std::size_t{sizeof(float)};
        const Layout layout = read_layout(reference, components);
        budget_.charge(reference, layout.count * components);
        values.resize(values.size() + layout.count);
        read_floats(layout, components, reinterpret_cast<float*>(values.end() - layout.count));
    }

    template <class T>
    Buffer<T> read(const Json& reference) {
        Buffer<T> values;
        append(reference, values);
        return values;
    }

    /// Reads vertex or joint indices, `components` for each element.
    Buffer<std::uint32_t> read_integers(const Json& reference, std::size_t components);

    /// Appends a morph target's non-zero deltas of positions or of normals.
    /// A sparse accessor costs only as much as the elements that it stores.
    void append_deltas(const Json& reference, std::uint32_t base_vertex, glm::vec3 PointDelta::*member,
                       Buffer<PointDelta>& deltas);

private:
    struct StridedData {
        const char* data = nullptr;  ///< Null if every element is zero.
        std::size_t stride = 0;
    };
    struct Layout {
        std::size_t count, components;
        std::uint32_t component_type;
        bool normalized;
        StridedData dense = {}, sparse = {};
        Buffer<std::uint32_t> sparse_indices = {};  ///< The element that each sparse value replaces.
        Buffer<float> converted = {};               ///< What `dense` points to, where the stored type would mislead.
    };

    Layout read_layout(const Json& reference, std::size_t components);
    void read_sparse(const Json& sparse, std::size_t element_size, Layout& layout);
    /// Finds the elements at an object's `bufferView` and `byteOffset`. A `stride` of 0 means tightly packed.
    StridedData locate(const Json& object, std::size_t count, std::size_t element_size, std::size_t stride);
    static void read_floats(const Layout& layout, std::size_t components, float* into);

    Json accessors_;
    BufferViews& views_;
    Budget& budget_;
    std::map<std::uint32_t, const DracoAttribute*> decoded_;  ///< By accessor.
    std::size_t decoded_count_ = 0;
};

}  // namespace kiln::offline::gltf
