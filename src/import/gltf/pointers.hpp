// KHR_animation_pointer names what a channel drives by a JSON pointer (RFC 6901).
#pragma once

#include <optional>

#include "gltf/convert.hpp"

namespace kiln::offline::gltf {

/// What a pointer into a light, a camera or extras drives.
struct PointerTarget {
    std::span<const std::uint32_t> nodes;  ///< In the Scene.
    std::vector<std::string> curves;       ///< A name for each component of the channel.
    /// For `xmag` and `ymag`, which together give an orthographic camera's height and aspect.
    std::optional<std::size_t> orthographic_camera = {};
};

class PointerTargets {
public:
    PointerTargets(const Json& root, std::span<const ImportedNode> nodes);

    /// Returns nothing unless the pointer leads to numbers that have named curves.
    std::optional<PointerTarget> find(std::string_view pointer) const;

private:
    Json root_;
    std::span<const ImportedNode> nodes_;
    std::vector<std::vector<std::uint32_t>> light_users_, camera_users_;
};

}  // namespace kiln::offline::gltf
