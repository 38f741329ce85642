#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace kiln::offline {

/// Says when it is worth converting again; only converting tells whether anything is stale. A change counts once
/// all has been quiet for a moment and the file is closed, as exporters write in many steps.
class Watcher {
public:
    Watcher();
    ~Watcher();

    /// Replaces the watched paths, typically with Report::inputs. A folder stands for the names in it. A file need not
    /// exist, and may be replaced by a rename. A new path counts as a change, since it may have changed
    /// unwatched. Throws if the system will watch no more.
    void watch(std::span<const std::filesystem::path> paths);

    /// Whether there has been a change since changed() or wait() last reported one. Returns at once.
    bool changed();
    /// Returns the absolute paths that may have changed. An empty one stands for any.
    std::vector<std::string> wait();

private:
    struct Loop;
    std::unique_ptr<Loop> loop_;
};

}  // namespace kiln::offline
