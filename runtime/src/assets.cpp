#include "kiln/assets.hpp"

#include <algorithm>
#include <cstdint>
#include <new>
#include <system_error>
#include <utility>

#include "kiln/joints.hpp"
#include "kiln/mapped_file.hpp"
#include "shared/entry_names.hpp"
#include "shared/utf8.hpp"

namespace kiln {
namespace {

Error about_asset(Error error, std::string_view path) {
    error.file = path;
    error.subject = {};  // It would point into bytes that are about to be freed.
    return error;
}

/// Gives the asset new memory in place of its bytes, and returns that memory.
Result<std::span<std::byte>> allocate_asset(Asset& asset, std::uint64_t size) {
    std::byte* memory = size <= PTRDIFF_MAX ? new (std::nothrow) std::byte[static_cast<std::size_t>(size)] : nullptr;
    if (memory == nullptr) return Error{ErrorCode::no_room, "there is not enough memory for the file"};
    const std::span<std::byte> bytes(memory, static_cast<std::size_t>(size));
    asset.owner = std::shared_ptr<const void>(memory, std::default_delete<std::byte[]>());
    asset.bytes = bytes;
    return bytes;
}

std::optional<std::string> asset_name(std::string_view from, std::string_view path) {
    return format::is_utf8(path) ? format::resolve_entry_name(from, path) : std::nullopt;
}

/// Returns nothing only if the folder surely lacks the file. A file that cannot be read must not give way to an earlier
/// mount's.
std::optional<std::filesystem::path> find_in_folder(const std::filesystem::path& folder, std::string_view name) {
#ifdef _WIN32
    // Windows reads a colon as a drive or a stream, and drops the dots and spaces that end a folder's name.
    for (const std::string_view odd : {":", "./", " /"}) {
        if (name.find(odd) != std::string_view::npos) return std::nullopt;
    }
#endif
    std::filesystem::path path = folder / std::u8string(name.begin(), name.end());
    std::error_code error;
    const std::filesystem::file_type type = std::filesystem::status(path, error).type();
    if (type == std::filesystem::file_type::not_found || type == std::filesystem::file_type::directory) {
        return std::nullopt;
    }
    return path;
}

/// Copies the file, because Windows would not let kiln replace one that stayed mapped.
Result<void> load_loose_file(Asset& asset, const std::filesystem::path& path) {
    const Result<MappedFile> file = MappedFile::open(path);
    if (!file) return file.error();
    const Result<std::span<std::byte>> memory = allocate_asset(asset, file->bytes().size());
    if (!memory) return memory.error();
    std::copy(file->bytes().begin(), file->bytes().end(), memory->begin());
    return {};
}

Result<void> load_compressed_entry(Asset& asset, const PackEntry& entry, const Decompressors& decompressors) {
    if (decompressors.entry == nullptr) {
        return Error{ErrorCode::compressed, "the entry is compressed: give Assets kiln::all_decompressors()"};
    }
    const Result<std::span<std::byte>> memory = allocate_asset(asset, entry.size);
    if (!memory) return memory.error();
    return decompressors.entry(entry, *memory);
}

/// Opens a model or a texture. If the file is compressed, the asset gets the plain bytes in place of its own.
template <class View>
Result<View> open_asset_view(Asset& asset, Result<std::size_t> (*size_of)(std::span<const std::byte>),
                             Result<View> (*decode)(std::span<const std::byte>, std::span<std::byte>)) {
    Result<View> view = View::open(asset.bytes);
    if (view || view.error().code != ErrorCode::compressed) return view;
    if (size_of == nullptr || decode == nullptr) {
        return Error{ErrorCode::compressed, "the file is compressed: give Assets kiln::all_decompressors()"};
    }
    const Asset coded = asset;
    const Result<std::size_t> size = size_of(coded.bytes);
    if (!size) return size.error();
    const Result<std::span<std::byte>> memory = allocate_asset(asset, *size);
    if (!memory) return memory.error();
    return decode(coded.bytes, *memory);
}

}  // namespace

Result<void> Assets::mount(const std::filesystem::path& folder_or_pack) {
    std::error_code error;
    if (std::filesystem::is_directory(folder_or_pack, error)) {
        // The game may change its working folder later.
        std::filesystem::path folder = std::filesystem::absolute(folder_or_pack, error);
        if (error) return Error{ErrorCode::unreadable, "the folder cannot be opened"};
        mounts_.insert(mounts_.begin(), Mount{std::move(folder), std::nullopt, nullptr});
        return {};
    }
    Result<MappedFile> file = MappedFile::open(folder_or_pack);
    if (!file) return file.error();
    const Result<Pack> pack = Pack::open(file->bytes());
    if (!pack) return pack.error();
    mounts_.insert(mounts_.begin(), Mount{{}, *pack, std::make_shared<MappedFile>(std::move(*file))});
    return {};
}

void Assets::mount(const Pack& pack) {
    mounts_.insert(mounts_.begin(), Mount{{}, pack, nullptr});
}

bool Assets::contains(std::string_view name) const {
    const std::optional<std::string> plain = asset_name({}, name);
    return plain && std::any_of(mounts_.begin(), mounts_.end(), [&](const Mount& mount) {
               return mount.pack ? mount.pack->find(*plain).has_value()
                                 : find_in_folder(mount.folder, *plain).has_value();
           });
}

Result<std::string> Assets::resolve(const Asset& from, std::string_view path) {
    std::optional<std::string> name = asset_name(from.name, path);
    if (!name) return about_asset({ErrorCode::unreadable, "the path names no file below the mounted root"}, path);
    return std::move(*name);
}

Result<Asset> Assets::read(const Asset& from, std::string_view path) const {
    Result<std::string> name = resolve(from, path);
    if (!name) return name.error();
    Asset asset{std::move(*name), {}, nullptr};
    for (const Mount& mount : mounts_) {
        Result<void> loaded;
        if (mount.pack) {
            const std::optional<PackEntry> entry = mount.pack->find(asset.name);
            if (!entry) continue;
            asset.bytes = entry->stored;
            asset.owner = mount.owner;
            if (entry->compressed) loaded = load_compressed_entry(asset, *entry, decompressors_);
        } else {
            const std::optional<std::filesystem::path> file = find_in_folder(mount.folder, asset.name);
            if (!file) continue;
            loaded = load_loose_file(asset, *file);
        }
        if (!loaded) return about_asset(loaded.error(), path);
        return asset;
    }
    return about_asset({ErrorCode::unreadable, "no mounted folder or pack has the file"}, path);
}

Result<ModelAsset> Assets::model(const Asset& from, std::string_view path) const {
    Result<Asset> asset = read(from, path);
    if (!asset) return asset.error();
    Result<ModelAsset> opened = as_model(std::move(*asset));
    if (!opened) return about_asset(opened.error(), path);
    return opened;
}

Result<ModelAsset> Assets::as_model(Asset file) const {
    const Result<Model> view = open_asset_view(file, decompressors_.model_size, decompressors_.model);
    if (!view) return about_asset(view.error(), {});
    return ModelAsset{std::move(file), *view};
}

Result<TextureAsset> Assets::texture(const Asset& from, std::string_view path) const {
    Result<Asset> asset = read(from, path);
    if (!asset) return asset.error();
    Result<TextureAsset> opened = as_texture(std::move(*asset));
    if (!opened) return about_asset(opened.error(), path);
    return opened;
}

Result<TextureAsset> Assets::as_texture(Asset file) const {
    const Result<TextureFile> view = open_asset_view(file, decompressors_.texture_size, decompressors_.texture);
    if (!view) return about_asset(view.error(), {});
    return TextureAsset{std::move(file), *view};
}

Result<ClipSet> Assets::clips(const ModelAsset& model, std::initializer_list<std::string_view> more_paths) const {
    std::vector<std::string_view> paths;
    for (const ClipFile& file : model.model.clips()) paths.push_back(file.path);
    paths.insert(paths.end(), more_paths);
    ClipSet set(model.model, model.owner);
    for (const std::string_view path : paths) {
        if (const Result<void> added = add_clip(set, model, path); !added) return added.error();
    }
    return set;
}

Result<void> Assets::add_clip(ClipSet& set, const ModelAsset& model, std::string_view path) const {
    const Result<Asset> clip = read(model, path);
    if (!clip) return clip.error();
    const Result<void> added = set.add(clip->bytes, clip->owner);
    if (added) return {};
    // The subject lies in the clip, which closes now, so the model's name for the joint takes its place.
    Error error = about_asset(added.error(), path);
    const Result<std::uint32_t> joint = find_joint(model.model, added.error().subject);
    if (joint && !added.error().subject.empty()) error.subject = model.model.nodes()[*joint].name;
    return error;
}

}  // namespace kiln
