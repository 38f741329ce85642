#include "scene/vertex_values.hpp"

#include <cmath>

#include "shared/vertex.hpp"

namespace kiln::offline {
namespace {

/// The nearest finite one.
std::uint16_t to_half(double value) {
    const double magnitude = std::min(std::abs(value), 65504.0);
    const int exponent = magnitude < 0x1p-14 ? -14 : std::ilogb(magnitude);
    // A mantissa that rounds up to 2 carries into the exponent.
    const int bits = (exponent + 14) * 1024 + static_cast<int>(std::rint(std::ldexp(magnitude, 10 - exponent)));
    return static_cast<std::uint16_t>(value < 0 ? bits | 0x8000 : bits);
}

template <class Integer>
Integer normalised(double value) {
    // A scale that is too large for a float can make a NaN, which is clamped too. Opening the file refuses the scale.
    const double clamped = std::min(1.0, std::max(std::is_signed_v<Integer> ? -1.0 : 0.0, value));
    constexpr double rounder = 0x1.8p52;  // The sum has no bits for a fraction. Unlike std::rint, this is vectorised.
    return static_cast<Integer>(static_cast<int>(clamped * std::numeric_limits<Integer>::max() + rounder - rounder));
}

template <class Stored>
Stored plain(double value) {
    return static_cast<Stored>(value);
}

template <VertexFormat Format, auto Convert>
void store_as(const VertexAttribute& attribute, std::span<const glm::vec4> values, char* out, glm::vec4* stored) {
    using Component = decltype(Convert(0.0));
    constexpr std::size_t count = format::size_of(Format) / sizeof(Component);
    const bool scaled = format::is_scaled(attribute.semantic, Format);
    const Float3 scale = attribute.scale, bias = attribute.bias;
    for (std::size_t i = 0; i < values.size(); ++i) {
        std::array<double, 4> value{values[i].x, values[i].y, values[i].z, values[i].w};
        if (scaled)
            value = {(value[0] - bias.x) / scale.x, (value[1] - bias.y) / scale.y, (value[2] - bias.z) / scale.z,
                     value[3]};
        std::array<Component, count> components{};
        for (std::size_t k = 0; k < count; ++k) components[k] = Convert(value[k]);
        std::memcpy(out + i * sizeof components, components.data(), sizeof components);
    }
    for (std::size_t i = 0; i < values.size(); ++i) {
        Float4 read = format::load(Format, reinterpret_cast<const std::byte*>(out) + i * format::size_of(Format));
        if (scaled) read = {read.x * scale.x + bias.x, read.y * scale.y + bias.y, read.z * scale.z + bias.z, read.w};
        stored[i] = {read.x, read.y, read.z, read.w};
    }
}

}  // namespace

void store(const VertexAttribute& attribute, std::span<const glm::vec4> values, char* out, glm::vec4* stored) {
    using enum VertexFormat;
    switch (attribute.format) {
        case float2:
            return store_as<float2, plain<float>>(attribute, values, out, stored);
        case float3:
            return store_as<float3, plain<float>>(attribute, values, out, stored);
        case float4:
            return store_as<float4, plain<float>>(attribute, values, out, stored);
        case uint8x4:
            return store_as<uint8x4, plain<std::uint8_t>>(attribute, values, out, stored);
        case uint16x4:
            return store_as<uint16x4, plain<std::uint16_t>>(attribute, values, out, stored);
        case uint32x4:
            return store_as<uint32x4, plain<std::uint32_t>>(attribute, values, out, stored);
        case unorm8x4:
            return store_as<unorm8x4, normalised<std::uint8_t>>(attribute, values, out, stored);
        case unorm16x2:
            return store_as<unorm16x2, normalised<std::uint16_t>>(attribute, values, out, stored);
        case unorm16x4:
            return store_as<unorm16x4, normalised<std::uint16_t>>(attribute, values, out, stored);
        case snorm8x4:
            return store_as<snorm8x4, normalised<std::int8_t>>(attribute, values, out, stored);
        case snorm16x4:
            return store_as<snorm16x4, normalised<std::int16_t>>(attribute, values, out, stored);
        case half2:
            return store_as<half2, to_half>(attribute, values, out, stored);
        case half4:
            return store_as<half4, to_half>(attribute, values, out, stored);
    }
}

}  // namespace kiln::offline
