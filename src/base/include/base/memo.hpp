#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>

namespace kiln::offline {

/// Values that many cooks of one run would each work out alike. For any number of threads.
class Memo {
public:
    /// The key must cover all that `make` depends on, and start with a word that no other type of value uses.
    /// If two threads make the value at once, both get the first one's. Nothing is kept if `make` throws.
    template <class Make>
    auto get(const std::string& key, const Make& make) -> std::shared_ptr<const decltype(make())> {
        using Value = const decltype(make());
        std::unique_lock lock(mutex_);
        if (const auto known = values_.find(key); known != values_.end())
            return std::static_pointer_cast<Value>(known->second);
        lock.unlock();
        std::shared_ptr<const void> value = std::make_shared<Value>(make());
        lock.lock();
        return std::static_pointer_cast<Value>(values_.try_emplace(key, std::move(value)).first->second);
    }

private:
    std::mutex mutex_;
    std::unordered_map<std::string, std::shared_ptr<const void>> values_;
};

}  // namespace kiln::offline
