#include "texture/image_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/hash.hpp"
#include "base/output.hpp"
#include "base/text.hpp"

namespace kiln::offline {
namespace {

using namespace std::string_view_literals;

struct Signature {
    std::string_view bytes;
    std::string_view extension;
    std::string_view alternate_extension = {};
    std::size_t offset = 0;
};

constexpr std::array signatures{
    Signature{"\x89PNG\r\n\x1A\n", ".png"},
    Signature{"\xFF\xD8\xFF", ".jpg", ".jpeg"},
    Signature{"DDS |", ".dds"},
    Signature{"GIF8", ".gif"},
    Signature{"II*\0"sv, ".tif", ".tiff"},
    Signature{"MM\0*"sv, ".tif", ".tiff"},
    Signature{"8BPS", ".psd"},
    Signature{"#?RADIANCE", ".hdr"},
    Signature{"#?RGBE", ".hdr"},
    Signature{"\x76\x2F\x31\x01", ".exr"},
    Signature{"WEBP", ".webp", "", 8},
    Signature{"\xABKTX 11", ".ktx"},
    Signature{"\xABKTX 20", ".ktx2"},
};

bool is_one_of(char byte, std::initializer_list<int> values) {
    return std::find(values.begin(), values.end(), byte) != values.end();
}

// Two letters are too weak a signature, so the size of the header that follows must be a known one.
bool is_bmp(std::string_view head) {
    return head.size() >= 18 && head.starts_with("BM") && is_one_of(head[14], {12, 40, 52, 56, 64, 108, 124}) &&
           head.substr(15, 3) == "\0\0\0"sv;
}

// TGA has no signature: the test uses its colour-map flag, image type and pixel depth.
bool is_tga(std::string_view head) {
    return head.size() >= 18 && is_one_of(head[1], {0, 1}) && is_one_of(head[2], {1, 2, 3, 9, 10, 11}) &&
           is_one_of(head[16], {8, 15, 16, 24, 32});
}

bool is_netpbm(std::string_view head, std::string_view extension) {
    return head.size() >= 3 && head[0] == 'P' && is_one_of(head[1], {'2', '3', '5', '6'}) &&
           is_one_of(head[2], {' ', '\n', '\r'}) && (extension == ".ppm" || extension == ".pgm" || extension == ".pnm");
}

std::string_view stem_of(std::string_view name) {
    return name.substr(0, name.rfind('.'));
}

std::string hash_suffix(std::uint64_t hash) {
    return fmt::format("-{:08x}", hash >> 32);
}

}  // namespace

std::optional<std::string> image_extension(std::span<const char> content, std::string_view name) {
    const std::string_view head(content.data(), std::min(content.size(), image_head_size));
    std::string name_extension = to_lower(name.substr(stem_of(name).size()));
    for (const Signature& signature : signatures) {
        if (head.size() < signature.offset || !head.substr(signature.offset).starts_with(signature.bytes)) continue;
        return !name_extension.empty() && name_extension == signature.alternate_extension
                   ? name_extension
                   : std::string(signature.extension);
    }
    if (is_bmp(head)) return ".bmp";
    if (is_tga(head)) return ".tga";
    if (is_netpbm(head, name_extension)) return name_extension;
    return std::nullopt;
}

std::string cooked_image_path(std::string_view name, std::span<const char> content, std::optional<std::uint64_t> hash) {
    return "textures/" + safe_file_name(stem_of(name)) + hash_suffix(hash ? *hash : hash_bytes(content)) +
           image_extension(content, name).value();
}

std::string uncooked_stem(std::string_view path, std::span<const char> content) {
    std::string_view stem = stem_of(path.substr(path.rfind('/') + 1));
    if (const std::string suffix = hash_suffix(hash_bytes(content)); stem.ends_with(suffix))
        stem.remove_suffix(suffix.size());
    return std::string(stem);
}

std::string cooked_texture_name(std::string_view stem, std::uint64_t key, std::string_view extension) {
    return fmt::format("{}-{:08x}{}", safe_file_name(stem), key >> 32, extension);
}

bool is_cooked_image_path(std::string_view path) {
    while (path.starts_with("../")) path.remove_prefix(3);
    const std::size_t dash = path.rfind('-');
    return path.starts_with("textures/") && dash != std::string_view::npos && path.rfind('.') == dash + 9 &&
           path.find_first_not_of("0123456789abcdef", dash + 1) == dash + 9 && path.rfind('/') < dash;
}

bool has_cooked_name(std::string_view name, std::span<const char> content) {
    return stem_of(name).ends_with(hash_suffix(hash_bytes(content)));
}

}  // namespace kiln::offline
