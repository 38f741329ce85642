// Folders, packs and texture files.
#include <string>

#include "bridge.hpp"
#include "shared/utf8.hpp"
#ifdef KILN_C_DECOMPRESSES
#include "kiln/decompress.hpp"
#endif

struct kiln_assets {
    kiln::Assets assets;
};

struct kiln_pack {
    kiln::Pack pack;
};

struct kiln_file {
    kiln::Asset asset;
};

struct kiln_texture_file {
    kiln::TextureAsset asset;
};

using namespace kiln;
using namespace kiln::bridge;

namespace {

Assets unmounted() {
#ifdef KILN_C_DECOMPRESSES
    return Assets(all_decompressors());
#else
    return Assets();
#endif
}

Asset place_of(const kiln_model* from) {
    return from == nullptr ? Asset{} : Asset{from->asset};
}

}  // namespace

kiln_assets* kiln_assets_create() {
    return new kiln_assets{unmounted()};
}

void kiln_assets_destroy(kiln_assets* assets) {
    delete assets;
}

kiln_status kiln_assets_mount(kiln_assets* assets, const char* folder_or_pack, kiln_error* error) {
    const std::string_view path = folder_or_pack;
    const Result<void> mounted = format::is_utf8(path) ? assets->assets.mount(std::u8string(path.begin(), path.end()))
                                                       : Error{ErrorCode::unreadable, "the path is not UTF-8"};
    if (mounted) return KILN_OK;
    Error fault = mounted.error();
    fault.file = path;
    return report(fault, error);
}

void kiln_assets_mount_pack(kiln_assets* assets, const kiln_pack* pack) {
    assets->assets.mount(pack->pack);
}

uint32_t kiln_assets_contains(const kiln_assets* assets, const char* name) {
    return assets->assets.contains(name);
}

kiln_status kiln_assets_resolve(const kiln_model* from, const char* path, char* name, size_t size, kiln_error* error) {
    const Result<std::string> resolved = Assets::resolve(place_of(from), path);
    if (!resolved) return report(resolved.error(), error);
    if (resolved->size() >= size)
        return report({.code = ErrorCode::no_room, .message = "the name does not fit", .file = path}, error);
    name[resolved->copy(name, size)] = '\0';
    return KILN_OK;
}

kiln_file* kiln_assets_read(const kiln_assets* assets, const kiln_model* from, const char* path, kiln_error* error) {
    return make_handle<kiln_file>(assets->assets.read(place_of(from), path), error);
}

kiln_model* kiln_assets_model(const kiln_assets* assets, const kiln_model* from, const char* path, kiln_error* error) {
    return make_handle<kiln_model>(assets->assets.model(place_of(from), path), error);
}

kiln_texture_file* kiln_assets_texture(const kiln_assets* assets, const kiln_model* from, const char* path,
                                       kiln_error* error) {
    return make_handle<kiln_texture_file>(assets->assets.texture(place_of(from), path), error);
}

kiln_clip_set* kiln_assets_clips(const kiln_assets* assets, const kiln_model* model, kiln_error* error) {
    Result<ClipSet> set = assets->assets.clips(model->asset);
    return status_of(set, error) == KILN_OK ? new kiln_clip_set{model->asset, std::move(*set)} : nullptr;
}

kiln_status kiln_assets_add_clip(const kiln_assets* assets, kiln_clip_set* clips, const char* path, kiln_error* error) {
    return status_of(assets->assets.add_clip(clips->set, clips->model, path), error);
}

const void* kiln_file_bytes(const kiln_file* file) {
    return file->asset.bytes.data();
}

size_t kiln_file_size(const kiln_file* file) {
    return file->asset.bytes.size();
}

void kiln_file_destroy(kiln_file* file) {
    delete file;
}

kiln_status kiln_verify(const void* bytes, size_t size, kiln_error* error) {
    return status_of(verify(bytes_of(bytes, size)), error);
}

kiln_model* kiln_model_open(const void* bytes, size_t size, kiln_error* error) {
    return make_handle<kiln_model>(unmounted().as_model({"", bytes_of(bytes, size)}), error);
}

kiln_pack* kiln_pack_open(const void* bytes, size_t size, kiln_error* error) {
    return make_handle<kiln_pack>(Pack::open(bytes_of(bytes, size)), error);
}

void kiln_pack_destroy(kiln_pack* pack) {
    delete pack;
}

uint32_t kiln_pack_entry_count(const kiln_pack* pack) {
    return count_of(pack->pack.entries());
}

kiln_status kiln_pack_get_entry(const kiln_pack* pack, uint32_t index, kiln_pack_entry* out) {
    return with_element(pack->pack.entries(), index, [out](const PackEntry& entry) {
        *out = {c_text(entry.name), entry.size, entry.stored.size(), entry.hash, entry.compressed};
    });
}

kiln_status kiln_pack_verify(const kiln_pack* pack, kiln_error* error) {
    return status_of(pack->pack.verify(), error);
}

kiln_texture_file* kiln_texture_open(const void* bytes, size_t size, kiln_error* error) {
    return make_handle<kiln_texture_file>(unmounted().as_texture({"", bytes_of(bytes, size)}), error);
}

void kiln_texture_destroy(kiln_texture_file* texture) {
    delete texture;
}

void kiln_texture_get_info(const kiln_texture_file* texture, kiln_texture_info* out) {
    const TextureFile& file = texture->asset.texture;
    *out = {.width = file.width(),
            .height = file.height(),
            .level_count = file.level_count(),
            .face_count = file.face_count(),
            .color_space = number_of(file.color_space()),
            .alpha = number_of(file.alpha()),
            .is_bottom_up = file.is_bottom_up()};
}

void kiln_texture_get_format(const kiln_texture_file* texture, uint32_t color_space, kiln_gpu_format* out) {
    const GpuFormat format =
        texture->asset.texture.gpu_format(color_space == KILN_COLOR_SRGB ? ColorSpace::srgb : ColorSpace::linear);
    *out = {.name = c_text(format.name),
            .gl_extension = format.gl_extension == nullptr ? "" : format.gl_extension,
            .block_width = format.block_width,
            .block_height = format.block_height,
            .block_bytes = format.block_bytes,
            .dxgi = format.dxgi,
            .vulkan = format.vulkan,
            .gl_internal_format = format.gl_internal_format,
            .gl_format = format.gl_format,
            .gl_type = format.gl_type};
}

kiln_status kiln_texture_get_level(const kiln_texture_file* texture, uint32_t level, uint32_t face,
                                   kiln_texture_level* out) {
    const TextureFile& file = texture->asset.texture;
    if (level >= file.level_count() || face >= file.face_count()) return KILN_ERROR_NOT_FOUND;
    const TextureLevel found = file.level(level, face);
    *out = {found.bytes.data(), found.width, found.height, found.row_pitch, found.row_count};
    return KILN_OK;
}
