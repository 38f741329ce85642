// An artist's threshold for a level of detail stands for the error that is one pixel on this screen.
#pragma once

namespace kiln::offline {

inline constexpr double lod_screen_rows = 1080;
inline constexpr double lod_screen_focal = 935.307;  ///< In pixels, for a vertical field of view of 60 degrees.

}  // namespace kiln::offline
