#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace kiln::offline {

/// Scratch objects that one parallel task after another uses, so that they stay warm and stop growing.
template <class Workspace>
class Workspaces {
public:
    /// Calls work(workspace) with one that no other thread has. A workspace whose work throws is dropped.
    template <class Work>
    void lend(const Work& work) {
        std::unique_ptr<Workspace> workspace = borrow();
        work(*workspace);
        const std::lock_guard lock(mutex_);
        idle_.push_back(std::move(workspace));
    }

private:
    std::unique_ptr<Workspace> borrow() {
        const std::lock_guard lock(mutex_);
        if (idle_.empty()) return std::make_unique<Workspace>();
        std::unique_ptr<Workspace> workspace = std::move(idle_.back());
        idle_.pop_back();
        return workspace;
    }

    std::mutex mutex_;
    std::vector<std::unique_ptr<Workspace>> idle_;
};

}  // namespace kiln::offline
