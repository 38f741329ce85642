#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "shipping/vector_lanes.hpp"

namespace kiln::offline {

/// A point with more triangles than this is never moved, which bounds the time of each step of simplifying.
inline constexpr std::size_t max_star_triangles = 64;

template <class T, std::size_t Capacity>
class ShortList {
public:
    void clear() { size_ = 0; }
    void push_back(const T& item) { items_[size_++] = item; }
    /// Without a branch to mispredict.
    void push_back_if(bool wanted, const T& item) {
        items_[size_] = item;
        size_ += wanted ? 1 : 0;
    }

    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    T* begin() { return items_.data(); }
    T* end() { return begin() + size_; }
    const T* begin() const { return items_.data(); }
    const T* end() const { return begin() + size_; }
    const T& operator[](std::size_t index) const { return items_[index]; }

private:
    std::array<T, Capacity> items_;
    std::size_t size_ = 0;
};

/// One triangle at a point, with the two points that follow that point in it. Triangle t has the corners 4t to 4t + 2.
struct Blade {
    std::uint32_t corner, ahead, behind;

    std::uint32_t triangle() const { return corner / 4; }
    bool has(std::uint32_t point) const {
        return (static_cast<int>(ahead == point) | static_cast<int>(behind == point)) != 0;
    }
};

/// The triangles at a point, in any order.
struct Star : ShortList<Blade, max_star_triangles> {
    /// The blade across the edge that leads to blade.ahead, or null if that edge is open.
    const Blade* after(const Blade& blade) const {
        const Blade* found = std::ranges::find(*this, blade.ahead, &Blade::behind);
        return found == end() ? nullptr : found;
    }

    /// Whether the edge that leads to blade.behind is open.
    bool starts_at(const Blade& blade) const { return std::ranges::find(*this, blade.behind, &Blade::ahead) == end(); }
};

/// The positions at one end of four blades, from `first` on. The last blade fills any lanes that are left.
KILN_INLINE FourVectors ends_of(const Star& star, std::size_t first, std::uint32_t Blade::*end,
                                std::span<const glm::vec3> positions) {
    const auto at = [&](std::size_t i) -> const glm::vec3& {
        return positions[star[std::min(first + i, star.size() - 1)].*end];
    };
    return FourVectors::of(at(0), at(1), at(2), at(3));
}

}  // namespace kiln::offline
