#pragma once

#include <array>
#include <string_view>

namespace kiln::cli {

/// By the value of kiln::Space.
inline constexpr std::array<std::string_view, 4> space_names{"d3d", "d3d-z-up", "gltf", "opengl"};

}  // namespace kiln::cli
