#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "kiln/animation.hpp"

namespace kiln {

/// Clips that are bound to one model, and found by name. An animation keeps its address when the set grows or moves.
/// Assets::clips() fills a set from a folder or a pack.
class ClipSet {
public:
    /// Makes an empty set. The model's bytes must outlive the set, unless `owner` keeps them.
    explicit ClipSet(const Model& model, std::shared_ptr<const void> owner = nullptr)
        : model_(model), owners_{std::move(owner)} {}
    ClipSet(ClipSet&&) noexcept = default;
    ClipSet& operator=(ClipSet&&) = default;

    /// Opens and binds one more clip, and fails as Clip::open() and Animation::bind() do. The bytes must outlive the
    /// set, unless `owner` keeps them.
    Result<void> add(std::span<const std::byte> bytes, std::shared_ptr<const void> owner = nullptr);

    /// Returns the clip with this name that was added last, or null. Takes a binary search, and allocates nothing.
    const Animation* find(std::string_view name) const;
    /// As find(), but prints the name and aborts the program if the set has no such clip.
    const Animation& operator[](std::string_view name) const;

    /// Returns the clips in the order in which they were added.
    const std::deque<Animation>& animations() const { return animations_; }

private:
    Model model_;
    std::vector<std::shared_ptr<const void>> owners_;
    std::deque<Animation> animations_;
    std::vector<const Animation*> by_name_;
};

}  // namespace kiln
