#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace kiln::offline {

/// Enough of a file's start for image_extension().
inline constexpr std::size_t image_head_size = 32;

/// The extension, with its dot, that suits an image file's content; nothing if it is no image.
/// `name` only picks between spellings such as .jpg and .jpeg.
std::optional<std::string> image_extension(std::span<const char> content, std::string_view name);

/// Where an image goes in an output folder: textures/hull-1a2b3c4d.png. The hash lets assets share an image, and
/// keeps different images of one name apart. `content` must be an image.
std::string cooked_image_path(std::string_view name, std::span<const char> content);

/// The same for a DDS file that is made from the image at `path`. `key` is a hash of all that decides its bytes.
std::string cooked_dds_path(std::string_view path, std::span<const char> content, std::uint64_t key);

/// Whether a file name ends as cooked_image_path() would end it for this content.
bool has_cooked_name(std::string_view name, std::span<const char> content);

/// Whether an image's pixels are tangent-space normals. False if they cannot be decoded.
bool holds_normals(std::span<const char> content);

}  // namespace kiln::offline
