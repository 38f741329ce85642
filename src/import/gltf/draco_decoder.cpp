#include "gltf/draco_decoder.hpp"

#include <draco/compression/attributes/mesh_attribute_indices_encoding_data.h>
#include <draco/compression/entropy/symbol_decoding.h>
#include <draco/compression/mesh/mesh_edgebreaker_decoder.h>
#include <draco/compression/mesh/mesh_sequential_decoder.h>
#include <draco/core/varint_decoding.h>

#include <type_traits>

#include "gltf/component_types.hpp"

namespace kiln::offline::gltf {
namespace {

draco::DecoderBuffer rest_of(const draco::DecoderBuffer& buffer) {
    draco::DecoderBuffer rest;
    rest.Init(buffer.data_head(), static_cast<std::size_t>(buffer.remaining_size()), buffer.bitstream_version());
    return rest;
}

/// Predicted UVs are followed by at most one orientation bit each. Draco 1.5.5 believes any count of those bits, and
/// spends seconds on two billion. `values` starts at the UVs.
bool has_sound_orientations(draco::DecoderBuffer values, std::size_t uv_count) {
    std::uint8_t is_compressed = 0, width = 0;
    if (!values.Decode(&is_compressed)) return false;
    if (is_compressed != 0) {
        Buffer<std::uint32_t> symbols(2 * uv_count);
        if (!draco::DecodeSymbols(static_cast<std::uint32_t>(symbols.size()), 2, &values, symbols.data())) return false;
    } else {
        if (!values.Decode(&width)) return false;
        values.Advance(static_cast<std::int64_t>(2 * uv_count * width));
    }
    std::uint32_t orientations = 0;
    return values.Decode(&orientations) && orientations <= uv_count;
}

/// Draco allocates whatever a stream declares, and a regular mesh takes almost no bytes. So this decoder pays first.
template <class Decoder>
class BudgetedDecoder : public Decoder {
public:
    BudgetedDecoder(const Json& extension, Budget& budget) : extension_(extension), budget_(budget) {}

    draco::Status decode(std::span<const char> stream, draco::Mesh& into) {
        stream_.Init(stream.data(), stream.size());
        return this->Decode(draco::DecoderOptions(), &stream_, &into);
    }

private:
    /// The sequential decoder itself holds its counts to the stream's size.
    bool DecodeConnectivity() override {
        if constexpr (std::is_same_v<Decoder, draco::MeshEdgebreakerDecoder>) {
            // ParseEdgebreakerConnectivityData in the Draco bitstream specification.
            draco::DecoderBuffer counts = rest_of(stream_);
            std::uint32_t vertices = 0, faces = 0;
            std::uint8_t seamed_attributes = 0;
            if (!draco::DecodeVarint(&vertices, &counts) || !draco::DecodeVarint(&faces, &counts) ||
                !counts.Decode(&seamed_attributes))
                return false;
            budget_.charge(extension_, std::uint64_t{faces} * (12U + 3U * seamed_attributes));
        }
        return Decoder::DecodeConnectivity();
    }

    bool DecodeAllAttributes() override {
        const draco::Mesh& decoded = *this->mesh();
        for (int i = 0; i < decoded.num_attributes(); ++i) {
            const auto numbers = static_cast<std::uint64_t>(decoded.attribute(i)->num_components()) + 1;
            budget_.charge(extension_, numbers * decoded.num_points());
        }
        return Decoder::DecodeAllAttributes();
    }

    /// Draco calls this just after it has read an attribute's prediction method and transform, a byte each.
    const draco::MeshAttributeIndicesEncodingData* GetAttributeEncodingData(int attribute) const override {
        const draco::MeshAttributeIndicesEncodingData* data = Decoder::GetAttributeEncodingData(attribute);
        if (!data) return nullptr;
        const char method = stream_.data_head()[-2];
        const bool is_sound =
            method == draco::MESH_PREDICTION_TEX_COORDS_PORTABLE
                ? this->mesh()->attribute(attribute)->num_components() == 2 &&
                      has_sound_orientations(rest_of(stream_), data->encoded_attribute_value_index_to_corner_map.size())
                : method != draco::MESH_PREDICTION_TEX_COORDS_DEPRECATED;
        if (!is_sound) extension_.fail(Code::damaged, "cannot be decompressed: its UVs are damaged");
        return data;
    }

    draco::DecoderBuffer stream_;
    const Json& extension_;
    Budget& budget_;
};

/// Returns 0 for a type that glTF lacks. Encoders store joint indices as signed 32-bit integers, too.
std::uint32_t component_type_of(draco::DataType type) {
    if (type == draco::DT_INT8) return gl_byte;
    if (type == draco::DT_UINT8) return gl_unsigned_byte;
    if (type == draco::DT_INT16) return gl_short;
    if (type == draco::DT_UINT16) return gl_unsigned_short;
    if (type == draco::DT_INT32 || type == draco::DT_UINT32) return gl_unsigned_int;
    return type == draco::DT_FLOAT32 ? gl_float : 0;
}

DracoAttribute unpack_attribute(const Json& extension, const draco::PointAttribute& from, std::uint32_t point_count) {
    const auto stride = static_cast<std::size_t>(from.byte_stride());
    DracoAttribute attribute{component_type_of(from.data_type()), static_cast<std::size_t>(from.num_components()),
                             from.normalized(), Buffer<char>(point_count * stride)};
    const bool is_mapped = from.is_mapping_identity() || from.indices_map_size() >= point_count;
    for (std::uint32_t point = 0; point < point_count; ++point) {
        const draco::PointIndex index(point);
        if (!is_mapped || from.mapped_index(index).value() >= from.size())
            extension.fail(Code::damaged, "cannot be decompressed: a vertex has no value");
        from.GetMappedValue(index, attribute.bytes.data() + point * stride);
    }
    return attribute;
}

DracoMesh unpack_mesh(const Json& extension, const draco::Mesh& from) {
    DracoMesh mesh{from.num_points(), Buffer<std::uint32_t>(std::size_t{3} * from.num_faces()), {}};
    std::uint32_t* out = mesh.indices.data();
    for (std::uint32_t face = 0; face < from.num_faces(); ++face) {
        for (const draco::PointIndex& point : from.face(draco::FaceIndex(face))) {
            if (point.value() >= mesh.point_count)
                extension.fail(Code::bad_index, "uses vertex {}, but has only {}", point.value(), mesh.point_count);
            *out++ = point.value();
        }
    }
    for (int i = 0; i < from.num_attributes(); ++i) {
        const draco::PointAttribute& attribute = *from.attribute(i);
        if (component_type_of(attribute.data_type()) != 0)
            mesh.attributes.emplace(attribute.unique_id(), unpack_attribute(extension, attribute, from.num_points()));
    }
    return mesh;
}

}  // namespace

DracoMesh decode_draco(const Json& extension, std::span<const char> stream, Budget& budget) {
    draco::DecoderBuffer buffer;
    buffer.Init(stream.data(), stream.size());
    draco::DracoHeader header{};
    if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok() || header.encoder_type != draco::TRIANGULAR_MESH)
        extension.fail(Code::damaged, "does not hold a Draco mesh");
    if (header.version_major != 2 || header.version_minor != 2) {
        extension.fail(Code::unsupported_version, "is Draco {}.{}, but glTF uses 2.2", int{header.version_major},
                       int{header.version_minor});
    }

    draco::Mesh mesh;
    const draco::Status status =
        header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING
            ? BudgetedDecoder<draco::MeshSequentialDecoder>(extension, budget).decode(stream, mesh)
            : BudgetedDecoder<draco::MeshEdgebreakerDecoder>(extension, budget).decode(stream, mesh);
    if (!status.ok()) extension.fail(Code::damaged, "cannot be decompressed: {}", status.error_msg());
    return unpack_mesh(extension, mesh);
}

}  // namespace kiln::offline::gltf
