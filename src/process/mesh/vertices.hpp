// Whatever moves a welded mesh's vertices goes through here, so that no per-vertex array is forgotten.
#pragma once

#include <cstdint>
#include <span>

#include "scene/welded_scene.hpp"

namespace kiln::offline {

/// Returns vertices whose element i is element sources[i] of `vertices`.
Vertices select_vertices(const Vertices& vertices, std::span<const std::uint32_t> sources);

/// As select_vertices(), in place. Frees each array before it makes the next.
void keep_vertices(WeldedMesh& mesh, std::span<const std::uint32_t> sources);

/// Appends a copy of each of these vertices.
void append_vertices(WeldedMesh& mesh, std::span<const std::uint32_t> sources);

/// Numbers values from 0 in order of first use. Clearing the table costs only what was added, so that many small pieces
/// of one large mesh take linear time.
class Renumbering {
public:
    /// For values below `limit`.
    explicit Renumbering(std::size_t limit) : pages_(limit / page_size + 1, none) {}

    std::uint32_t operator()(std::uint32_t value) {
        std::uint32_t& page = pages_[value / page_size];
        if (page == none) page = add_page();
        std::uint32_t& number = numbers_[page + value % page_size];
        if (number == none) {
            number = static_cast<std::uint32_t>(seen_.size());
            seen_.push_back(value);
        }
        return number;
    }

    /// Replaces each value by its number. Unlike one at a time, a new value costs no mispredicted branch.
    void apply(std::span<std::uint32_t> values);

    /// The value that has each number.
    std::span<const std::uint32_t> seen() const { return seen_; }

    void clear();

private:
    static constexpr std::uint32_t page_size = 64;

    std::uint32_t add_page();

    Buffer<std::uint32_t> pages_;
    Buffer<std::uint32_t> numbers_;
    Buffer<std::uint32_t> seen_;
};

}  // namespace kiln::offline
