#include "mesh/group_by.hpp"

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

/// Sorts the items below `count` into a few buckets. keys_of(item, put) calls put(bucket) for each that it goes in.
template <class KeysOf>
Groups fill_buckets(std::size_t count, std::size_t buckets, const KeysOf& keys_of) {
    if (buckets == 1) {
        Groups all{{0, static_cast<std::uint32_t>(count)}, Buffer<std::uint32_t>(count)};
        parallel_for(count, [&](std::size_t i) { all.members[i] = static_cast<std::uint32_t>(i); });
        return all;
    }
    const std::size_t grain = std::max(default_grain, count / 128);
    const std::size_t blocks = block_count(count, grain);
    const std::size_t stride = buckets + 16;  // Keeps two threads' cursors off one cache line.
    Buffer<std::uint32_t> cursors(blocks * stride, 0);
    const auto for_each_key = [&](const auto& visit) {
        parallel_blocks(count, grain, [&](std::size_t begin, std::size_t end) {
            std::uint32_t* const own = &cursors[begin / grain * stride];
            const KeysOf own_keys_of = keys_of;  // A copy, which the stores cannot alias.
            // Neighbours mostly go in one bucket, whose cursor then stays in a register.
            std::uint32_t bucket = 0, cursor = own[0];
            for (std::size_t i = begin; i < end; ++i) {
                own_keys_of(i, [&](std::uint32_t key) {
                    if (key != bucket) {
                        own[std::exchange(bucket, key)] = cursor;
                        cursor = own[key];
                    }
                    visit(i, cursor++);
                });
            }
            own[bucket] = cursor;
        });
    };

    for_each_key([](std::size_t, std::uint32_t) {});
    Buffer<std::uint32_t> ends(buckets + 1, 0);
    for (std::size_t block = 0; block < blocks; ++block) {
        for (std::size_t i = 0; i < buckets; ++i) ends[i] += cursors[block * stride + i];
    }
    std::uint32_t total = 0;
    for (std::uint32_t& end : ends) total += std::exchange(end, total);
    Groups groups{Buffer<std::uint32_t>::copy_of(ends), Buffer<std::uint32_t>(total)};
    for (std::size_t block = 0; block < blocks; ++block) {
        for (std::size_t i = 0; i < buckets; ++i) ends[i] += std::exchange(cursors[block * stride + i], ends[i]);
    }
    for_each_key([members = groups.members.data()](std::size_t i, std::uint32_t place) {
        members[place] = static_cast<std::uint32_t>(i);
    });
    return groups;
}

}  // namespace

Groups group_by(std::span<const std::uint32_t> keys, std::size_t key_count) {
    if (key_count <= std::clamp<std::size_t>(keys.size() / 1024, 1024, 16384)) {
        return fill_buckets(keys.size(), key_count, [keys](std::size_t i, const auto& put) { put(keys[i]); });
    }
    Groups groups{Buffer<std::uint32_t>(key_count + 1), {}};
    groups.starts[key_count] = static_cast<std::uint32_t>(keys.size());
    if (keys.size() <= 8 * default_grain) {
        const auto itself = [](std::size_t i) { return static_cast<std::uint32_t>(i); };
        groups.members.resize(keys.size());
        counting_sort(keys, itself, 0, {groups.starts.data(), key_count}, groups.members.data());
        return groups;
    }

    // Two levels, so that each task sorts a bucket that fits its cache.
    unsigned shift = 0;
    while ((key_count - 1) >> shift >= 256) ++shift;
    const std::size_t buckets = ((key_count - 1) >> shift) + 1;
    Groups coarse =
        fill_buckets(keys.size(), buckets, [keys, shift](std::size_t i, const auto& put) { put(keys[i] >> shift); });
    const Buffer<std::uint32_t>& starts = coarse.starts;
    groups.members = std::move(coarse.members);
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

Groups triangles_by_range(std::span<const std::uint32_t> corners, std::size_t vertex_count, unsigned bits) {
    const auto ranges_of = [corners, bits](std::size_t triangle, const auto& put) {
        const std::uint32_t a = corners[3 * triangle] >> bits;
        const std::uint32_t b = corners[3 * triangle + 1] >> bits;
        const std::uint32_t c = corners[3 * triangle + 2] >> bits;
        put(a);
        if (b != a) put(b);
        if (c != a && c != b) put(c);
    };
    return fill_buckets(corners.size() / 3, block_count(vertex_count, std::size_t{1} << bits), ranges_of);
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
