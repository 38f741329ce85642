#pragma once

#include <cstddef>
#include <iterator>

namespace kiln {

/// Consecutive records of an opened file. Indexing gives a small value whose strings and spans point into the file.
template <class T>
class List {
public:
    class Iterator;

    List() = default;
    List(const std::byte* file, std::size_t offset, std::size_t size, std::size_t extras = 0)
        : file_(file), offset_(offset), size_(size), extras_(extras) {}

    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    /// `index` must be less than size().
    T operator[](std::size_t index) const;
    Iterator begin() const { return {*this, 0}; }
    Iterator end() const { return {*this, size_}; }

private:
    const std::byte* file_ = nullptr;
    std::size_t offset_ = 0;
    std::size_t size_ = 0;
    std::size_t extras_ = 0;  ///< Where a second record for each element is, or 0.
};

template <class T>
class List<T>::Iterator {
public:
    using iterator_category = std::input_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = T;

    Iterator() = default;
    Iterator(List list, std::size_t index) : list_(list), index_(index) {}

    T operator*() const { return list_[index_]; }
    Iterator& operator++() {
        ++index_;
        return *this;
    }
    Iterator operator++(int) { return {list_, index_++}; }
    bool operator==(const Iterator& other) const { return index_ == other.index_; }

private:
    List list_;
    std::size_t index_ = 0;
};

}  // namespace kiln
