#include "obj/corner_indices.hpp"

#include <atomic>

namespace kiln::offline::obj {
namespace {

/// Stands for a corner's missing index until the pool's size is known. No reference resolves to it.
constexpr std::uint32_t absent_index = max_pool_size;

template <class Indices>
auto part_for(Indices& indices, const ParsedFile& file, std::size_t piece) {
    return std::span(indices.data() + file.before[piece].corners, indices.data() + file.before[piece + 1].corners);
}

/// The usual case, in a loop that vectorises. Returns whether all references are positive and within the pool.
bool resolve_positive(std::span<const Reference> references, std::uint32_t pool_size, std::uint32_t* indices) {
    std::uint32_t signs = 0;
    for (std::size_t i = 0; i < references.size(); ++i) {
        indices[i] = references[i] - 1;
        signs |= indices[i] | (pool_size - 1 - indices[i]);
    }
    return signs >> 31 == 0;
}

}  // namespace

CornerIndices::Found CornerIndices::resolve(std::span<const Reference> references, std::size_t pool_before,
                                            std::size_t pool_size, std::span<std::uint32_t> indices) {
    const auto size = static_cast<std::uint32_t>(pool_size);
    const std::span rest = indices.subspan(references.size());
    std::fill(rest.begin(), rest.end(), absent_index);
    if (resolve_positive(references, size, indices.data())) return {.missing = !rest.empty()};

    const std::uint32_t relative = relative_origin - 1 - static_cast<std::uint32_t>(pool_before);
    std::uint32_t beyond = 0;
    std::uint32_t missing = 0;
    for (std::uint32_t& index : indices.first(references.size())) {
        const std::uint32_t absent = index == UINT32_MAX ? ~0U : 0U;
        index -= index >= max_pool_size ? relative : 0;
        missing |= absent;
        beyond |= (index >= size ? ~0U : 0U) & ~absent;
        index = (index & ~absent) | (absent_index & absent);
    }
    return {.beyond = beyond != 0, .missing = missing != 0 || !rest.empty()};
}

void CornerIndices::make_room(ParsedFile& file, std::size_t placed, const Totals& rest,
                              const CornerIndices& positions) {
    found_.resize(file.pieces.size());
    for (std::size_t i = placed; i + 1 < file.before.size(); ++i) used_ |= !file.pieces[i].references[pool_].empty();
    if (!used_) return;
    while (checked_ < placed && found_[checked_].by_position) ++checked_;
    if (!by_corner_ && checked_ == placed)
        return of_positions_.grow(file.totals().pools[position_pool], rest.pools[position_pool], none);
    of_corners_.grow(file.totals().corners, rest.corners);
    if (!by_corner_) switch_to_corners(file, placed, positions);
}

void CornerIndices::switch_to_corners(ParsedFile& file, std::size_t placed, const CornerIndices& positions) {
    parallel_tasks(placed, [&](std::size_t piece) {
        const std::span indices = part_for(of_corners_, file, piece);
        if (found_[piece].by_position) {
            const std::span corners = part_for(positions.of_corners_, file, piece);
            for (std::size_t i = 0; i < indices.size(); ++i) indices[i] = of_positions_[corners[i]];
        } else {
            const Buffer<std::uint32_t> kept = std::move(file.pieces[piece].references[pool_]);
            std::fill(std::copy(kept.begin(), kept.end(), indices.begin()), indices.end(), absent_index);
        }
    });
    of_positions_ = {};
    by_corner_ = true;
}

void CornerIndices::place(ParsedFile& file, std::size_t piece, const CornerIndices& positions) {
    Buffer<Reference> references = std::move(file.pieces[piece].references[pool_]);
    const std::size_t corners = file.before[piece + 1].corners - file.before[piece].corners;
    Found& found = found_[piece];
    if (corners == 0) {
        found.by_position = true;
        return;
    }
    found = resolve(references, file.before[piece].pools[pool_], file.totals().pools[pool_],
                    by_corner_ ? part_for(of_corners_, file, piece) : std::span<std::uint32_t>(references));
    if (by_corner_) return;
    found.missing |= references.size() < corners;
    found.by_position = !found.missing && !found.beyond && !positions.found_[piece].beyond &&
                        agrees_with_positions(references, part_for(positions.of_corners_, file, piece).data());
    if (!found.by_position) file.pieces[piece].references[pool_] = std::move(references);
}

// Which piece is first at a position depends on the threads, but whether all pieces agree does not.
bool CornerIndices::agrees_with_positions(std::span<const std::uint32_t> indices, const std::uint32_t* positions) {
    std::uint32_t* const table = of_positions_.data();
    for (std::size_t i = 0; i < indices.size(); ++i) {
        const std::atomic_ref<std::uint32_t> known(table[positions[i]]);
        if (known.load(std::memory_order_relaxed) == indices[i]) [[likely]]
            continue;
        std::uint32_t seen = none;
        if (!known.compare_exchange_strong(seen, indices[i], std::memory_order_relaxed) && seen != indices[i])
            return false;
    }
    return true;
}

bool CornerIndices::is_out_of_range(const ParsedFile& file, std::size_t piece) const {
    if (!used_ || !found_[piece].beyond) return false;
    const std::span indices = part_for(of_corners_, file, piece);
    return std::any_of(indices.begin(), indices.end(), [size = file.totals().pools[pool_]](std::uint32_t index) {
        return index >= size && index != absent_index;
    });
}

std::size_t CornerIndices::drop() {
    used_ = false;
    const Buffer<std::uint32_t> indices = take_corners();
    return indices.size() - static_cast<std::size_t>(std::count(indices.begin(), indices.end(), absent_index));
}

template <class T>
Attribute<T> CornerIndices::take_attribute(Buffer<T> values, const ParsedFile& file) {
    if (!used_) return {};
    if (!by_corner_) {
        const Buffer<std::uint32_t> indices = std::move(of_positions_);
        Growing<T> gathered;
        gathered.grow(indices.size(), 0);
        parallel_for(indices.size(), [&](std::size_t i) { gathered[i] = values[indices[i] == none ? 0 : indices[i]]; });
        return {.values = std::move(gathered)};
    }
    if (std::any_of(found_.begin(), found_.end(), [](Found found) { return found.missing; })) {
        parallel_tasks(found_.size(), [&](std::size_t piece) {
            if (!found_[piece].missing) return;
            const std::span indices = part_for(of_corners_, file, piece);
            std::replace(indices.begin(), indices.end(), absent_index, static_cast<std::uint32_t>(values.size()));
        });
        values.push_back(T(0));
    }
    return {.values = std::move(values), .indices = take_corners()};
}

template Attribute<glm::vec2> CornerIndices::take_attribute(Buffer<glm::vec2>, const ParsedFile&);
template Attribute<glm::vec3> CornerIndices::take_attribute(Buffer<glm::vec3>, const ParsedFile&);

}  // namespace kiln::offline::obj
