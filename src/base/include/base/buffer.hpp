#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <initializer_list>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace kiln::offline {

/// Large blocks come from huge pages and are reused once freed: touching fresh 4 KiB pages costs ten times as much.
void* allocate_block(std::size_t bytes);
void free_block(void* block, std::size_t bytes) noexcept;

/// An array for bulk data. Unlike std::vector it leaves new elements uninitialised, and copies only on request.
template <class T>
class Buffer {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    using value_type = T;
    using iterator = T*;
    using const_iterator = const T*;

    Buffer() = default;
    explicit Buffer(std::size_t size) { resize(size); }
    Buffer(std::size_t size, const T& value) : Buffer(size) { std::fill(begin(), end(), value); }
    Buffer(std::initializer_list<T> values) { append({values.begin(), values.size()}); }
    Buffer(Buffer&& other) noexcept { swap(other); }
    Buffer& operator=(Buffer&& other) noexcept {
        Buffer(std::move(other)).swap(*this);
        return *this;
    }
    ~Buffer() { free_block(data_, capacity_ * sizeof(T)); }

    static Buffer copy_of(std::span<const T> values) {
        Buffer copy;
        copy.append(values);
        return copy;
    }

    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    T* data() { return data_; }
    const T* data() const { return data_; }
    T* begin() { return data_; }
    const T* begin() const { return data_; }
    T* end() { return data_ + size_; }
    const T* end() const { return data_ + size_; }
    T& back() { return (*this)[size_ - 1]; }
    const T& back() const { return (*this)[size_ - 1]; }
    T& operator[](std::size_t index) {
        assert(index < size_);
        return data_[index];
    }
    const T& operator[](std::size_t index) const {
        assert(index < size_);
        return data_[index];
    }

    void reserve(std::size_t capacity) {
        if (capacity > capacity_) reallocate(capacity);
    }
    void resize(std::size_t size) {
        if (size > capacity_) reallocate(std::max(size, capacity_ + capacity_ / 2));
        size_ = size;
    }
    void clear() { size_ = 0; }
    void push_back(T value) {
        if (size_ == capacity_) reallocate(capacity_ * 2 + 16);
        data_[size_++] = value;
    }
    void append(std::span<const T> values) {
        resize(size_ + values.size());
        std::copy(values.begin(), values.end(), end() - values.size());
    }

private:
    void swap(Buffer& other) noexcept {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
    }

    void reallocate(std::size_t capacity) {
        if (capacity > static_cast<std::size_t>(-1) / 2 / sizeof(T)) throw std::bad_alloc();
        T* larger = static_cast<T*>(allocate_block(capacity * sizeof(T)));
        std::copy(begin(), end(), larger);
        free_block(std::exchange(data_, larger), std::exchange(capacity_, capacity) * sizeof(T));
    }

    T* data_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

}  // namespace kiln::offline
