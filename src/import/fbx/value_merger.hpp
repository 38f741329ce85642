#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <type_traits>

#include "scene/mesh.hpp"

namespace kiln::offline::fbx {

/// Turns a finite vector for each corner into indexed vectors, which are several times fewer: neighbouring corners
/// mostly have the same. A vector is stored again if its last use was long ago, and welding finds those repeats.
template <class T>
class ValueMerger {
public:
    explicit ValueMerger(std::size_t count)
        : values_(count), indices_(count), recent_(std::bit_ceil(std::min(count, most_recent)), unused()) {}

    void add(std::span<const T> values) {
        T* const kept = values_.data();
        Recent* const slots = recent_.data();
        const std::size_t mask = recent_.size() - 1;
        std::uint32_t* index = indices_.data() + added_;
        std::uint32_t count = kept_;
        for (const T& value : values) {
            std::uint64_t low = 0;
            High high = 0;
            std::memcpy(&low, &value, sizeof low);
            std::memcpy(&high, reinterpret_cast<const char*>(&value) + sizeof low, sizeof value - sizeof low);
            Recent& slot = slots[(low + std::uint64_t{high} * 0x10001) * 0x9E3779B97F4A7C15 >> 52 & mask];
            // Without branches, which could not be predicted.
            const std::uint32_t is_new = ((slot.low ^ low) | (slot.high ^ high)) != 0 ? 1 : 0;
            const std::uint32_t own = slot.index + (count - slot.index) * is_new;
            slot.low = low;
            slot.high = high;
            *index++ = slot.index = own;
            kept[count] = value;
            count += is_new;
        }
        added_ += values.size();
        kept_ = count;
    }

    void move_into(Attribute<T>& attribute) {
        values_.resize(kept_);
        attribute.values = 2 * std::size_t{kept_} < added_ ? Buffer<T>::copy_of(values_) : std::move(values_);
        attribute.indices = std::move(indices_);
    }

private:
    using High = std::conditional_t<sizeof(T) == 16, std::uint64_t, std::uint32_t>;
    struct Recent {
        std::uint64_t low;
        High high;
        std::uint32_t index;
    };
    static constexpr std::size_t most_recent = 4096;

    static Recent unused() { return {UINT64_MAX, 0, 0}; }  // Not a number.

    Buffer<T> values_;
    Buffer<std::uint32_t> indices_;
    Buffer<Recent> recent_;  ///< The last vector with each hash.
    std::size_t added_ = 0;
    std::uint32_t kept_ = 0;
};

}  // namespace kiln::offline::fbx
