#pragma once

#include <cstdint>
#include <span>

#include "base/buffer.hpp"

namespace kiln::offline {

/// Returns a stream for version 1 of meshoptimizer's index codec. That codec may start a triangle at another of its
/// corners, so `indices` are turned into what decoding will give.
Buffer<char> encode_triangles(std::span<std::uint16_t> indices);
Buffer<char> encode_triangles(std::span<std::uint32_t> indices);

}  // namespace kiln::offline
