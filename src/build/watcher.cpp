#include "build/watcher.hpp"

#include <fmt/core.h>
#include <uv.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "base/diagnostics.hpp"
#include "base/text.hpp"
#include "base/writers.hpp"
#include "inputs/disk.hpp"

namespace kiln::offline {
namespace {

constexpr std::uint64_t quiet_milliseconds = 150;
/// How long to wait for a program that has gone quiet but still has a file open, as it may never close it.
constexpr std::uint64_t patience_milliseconds = 10'000;

/// The entries that matter in one folder. The empty name stands for any that comes or goes.
using Names = std::set<std::string, std::less<>>;

/// Folders are watched rather than files, because a watch stays with a file that a rename has replaced.
std::map<std::string, Names> by_folder(std::span<const std::filesystem::path> paths) {
    std::map<std::string, Names> folders;
    const auto add = [&](std::filesystem::path folder) {
        std::string name;
        while (!folders.contains(to_text(folder)) && status_of(to_text(folder)).kind != FileKind::folder) {
            name = to_text(folder.filename());
            folder = folder.parent_path();
        }
        folders[to_text(folder)].insert(name);
    };
    for (const std::filesystem::path& path : paths) {
        add(absolute_path(path));
        if (!is_link(to_text(path))) continue;
        std::error_code error;
        if (const std::filesystem::path target = canonical(path, error); !error) add(target);
    }
    return folders;
}

}  // namespace

struct Watcher::Loop {
    struct Folder {
        uv_fs_event_t handle{};
        std::string path;
        std::uint64_t inode = 0;
        Names names;
    };

    void restart_timer() {
        uv_update_time(&loop);
        last_change = uv_now(&loop);
        uv_timer_start(&timer, on_quiet, quiet_milliseconds, quiet_milliseconds);
    }

    static void on_quiet(uv_timer_t* handle) {
        Loop& self = *static_cast<Loop*>(handle->loop->data);
        std::erase_if(self.touched, [](const std::string& path) { return !is_open_for_writing(path); });
        if (!self.touched.empty() && uv_now(&self.loop) - self.last_change < patience_milliseconds) return;
        self.touched.clear();
        self.changed = true;
        uv_timer_stop(handle);
        uv_stop(handle->loop);
    }

    static void on_event(uv_fs_event_t* handle, const char* entry, int events, int /*status*/) {
        Loop& self = *static_cast<Loop*>(handle->loop->data);
        Folder& folder = *static_cast<Folder*>(handle->data);
        const std::string_view name = entry != nullptr ? entry : "";
        if (name.starts_with(".kiln")) return;
        // A folder that is itself moved or removed comes under its own name, and its inode may be used again.
        const bool itself = to_text(to_path(folder.path).filename()) == name;
        if (itself) folder.inode = 0;
        const bool listed = folder.names.contains("") && (events & UV_RENAME) != 0;
        if (!itself && !listed && !name.empty() && !folder.names.contains(name)) return;
        self.touched.insert(joined(folder.path, name));
        // Whether a file that came or went during a cook was seen by that cook is unknown, so it is no plain save.
        const bool is_unclear = itself || name.empty() || (listed && self.is_catching_up);
        self.changes.insert(is_unclear ? "" : joined(folder.path, name));
        self.restart_timer();
    }

    Folder* open(const std::string& path) {
        auto* folder = new Folder{.path = path, .inode = status_of(path).stamp.inode};
        uv_fs_event_init(&loop, &folder->handle);
        folder->handle.data = folder;
        folders[path] = folder;
        const int error = uv_fs_event_start(&folder->handle, on_event, path.c_str(), 0);
        if (error == 0 || error == UV_ENOENT || error == UV_EACCES) return folder;
        throw Failure({Code::unreadable,
                       fmt::format("cannot watch the folder: {}", uv_strerror(error)),
                       "on Linux, raise fs.inotify.max_user_watches",
                       {},
                       path});
    }

    static void close(Folder* folder) {
        uv_close(reinterpret_cast<uv_handle_t*>(&folder->handle),
                 [](uv_handle_t* handle) { delete static_cast<Folder*>(handle->data); });
    }

    uv_loop_t loop{};
    uv_timer_t timer{};
    std::map<std::string, Folder*> folders;  // libuv uses each until it has closed it.
    std::set<std::string> touched;           // Those of the changes that a program may still be writing.
    std::set<std::string> changes;
    std::uint64_t last_change = 0;
    bool changed = false;
    bool is_catching_up = false;
};

Watcher::Watcher() : loop_(std::make_unique<Loop>()) {
    if (const int error = uv_loop_init(&loop_->loop)) {
        throw Failure({Code::unreadable, fmt::format("cannot watch files: {}", uv_strerror(error))});
    }
    loop_->loop.data = loop_.get();
    uv_timer_init(&loop_->loop, &loop_->timer);
}

Watcher::~Watcher() {
    for (const auto& [path, folder] : loop_->folders) Loop::close(folder);
    uv_close(reinterpret_cast<uv_handle_t*>(&loop_->timer), nullptr);
    uv_run(&loop_->loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop_->loop);
}

void Watcher::watch(std::span<const std::filesystem::path> paths) {
    std::map<std::string, Names> wanted = by_folder(paths);
    std::erase_if(loop_->folders, [&](const auto& entry) {
        if (wanted.contains(entry.first) && entry.second->inode == status_of(entry.first).stamp.inode) return false;
        Loop::close(entry.second);
        return true;
    });
    for (auto& [path, names] : wanted) {
        Loop::Folder& folder = *(loop_->folders.contains(path) ? loop_->folders[path] : loop_->open(path));
        std::vector<std::string> added;
        if (!folder.names.contains("")) std::ranges::set_difference(names, folder.names, std::back_inserter(added));
        for (const std::string& name : added) loop_->changes.insert(name.empty() ? "" : joined(path, name));
        if (!added.empty()) loop_->restart_timer();
        folder.names = std::move(names);
    }
    loop_->is_catching_up = true;
    uv_run(&loop_->loop, UV_RUN_NOWAIT);
    loop_->is_catching_up = false;
}

bool Watcher::changed() {
    uv_run(&loop_->loop, UV_RUN_NOWAIT);
    if (loop_->changed) loop_->changes.clear();
    return std::exchange(loop_->changed, false);
}

std::vector<std::string> Watcher::wait() {
    if (!loop_->changed) uv_run(&loop_->loop, UV_RUN_DEFAULT);
    loop_->changed = false;
    const std::set<std::string> changes = std::exchange(loop_->changes, {});
    return {changes.begin(), changes.end()};
}

}  // namespace kiln::offline
