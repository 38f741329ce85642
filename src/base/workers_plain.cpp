// For ThreadSanitizer, which cannot see how a packaged oneTBB synchronises. Each call starts threads of its own.
#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

#include "base/parallel.hpp"
#include "base/shared_task.hpp"
#include "workers.hpp"

namespace kiln::offline {
namespace {

constexpr unsigned usual_threads = 4;
std::atomic<unsigned> thread_count = usual_threads;

}  // namespace

void with_threads(unsigned count, const std::function<void()>& work) {
    thread_count = count == 0 ? usual_threads : count;
    work();
}

void run_workers(std::size_t most, const std::function<void()>& work) {
    std::vector<std::jthread> others;
    while (others.size() + 1 < std::min<std::size_t>(most, thread_count)) others.emplace_back(work);
    work();
}

struct SharedTask::Flag {
    std::once_flag once;
};

SharedTask::SharedTask(std::function<void()> work) : work_(std::move(work)), flag_(std::make_unique<Flag>()) {}

SharedTask::~SharedTask() = default;

void SharedTask::join() {
    std::call_once(flag_->once, work_);
}

}  // namespace kiln::offline
