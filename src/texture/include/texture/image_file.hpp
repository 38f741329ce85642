#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace kiln::offline {

/// How many of a file's first bytes image_extension() needs.
inline constexpr std::size_t image_head_size = 32;

/// Returns the extension, with its dot, that matches an image file's content, or nothing if the file is no image.
/// `name` only picks between spellings such as .jpg and .jpeg.
std::optional<std::string> image_extension(std::span<const char> content, std::string_view name);

/// Returns an image's path in an output folder: textures/hull-1a2b3c4d.png. The hash lets assets share an image, and
/// keeps different images of one name apart. `content` must be an image, and `hash` is its hash_bytes() if known.
std::string cooked_image_path(std::string_view name, std::span<const char> content,
                              std::optional<std::uint64_t> hash = {});

/// Returns the stem of an image's file name, without the hash that cooked_image_path() adds.
std::string uncooked_stem(std::string_view path, std::span<const char> content);

/// Returns the name of a texture's file. `key` is the texture's texture_key().
std::string cooked_texture_name(std::string_view stem, std::uint64_t key, std::string_view extension);

/// Whether a path has the form that kiln gives an image in a material: textures/NAME-HASH.EXT, perhaps after "../".
bool is_cooked_image_path(std::string_view path);

/// Whether a file name's stem ends with the hash that cooked_image_path() gives this content.
bool has_cooked_name(std::string_view name, std::span<const char> content);

/// Whether an image's pixels are tangent-space normals. False if they cannot be decoded.
bool is_normal_map(std::span<const char> content);

/// Whether green points down a normal map, as in DirectX's convention, or up. Returns nothing if the texels show
/// neither, or cannot be decoded.
std::optional<bool> green_points_down(std::span<const char> content);

}  // namespace kiln::offline
