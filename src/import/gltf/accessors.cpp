#include "gltf/accessors.hpp"

#include <cstring>
#include <limits>

namespace kiln::offline::gltf {
namespace {

/// Calls visit() with a value of the component type.
template <class Visit>
void with_type(int type, const Visit& visit) {
    if (type == TINYGLTF_COMPONENT_TYPE_BYTE) return visit(std::int8_t{});
    if (type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE) return visit(std::uint8_t{});
    if (type == TINYGLTF_COMPONENT_TYPE_SHORT) return visit(std::int16_t{});
    if (type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT) return visit(std::uint16_t{});
    if (type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT) return visit(std::uint32_t{});
    if (type == TINYGLTF_COMPONENT_TYPE_FLOAT) return visit(float{});
    fail(Code::damaged, "glTF has no component type {}", type);
}

std::size_t size_of(int type) {
    std::size_t size = 0;
    with_type(type, [&](auto component) { size = sizeof component; });
    return size;
}

bool is_unsigned(int type) {
    return type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE || type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT ||
           type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT;
}

struct Copy {
    int type;
    bool normalized;
    std::size_t width, out_width;

    /// Element i goes to places[i] or, if there are none, to i.
    template <class Out>
    void operator()(const char* data, std::size_t stride, std::size_t count, const std::uint32_t* places,
                    Out* into) const {
        with_type(type, [&]<class In>(In component) {
            for (std::size_t i = 0; i < count; ++i) {
                Out* out = into + (places ? places[i] : i) * out_width;
                for (std::size_t k = 0; k < width; ++k) {
                    std::memcpy(&component, data + i * stride + k * sizeof(In), sizeof(In));
                    if constexpr (std::is_integral_v<In> && std::is_floating_point_v<Out>) {
                        constexpr auto most = static_cast<float>(std::numeric_limits<In>::max());
                        const auto value = static_cast<float>(component);
                        out[k] = normalized ? std::max(value / most, -1.0F) : value;
                    } else if constexpr (std::is_unsigned_v<In> || std::is_floating_point_v<Out>) {
                        out[k] = component;
                    }
                }
            }
        });
    }
};

}  // namespace

Accessors::Elements Accessors::locate(int accessor, int view, std::size_t offset, std::size_t count, std::size_t size,
                                      bool strided) {
    const std::span<const char> bytes = views_.bytes_of(view);
    const std::size_t given = strided ? element(view, model_.bufferViews, "buffer view").byteStride : 0;
    const std::size_t stride = given == 0 ? size : given;
    if (stride < size) fail(Code::damaged, "the elements of accessor {} are larger than its view's stride", accessor);
    if (offset > bytes.size() || (count > 0 && (count - 1) * stride + size > bytes.size() - offset)) {
        fail(Code::damaged, "accessor {} runs past the end of its buffer view", accessor);
    }
    return {bytes.data() + offset, stride};
}

Accessors::Layout Accessors::lay_out(int accessor, std::size_t width) {
    const tinygltf::Accessor& from = element(accessor, model_.accessors, "accessor");
    const auto own_width =
        static_cast<std::size_t>(tinygltf::GetNumComponentsInType(static_cast<std::uint32_t>(from.type)));
    if ((own_width != width && (own_width != 3 || width != 4)) || from.type == TINYGLTF_TYPE_MAT2) {
        fail(Code::damaged, "accessor {} has {} numbers for each element, and its use needs {}", accessor, own_width,
             width);
    }
    Layout layout{from.count, own_width, from.componentType, from.normalized};
    const std::size_t size = own_width * size_of(from.componentType);
    if (from.bufferView >= 0) layout.dense = locate(accessor, from.bufferView, from.byteOffset, from.count, size, true);
    if (!from.sparse.isSparse) return layout;

    const auto& [view_of_values, offset_of_values] = from.sparse.values;
    const auto& indices = from.sparse.indices;
    const auto count = static_cast<std::size_t>(from.sparse.count);
    if (!is_unsigned(indices.componentType)) fail(Code::damaged, "accessor {} has signed sparse indices", accessor);
    layout.sparse = locate(accessor, view_of_values, static_cast<std::size_t>(offset_of_values), count, size, false);
    const Elements places = locate(accessor, indices.bufferView, static_cast<std::size_t>(indices.byteOffset), count,
                                   size_of(indices.componentType), false);
    views_.spend(count * (width + 1));
    layout.replaced.resize(count);
    Copy{indices.componentType, false, 1, 1}(places.data, places.stride, count, nullptr, layout.replaced.data());
    for (const std::uint32_t place : layout.replaced) {
        if (place >= from.count) {
            fail(Code::bad_index, "accessor {} replaces element {}, but has only {}", accessor, place, from.count);
        }
    }
    return layout;
}

void Accessors::read_floats(const Layout& layout, std::size_t width, float* into) {
    const Copy copy{layout.type, layout.normalized, layout.width, width};
    if (layout.dense.data) {
        copy(layout.dense.data, layout.dense.stride, layout.count, nullptr, into);
    } else {
        std::fill_n(into, layout.count * width, 0.0F);
    }
    copy(layout.sparse.data, layout.sparse.stride, layout.replaced.size(), layout.replaced.data(), into);
    for (std::size_t i = 0; layout.width < width && i < layout.count; ++i) into[i * width + 3] = 1;
}

Buffer<std::uint32_t> Accessors::integers(int accessor, std::size_t width) {
    const Layout layout = lay_out(accessor, width);
    if (!is_unsigned(layout.type)) fail(Code::damaged, "accessor {} must hold unsigned integers", accessor);
    views_.spend(layout.count * width);
    Buffer<std::uint32_t> values(layout.count * width, 0);
    const Copy copy{layout.type, false, layout.width, width};
    if (layout.dense.data) copy(layout.dense.data, layout.dense.stride, layout.count, nullptr, values.data());
    copy(layout.sparse.data, layout.sparse.stride, layout.replaced.size(), layout.replaced.data(), values.data());
    return values;
}

void Accessors::append_deltas(int accessor, std::uint32_t first, Buffer<Delta>& deltas) {
    Layout layout = lay_out(accessor, 3);
    Buffer<std::uint32_t> places;
    if (!layout.dense.data) {
        places = std::move(layout.replaced);
        layout = {places.size(), 3, layout.type, layout.normalized, layout.sparse};
    }
    views_.spend(layout.count * 3);
    Buffer<glm::vec3> moves(layout.count);
    read_floats(layout, 3, reinterpret_cast<float*>(moves.data()));
    for (std::uint32_t i = 0; i < moves.size(); ++i) {
        if (moves[i] != glm::vec3(0)) deltas.push_back({first + (places.empty() ? i : places[i]), moves[i]});
    }
}

}  // namespace kiln::offline::gltf
