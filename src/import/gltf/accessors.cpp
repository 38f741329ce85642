#include "gltf/accessors.hpp"

#include <cstring>
#include <limits>

#include "gltf/component_types.hpp"

namespace kiln::offline::gltf {
namespace {

/// Calls visit() with a value of the component type, unless glTF has no such type.
template <class Visit>
void visit_component_type(std::uint32_t type, const Visit& visit) {
    if (type == gl_byte) return visit(std::int8_t{});
    if (type == gl_unsigned_byte) return visit(std::uint8_t{});
    if (type == gl_short) return visit(std::int16_t{});
    if (type == gl_unsigned_short) return visit(std::uint16_t{});
    if (type == gl_unsigned_int) return visit(std::uint32_t{});
    if (type == gl_float) return visit(float{});
}

std::size_t component_size(const Json& type) {
    std::size_t size = 0;
    visit_component_type(type.integer(), [&](auto component) { size = sizeof component; });
    if (size == 0) type.fail(Code::damaged, "is {}, which is not a component type", type.integer());
    return size;
}

bool is_unsigned(std::uint32_t type) {
    return type == gl_unsigned_byte || type == gl_unsigned_short || type == gl_unsigned_int;
}

std::string_view accessor_type_name(std::size_t components) {
    if (components == 1) return "SCALAR";
    if (components == 2) return "VEC2";
    if (components == 3) return "VEC3";
    return components == 4 ? "VEC4" : "MAT4";
}

/// Copies elements, converting their components to floats or to 32-bit integers.
struct ElementConverter {
    std::uint32_t component_type;
    bool normalized;
    std::size_t components, out_components;

    /// Writes element i at indices[i], or at i if `indices` is null.
    template <class Out>
    void operator()(const char* data, std::size_t stride, std::size_t count, const std::uint32_t* indices,
                    Out* into) const {
        visit_component_type(component_type, [&]<class In>(In component) {
            for (std::size_t i = 0; i < count; ++i) {
                Out* out = into + (indices ? indices[i] : i) * out_components;
                for (std::size_t k = 0; k < components; ++k) {
                    std::memcpy(&component, data + i * stride + k * sizeof(In), sizeof(In));
                    if constexpr (std::is_integral_v<In> && std::is_floating_point_v<Out>) {
                        constexpr auto max = static_cast<float>(std::numeric_limits<In>::max());
                        const auto value = static_cast<float>(component);
                        out[k] = normalized ? std::max(value / max, -1.0F) : value;
                    } else if constexpr (std::is_unsigned_v<In> || std::is_floating_point_v<Out>) {
                        out[k] = component;
                    }
                }
            }
        });
    }
};

/// Converts 32-bit integers to the floats that they would give if they had the accessor's narrower type.
Buffer<float> read_widened(std::span<const char> bytes, std::uint32_t accessor_type, bool normalized) {
    float max = 1;
    visit_component_type(accessor_type,
                         [&]<class In>(In) { max = static_cast<float>(std::numeric_limits<In>::max()); });
    Buffer<float> values(bytes.size() / sizeof(std::int32_t));
    for (std::size_t i = 0; i < values.size(); ++i) {
        std::int32_t stored = 0;
        std::memcpy(&stored, bytes.data() + i * sizeof stored, sizeof stored);
        const auto value = static_cast<float>(stored);
        values[i] = normalized ? std::max(value / max, -1.0F) : value;
    }
    return values;
}

}  // namespace

std::size_t Accessors::count(const Json& reference) const {
    return decoded_.contains(reference.integer()) ? decoded_count_ : reference.resolve(accessors_)["count"].integer();
}

void Accessors::use_draco(const Json& primitive, const DracoMesh& mesh) {
    decoded_count_ = mesh.point_count;
    for (const auto& [name, id] : primitive.extension(draco_extension)["attributes"].members()) {
        const Json reference = primitive["attributes"][name];
        if (!reference) continue;
        const auto found = mesh.attributes.find(id.integer());
        if (found == mesh.attributes.end()) id.fail(Code::bad_index, "is {}, which its stream lacks", id.integer());
        decoded_[reference.index_into(accessors_)] = &found->second;
    }
}

Accessors::StridedData Accessors::locate(const Json& object, std::size_t count, std::size_t element_size,
                                         std::size_t stride) {
    const std::span<const char> bytes = views_.bytes(object["bufferView"]);
    const std::size_t offset = object["byteOffset"].byte_count(0);
    if (stride == 0) stride = element_size;
    if (stride < element_size) object.fail(Code::damaged, "has elements that are larger than its view's stride");
    if (offset > bytes.size() || (count > 0 && (count - 1) * stride + element_size > bytes.size() - offset)) {
        object.fail(Code::damaged, "runs past the end of its buffer view");
    }
    return {bytes.data() + offset, stride};
}

Accessors::Layout Accessors::read_layout(const Json& reference, std::size_t components) {
    const Json accessor = reference.resolve(accessors_), component_type = accessor["componentType"];
    const std::string_view type = accessor["type"].string();
    const std::size_t stored_components = components == 4 && type == "VEC3" ? 3 : components;
    if (type != accessor_type_name(stored_components)) {
        reference.fail(Code::damaged, "needs a {} accessor, but {} is {}", accessor_type_name(components),
                       accessor.path(), type);
    }
    Layout layout{accessor["count"].integer(), stored_components, component_type.integer(),
                  accessor["normalized"].boolean(false)};
    const std::size_t element_size = stored_components * component_size(component_type);
    if (const auto found = decoded_.find(reference.integer()); found != decoded_.end()) {
        const DracoAttribute& decoded = *found->second;
        if (decoded.components != layout.components ||
            (accessor["sparse"] && decoded.component_type != layout.component_type))
            accessor.fail(Code::damaged, "does not have the type of its attribute in the Draco stream");
        // Encoders do not always keep the accessor's component type.
        layout.count = decoded_count_;
        layout.dense = {decoded.bytes.data(), decoded.bytes.size() / std::max<std::size_t>(decoded_count_, 1)};
        const bool is_widened = decoded.component_type == gl_unsigned_int && component_size(component_type) < 4;
        if (is_widened && (layout.normalized || !is_unsigned(layout.component_type))) {
            layout.converted = read_widened(decoded.bytes, layout.component_type, layout.normalized);
            layout.dense.data = reinterpret_cast<const char*>(layout.converted.data());
            layout.component_type = gl_float;
        } else {
            layout.normalized |= decoded.normalized && layout.component_type == gl_float;
            layout.component_type = decoded.component_type;
        }
    } else if (const Json view = accessor["bufferView"]) {
        layout.dense = locate(accessor, layout.count, element_size, views_.stride(view));
    }
    if (const Json sparse = accessor["sparse"]) {
        read_sparse(sparse, element_size, layout);
    }
    return layout;
}

void Accessors::read_sparse(const Json& sparse, std::size_t element_size, Layout& layout) {
    const Json indices = sparse["indices"], index_type = indices["componentType"];
    if (!is_unsigned(index_type.integer())) index_type.fail(Code::damaged, "must be an unsigned integer type");
    const std::size_t sparse_count = sparse["count"].integer();
    layout.sparse = locate(sparse["values"], sparse_count, element_size, 0);
    const StridedData stored = locate(indices, sparse_count, component_size(index_type), 0);
    budget_.charge(sparse, sparse_count * (layout.components + 1));
    layout.sparse_indices.resize(sparse_count);
    const ElementConverter convert{index_type.integer(), false, 1, 1};
    convert(stored.data, stored.stride, sparse_count, nullptr, layout.sparse_indices.data());
    for (const std::uint32_t index : layout.sparse_indices) {
        if (index >= layout.count) {
            sparse.fail(Code::bad_index, "replaces element {}, but its accessor has only {}", index, layout.count);
        }
    }
}

void Accessors::read_floats(const Layout& layout, std::size_t components, float* into) {
    const ElementConverter convert{layout.component_type, layout.normalized, layout.components, components};
    if (layout.dense.data) {
        convert(layout.dense.data, layout.dense.stride, layout.count, nullptr, into);
    } else {
        std::fill_n(into, layout.count * components, 0.0F);
    }
    convert(layout.sparse.data, layout.sparse.stride, layout.sparse_indices.size(), layout.sparse_indices.data(), into);
    for (std::size_t i = 0; layout.components < components && i < layout.count; ++i) into[i * components + 3] = 1;
}

Buffer<std::uint32_t> Accessors::read_integers(const Json& reference, std::size_t components) {
    const Layout layout = read_layout(reference, components);
    if (!is_unsigned(layout.component_type)) {
        reference.fail(Code::damaged, "refers to accessors[{}], which must hold unsigned integers",
                       reference.integer());
    }
    budget_.charge(reference, layout.count * components);
    Buffer<std::uint32_t> values(layout.count * components, 0);
    const ElementConverter convert{layout.component_type, false, layout.components, components};
    if (layout.dense.data) convert(layout.dense.data, layout.dense.stride, layout.count, nullptr, values.data());
    convert(layout.sparse.data, layout.sparse.stride, layout.sparse_indices.size(), layout.sparse_indices.data(),
            values.data());
    return values;
}

void Accessors::append_deltas(const Json& reference, std::uint32_t base_vertex, glm::vec3 PointDelta::*member,
                              Buffer<PointDelta>& deltas) {
    Layout layout = read_layout(reference, 3);
    Buffer<std::uint32_t> vertices;
    if (!layout.dense.data) {
        vertices = std::move(layout.sparse_indices);
        layout = {vertices.size(), 3, layout.component_type, layout.normalized, layout.sparse};
    }
    budget_.charge(reference, layout.count * 3);
    Buffer<glm::vec3> offsets(layout.count);
    read_floats(layout, 3, reinterpret_cast<float*>(offsets.data()));
    for (std::uint32_t i = 0; i < offsets.size(); ++i) {
        if (offsets[i] == glm::vec3(0)) continue;
        deltas.push_back({base_vertex + (vertices.empty() ? i : vertices[i])});
        deltas.back().*member = offsets[i];
    }
}

}  // namespace kiln::offline::gltf
