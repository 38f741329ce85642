#include "mesh/first_equal.hpp"

namespace kiln::offline {

HashParts::HashParts(std::size_t count)
    : part_bits_(count <= 8192 ? 0 : std::min(10U, static_cast<unsigned>(std::bit_width(count / 4096)))),
      items_(count),
      starts_(block_count(count, default_grain) * (part_count() + 1)) {}

void HashParts::add_block(std::size_t begin, std::span<const std::uint32_t> hashes) {
    const std::span starts(&starts_[begin / default_grain * (part_count() + 1)], part_count() + 1);
    Item* const items = items_.data();
    const auto first = static_cast<std::uint32_t>(begin), count = static_cast<std::uint32_t>(hashes.size());
    if (part_bits_ == 0) {
        for (std::uint32_t i = 0; i < count; ++i) items[i] = {hashes[i], i};
        starts[0] = 0;
        starts[1] = count;
        return;
    }
    const unsigned shift = 32 - part_bits_;
    Buffer<std::uint32_t> ranks(count);
    std::fill(starts.begin(), starts.end(), 0);
    for (std::size_t i = 0; i < count; ++i) ranks[i] = starts[hashes[i] >> shift]++;
    std::uint32_t total = first;
    for (std::uint32_t& start : starts) total += std::exchange(start, total);
    for (std::size_t i = 0; i < count; ++i) ranks[i] += starts[hashes[i] >> shift];
    for (std::uint32_t i = 0; i < count; ++i) items[ranks[i]] = {hashes[i], first + i};
}

void HashParts::find_equal(const std::function<bool(std::uint32_t, std::uint32_t)>& equal,
                           std::span<std::uint32_t> firsts) {
    const std::size_t stride = part_count() + 1;
    const std::size_t parts_in_task = std::max<std::size_t>(4, part_count() / 128);
    parallel_blocks(part_count(), parts_in_task, [&](std::size_t begin, std::size_t end) {
        Buffer<Item> part;
        Buffer<std::uint32_t> table;
        for (std::size_t number = begin; number < end; ++number) {
            part.clear();
            for (std::size_t i = number; i < starts_.size(); i += stride)
                part.append({items_.data() + starts_[i], items_.data() + starts_[i + 1]});
            const std::size_t size = std::bit_ceil(4 * part.size());
            table.clear();
            table.resize(size);
            std::fill(table.begin(), table.end(), none);
            const unsigned used_bits = part_bits_;
            for (std::uint32_t i = 0; i < part.size(); ++i) {
                const Item item = part[i];
                std::size_t at = std::uint64_t{item.hash << used_bits} * size >> 32;
                for (; table[at] != none; at = (at + 1) & (size - 1)) {
                    const Item& other = part[table[at]];
                    if (other.hash == item.hash && equal(other.index, item.index)) break;
                }
                if (table[at] == none) {
                    table[at] = i;
                } else {
                    firsts[item.index] = part[table[at]].index;
                }
            }
        }
    });
}

}  // namespace kiln::offline
