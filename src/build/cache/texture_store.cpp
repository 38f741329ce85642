#include "cache/texture_store.hpp"

#include "base/diagnostics.hpp"
#include "base/hash.hpp"
#include "base/input.hpp"
#include "base/text.hpp"

namespace kiln::offline {

TextureStore::~TextureStore() {
    for (auto& [key, files] : files_) {
        for (auto& [path, staged] : files) {
            if (!staged) continue;
            staged.reset();
            std::error_code error;
            std::string folder(folder_of(path));
            while (folder != disk_.output() && !is_link(folder) && remove(to_path(folder), error))
                folder = std::string(folder_of(folder));
        }
    }
}

void TextureStore::hold(std::uint64_t key, const Place& place, std::span<const char> bytes, std::uint64_t hash) {
    std::unique_ptr<Outputs> staged;
    const bool is_in_place = !place.force && status_of(place.path).stamp.size == bytes.size() &&
                             disk_.content({.path = place.path}).answer == hash;
    if (!is_in_place) {
        staged = std::make_unique<Outputs>();
        staged->stage(place.shown, bytes);
    }
    const std::lock_guard lock(mutex_);
    files_[key].try_emplace(place.path, std::move(staged));
}

/// Two images with the same bytes and different names have one key.
void TextureStore::hold_copy(std::uint64_t key, const Place& place, std::uint64_t hash) {
    std::unique_lock lock(mutex_);
    if (files_.at(key).contains(place.path)) return;
    const auto& [path, staged] = *files_.at(key).begin();
    const std::string bytes = staged ? staged->read_staged() : read_if_there(path);
    lock.unlock();
    if (hash_content(bytes) != hash) {
        throw Failure({.code = Code::unreadable,
                       .message = path + " changed during the build",
                       .hint = "build again",
                       .from_machine = true});
    }
    hold(key, place, bytes, hash);
}

ServedTexture TextureStore::serve(const TextureRequest& request, const Place& place,
                                  const std::function<Buffer<char>()>& earlier) {
    ServedTexture served = scheduler_.serve(request, [&] {
        CookedTexture cooked{TextureOutcome::written, place.force ? Buffer<char>() : earlier()};
        const bool is_new = cooked.file.empty();
        if (is_new) {
            const std::string name = to_text(place.shown.filename());
            cooked = cook_texture(request.source, request.recipe, request.key, [&](float share) {
                if (progress) progress(name, share);
            });
        }
        ServedTexture made = served_as(cooked);
        if (made.outcome != TextureOutcome::written) return made;
        made.is_new = is_new;
        hold(request.key, place, cooked.file, made.hash);
        return made;
    });
    if (served.outcome == TextureOutcome::written) hold_copy(request.key, place, served.hash);
    return served;
}

void TextureStore::publish(std::uint64_t key, const std::string& path) {
    const std::lock_guard lock(mutex_);
    std::unique_ptr<Outputs>& staged = files_.at(key).at(path);
    if (staged) staged->commit();
    staged.reset();
}

}  // namespace kiln::offline
