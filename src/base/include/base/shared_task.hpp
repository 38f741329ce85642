#pragma once

#include <functional>
#include <memory>

namespace kiln::offline {

/// Work that runs once, however many threads need its result. A mutex cannot do this job: its waiters would idle, and
/// its holder, waiting for a parallel loop, could pick up a task that needs the same mutex.
class SharedTask {
public:
    /// `work` must not throw.
    explicit SharedTask(std::function<void()> work);
    ~SharedTask();

    /// Runs the work, or helps with its parallel loops if another thread has begun. Returns once the work is done.
    void join();

private:
    struct Flag;

    std::function<void()> work_;
    std::unique_ptr<Flag> flag_;
};

}  // namespace kiln::offline
