#pragma once

#include <cstdint>

namespace kiln::offline::gltf {

inline constexpr std::uint32_t gl_byte = 5120, gl_unsigned_byte = 5121, gl_short = 5122, gl_unsigned_short = 5123,
                               gl_unsigned_int = 5125, gl_float = 5126;

}  // namespace kiln::offline::gltf
