#include <tbb/collaborative_call_once.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "base/parallel.hpp"
#include "base/shared_task.hpp"
#include "workers.hpp"

namespace kiln::offline {

void with_threads(unsigned count, const std::function<void()>& work) {
    if (count == 0) return work();
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, count);
    tbb::task_arena(static_cast<int>(count)).execute(work);
}

void run_workers(std::size_t most, const std::function<void()>& work) {
    const auto workers = std::min(most, static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()));
    tbb::parallel_for(
        std::size_t{0}, workers, [&](std::size_t) { work(); }, tbb::simple_partitioner());
}

struct SharedTask::Flag : tbb::collaborative_once_flag {};

SharedTask::SharedTask(std::function<void()> work) : work_(std::move(work)), flag_(std::make_unique<Flag>()) {}

SharedTask::~SharedTask() = default;

void SharedTask::join() {
    tbb::collaborative_call_once(*flag_, [this] { work_(); });
}

}  // namespace kiln::offline
