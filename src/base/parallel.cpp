#include "base/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <exception>
#include <mutex>

namespace kiln::offline {

void with_threads(unsigned count, const std::function<void()>& work) {
    if (count == 0) return work();
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, count);
    tbb::task_arena(static_cast<int>(count)).execute(work);
}

void parallel_tasks(std::size_t count, const std::function<void(std::size_t)>& task) {
    if (count == 0) return;
    if (count == 1) return task(0);  // A small file never starts a thread.

    // Tasks start in order, so a caller can put its longest first, and every task before a failed one does run.
    std::atomic<std::size_t> next = 0;
    std::mutex mutex;
    std::size_t failed = count;
    std::exception_ptr failure;
    const auto drain = [&](std::size_t) {
        for (std::size_t i = next++; i < count; i = next++) {
            try {
                task(i);
            } catch (...) {
                next = count;
                const std::lock_guard lock(mutex);
                if (i < failed) {
                    failed = i;
                    failure = std::current_exception();
                }
            }
        }
    };
    const auto workers = std::min(count, static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()));
    tbb::parallel_for(std::size_t{0}, workers, drain, tbb::simple_partitioner());
    if (failure) std::rethrow_exception(failure);
}

}  // namespace kiln::offline
