#pragma once

#include "gltf/views.hpp"

namespace kiln::offline::gltf {

/// Typed reads of accessors, of any component type, sparse or not. Each checks that all its bytes are there.
class Accessors {
public:
    Accessors(const tinygltf::Model& model, Views& views) : model_(model), views_(views) {}

    std::size_t count(int accessor) const { return element(accessor, model_.accessors, "accessor").count; }

    /// T is made of floats, and has as many as an element does. Colours may have three, which gives an alpha of 1.
    template <class T>
    void append(int accessor, Buffer<T>& values) {
        constexpr std::size_t width = sizeof(T) / std::size_t{sizeof(float)};
        const Layout layout = lay_out(accessor, width);
        views_.spend(layout.count * width);
        values.resize(values.size() + layout.count);
        read_floats(layout, width, reinterpret_cast<float*>(values.end() - layout.count));
    }

    template <class T>
    Buffer<T> read(int accessor) {
        Buffer<T> values;
        append(accessor, values);
        return values;
    }

    /// Indices or joints, `width` for each element.
    Buffer<std::uint32_t> integers(int accessor, std::size_t width);

    /// Adds the elements that are not zero, numbered from `first`. A sparse accessor costs only what it holds.
    void append_deltas(int accessor, std::uint32_t first, Buffer<Delta>& deltas);

    void spend(std::uint64_t numbers) { views_.spend(numbers); }

private:
    struct Elements {
        const char* data = nullptr;  ///< Null for zeros.
        std::size_t stride = 0;
    };
    struct Layout {
        std::size_t count, width;
        int type;
        bool normalized;
        Elements dense = {}, sparse = {};
        Buffer<std::uint32_t> replaced = {};  ///< The element that each of `sparse` stands in for.
    };

    Layout lay_out(int accessor, std::size_t width);
    Elements locate(int accessor, int view, std::size_t offset, std::size_t count, std::size_t size, bool strided);
    static void read_floats(const Layout& layout, std::size_t width, float* into);

    const tinygltf::Model& model_;
    Views& views_;
};

}  // namespace kiln::offline::gltf
