#pragma once

#include <kiln/material.hpp>

/// A map's texture unit, and its index in the fragment shader's arrays, is the number of its role.
inline constexpr int role_count = static_cast<int>(kiln::TextureRole::metallic_roughness) + 1;
inline constexpr int palette_unit = role_count, influences_unit = role_count + 1, shadow_unit = role_count + 2;
