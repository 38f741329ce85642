// The ways in which a glTF file holds bytes: a GLB's chunks, and URIs.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "import/import.hpp"

namespace kiln::offline::gltf {

struct Container {
    Buffer<char> bytes;
    std::string_view json;
    std::span<const char> binary;  ///< A GLB's own buffer.
};

/// Goes by the content, whichever the extension is. Nothing for a GLB of version 1.
std::optional<Container> open_container(const Input& input, const Encoding& encoding);

bool is_data_uri(std::string_view uri);
/// Nothing if it is not base64.
std::optional<Buffer<char>> decode_data_uri(std::string_view uri);

/// The paths that a URI may mean: with its %XX decoded and then, since some exporters encode nothing, as it is.
std::vector<std::string> paths_of(std::string_view uri);

}  // namespace kiln::offline::gltf
