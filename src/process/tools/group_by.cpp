#include "tools/group_by.hpp"

#include "base/parallel.hpp"

namespace kiln::offline {
namespace {

/// Sorts member_at(i) by keys[i] into members[first...], and notes where each key starts.
template <class MemberAt>
void counting_sort(std::span<const std::uint32_t> keys, const MemberAt& member_at, std::uint32_t first,
                   std::span<std::uint32_t> starts, std::uint32_t* members) {
    std::fill(starts.begin(), starts.end(), 0);
    for (const std::uint32_t key : keys) ++starts[key];
    for (std::uint32_t& start : starts) start = first += start;
    for (std::size_t i = keys.size(); i-- > 0;) members[--starts[keys[i]]] = member_at(i);
}

/// Sorts the places by key >> shift, and returns where each such bucket starts.
std::vector<std::uint32_t> fill_buckets(std::span<const std::uint32_t> keys, unsigned shift, std::size_t buckets,
                                        std::uint32_t* members) {
    const std::size_t grain = std::max(4 * default_grain, keys.size() / 256);
    const std::size_t blocks = block_count(keys.size(), grain);
    Buffer<std::uint32_t> cursors(blocks * buckets, 0);
    parallel_blocks(keys.size(), grain, [&, shift](std::size_t begin, std::size_t end) {
        std::uint32_t* counts = &cursors[begin / grain * buckets];
        for (const std::uint32_t key : keys.subspan(begin, end - begin)) ++counts[key >> shift];
    });
    std::vector<std::uint32_t> starts(buckets + 1);
    std::uint32_t total = 0;
    for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
        for (std::size_t block = 0; block < blocks; ++block) {
            total += std::exchange(cursors[block * buckets + bucket], total);
        }
        starts[bucket + 1] = total;
    }
    parallel_blocks(keys.size(), grain, [&](std::size_t begin, std::size_t end) {
        std::uint32_t* cursor = &cursors[begin / grain * buckets];
        const unsigned bits = shift;  // A local, which the stores cannot alias.
        for (std::size_t i = begin; i < end; ++i) members[cursor[keys[i] >> bits]++] = static_cast<std::uint32_t>(i);
    });
    return starts;
}

}  // namespace

Groups group_by(std::span<const std::uint32_t> keys, std::size_t key_count) {
    Groups groups{Buffer<std::uint32_t>(key_count + 1), Buffer<std::uint32_t>(keys.size())};
    groups.starts[key_count] = static_cast<std::uint32_t>(keys.size());
    if (keys.size() <= 8 * default_grain) {
        const auto itself = [](std::size_t i) { return static_cast<std::uint32_t>(i); };
        counting_sort(keys, itself, 0, {groups.starts.data(), key_count}, groups.members.data());
        return groups;
    }

    // Two levels, so that each task sorts a bucket that fits its cache.
    unsigned shift = 0;
    while ((key_count - 1) >> shift >= 256) ++shift;
    const std::size_t buckets = ((key_count - 1) >> shift) + 1;
    const std::vector<std::uint32_t> starts = fill_buckets(keys, shift, buckets, groups.members.data());
    if (shift == 0) {
        std::copy(starts.begin(), starts.end(), groups.starts.begin());
        return groups;
    }
    parallel_tasks(buckets, [&](std::size_t bucket) {
        const auto first_key = static_cast<std::uint32_t>(bucket << shift);
        const auto members = Buffer<std::uint32_t>::copy_of(
            {groups.members.data() + starts[bucket], groups.members.data() + starts[bucket + 1]});
        Buffer<std::uint32_t> local_keys(members.size());
        for (std::size_t i = 0; i < members.size(); ++i) local_keys[i] = keys[members[i]] - first_key;
        counting_sort(
            local_keys, [&](std::size_t i) { return members[i]; }, starts[bucket],
            {&groups.starts[first_key], std::min(std::size_t{1} << shift, key_count - first_key)},
            groups.members.data());
    });
    return groups;
}

std::vector<std::size_t> runs_of(const Groups& groups, std::size_t members) {
    std::vector<std::size_t> runs{0};
    while (runs.back() < groups.size()) {
        const std::uint32_t* first = groups.starts.begin() + runs.back();
        const std::uint32_t* last = std::lower_bound(first + 1, groups.starts.end() - 1, *first + members);
        runs.push_back(static_cast<std::size_t>(last - groups.starts.begin()));
    }
    return runs;
}

}  // namespace kiln::offline
