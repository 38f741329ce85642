#include "material/texture_scheduler.hpp"

#include <exception>

#include "base/hash.hpp"
#include "base/shared_task.hpp"

namespace kiln::offline {

ServedTexture served_as(const CookedTexture& cooked) {
    if (cooked.outcome != TextureOutcome::written) return {cooked.outcome, cooked.cause};
    return {cooked.outcome, "", describe_image(cooked.file).value(), hash_content(cooked.file)};
}

struct TextureScheduler::Work {
    std::optional<SharedTask> task;
    ServedTexture result;
    std::exception_ptr failure;
};

ServedTexture TextureScheduler::serve(const TextureRequest& request, const std::function<ServedTexture()>& make) {
    std::uint64_t texels = 0;
    for (const std::span<const char> file : request.source.files) {
        if (const std::optional<ImageSize> size = image_size(file)) texels += std::uint64_t{size->width} * size->height;
    }

    std::unique_lock lock(mutex_);
    while (!by_key_.contains(request.key) && !in_flight_.empty() && texels_in_flight_ + texels > budget_) {
        const std::shared_ptr<Work> oldest = in_flight_.front();
        lock.unlock();
        oldest->task->join();
        lock.lock();
    }
    const auto known = by_key_.find(request.key);
    const bool is_first = known == by_key_.end();
    const std::shared_ptr<Work> work = is_first ? std::make_shared<Work>() : known->second;
    if (is_first) {
        // `make` outlives the task's one run, because this thread joins that below.
        std::list<std::shared_ptr<Work>> entry{work};
        work->task.emplace([this, &make, texels, place = entry.begin()] {
            try {
                (*place)->result = make();
            } catch (...) {
                (*place)->failure = std::current_exception();
            }
            const std::lock_guard done(mutex_);
            texels_in_flight_ -= texels;
            in_flight_.erase(place);
        });
        by_key_.emplace(request.key, work);
        in_flight_.splice(in_flight_.end(), entry);
        texels_in_flight_ += texels;
    }
    lock.unlock();

    work->task->join();
    if (work->failure) std::rethrow_exception(work->failure);
    ServedTexture served = work->result;
    served.is_new = served.is_new && is_first;
    return served;
}

}  // namespace kiln::offline
