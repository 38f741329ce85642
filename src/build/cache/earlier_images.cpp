// Which images in the folder kiln wrote. Records are read only until one of them gives the answer.
#include "base/hash.hpp"
#include "base/text.hpp"
#include "cache/output_folder.hpp"
#include "cook/image_settings.hpp"
#include "texture/image_file.hpp"

namespace kiln::offline {
namespace {

/// Returns "-HASH.EXT" of a material's image, or an empty string for any other path.
std::string ending_of(const std::string& path) {
    const std::size_t folder = path.rfind("textures/");
    return folder != std::string::npos && is_cooked_image_path(path.substr(folder)) ? path.substr(path.rfind('-')) : "";
}

}  // namespace

/// The caller holds the mutex.
void OutputFolder::add_images(const Record& record) {
    for (const auto* list : {&record.outputs, &record.retained, &record.superseded}) {
        for (const RecordedOutput& output : *list) {
            if (output.kind != OutputKind::image && output.kind != OutputKind::lone_image) continue;
            std::uint64_t& hash = images_[output.file.path];
            if (list == &record.outputs && record.version == tool_version()) hash = output.file.answer;
        }
    }
}

/// Returns false if all records have been read. The caller holds the mutex.
bool OutputFolder::add_images_of_next_record() {
    if (!unread_ids_) unread_ids_ = ids();
    if (unread_ids_->empty()) return false;
    add_images(load(unread_ids_->back()).value_or(Record()));
    unread_ids_->pop_back();
    return true;
}

void OutputFolder::note_images(const Record& record) {
    const std::lock_guard lock(mutex_);
    add_images(record);
}

bool OutputFolder::holds_image(const std::string& path) {
    const std::lock_guard lock(mutex_);
    while (!images_.contains(path) && !new_images_.contains(path)) {
        if (!add_images_of_next_record()) return false;
    }
    return true;
}

bool OutputFolder::is_foreign_image(const std::filesystem::path& path) {
    return known_status_of(disk_.absolute(path)).kind == FileKind::file && !holds_image(inside(path));
}

/// Returns 0 unless this version of kiln wrote the image.
std::uint64_t OutputFolder::recorded_hash(const std::string& image) {
    const std::lock_guard lock(mutex_);
    do {
        if (const auto known = images_.find(image); known != images_.end() && known->second != 0) return known->second;
    } while (add_images_of_next_record());
    return 0;
}

/// Returns the other files of a material image's folder whose names come from the same key.
std::vector<std::string> OutputFolder::images_ending_like(const std::string& path) {
    const std::string ending = ending_of(path), folder(folder_of(path));
    if (ending.empty()) return {};
    const auto by_ending = disk_.memo().get("endings " + folder, [&] {
        std::unordered_multimap<std::string, std::string> files;
        std::error_code ignored;  // The texture is then encoded anew.
        for (const FolderEntry& entry : list_folder(folder, ignored)) {
            const std::string file = joined(folder, entry.name);
            files.emplace(ending_of(file), file);
        }
        return files;
    });
    std::vector<std::string> others;
    for (auto [other, end] = by_ending->equal_range(ending); other != end; ++other) {
        if (other->second != path) others.push_back(other->second);
    }
    return others;
}

/// Returns the bytes of an undamaged texture with this key that this version of kiln wrote: at `path`, or under the
/// name of another image with the same content. Returns none if there is no such file.
Buffer<char> OutputFolder::earlier_texture(const std::string& path, std::uint64_t key) {
    Buffer<char> bytes;
    const auto is_usable = [&](const std::string& file) {
        const std::uint64_t hash = status_of(file).kind == FileKind::file ? recorded_hash(file) : 0;
        if (hash == 0) return false;
        bytes = Input::open(to_path(file)).read_all();
        return hash_content(bytes) == hash && describe_image(bytes).value_or(ImageInfo()).key == key;
    };
    if (!is_usable(path) && std::ranges::none_of(images_ending_like(path), is_usable)) return {};
    return bytes;
}

ServedTexture OutputFolder::serve_texture(const TextureRequest& request, const std::filesystem::path& path,
                                          bool force) {
    const std::string file = inside(path);
    return textures_.serve(request, {file, path, force}, [&] { return earlier_texture(file, request.key); });
}

}  // namespace kiln::offline
