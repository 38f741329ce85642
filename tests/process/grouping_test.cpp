// The parallel sorts and searches that the passes share, each held to a slow and obvious version.
#include <gmock/gmock.h>

#include <random>

#include "mesh/first_equal.hpp"
#include "mesh/gather.hpp"
#include "mesh/group_by.hpp"

namespace kiln::offline {
namespace {

/// Random keys, each repeated up to `longest_run` times.
std::vector<std::uint32_t> random_keys(std::size_t count, std::size_t key_count, std::size_t longest_run) {
    std::mt19937 random(1);
    std::vector<std::uint32_t> keys;
    while (keys.size() < count) {
        const std::size_t run = 1 + random() % longest_run;
        keys.insert(keys.end(), run, static_cast<std::uint32_t>(random() % key_count));
    }
    keys.resize(count);
    return keys;
}

TEST(GroupBy, ListsThePlacesOfEachKeyInOrder) {
    for (const std::size_t count : {0U, 50U, 70'000U}) {
        for (const std::size_t key_count : {1U, 3U, 1000U, 5000U}) {
            const std::vector<std::uint32_t> keys = random_keys(count, key_count, 4);
            std::vector<std::vector<std::uint32_t>> expected(key_count);
            for (std::uint32_t i = 0; i < count; ++i) expected[keys[i]].push_back(i);
            const Groups groups = group_by(keys, key_count);
            ASSERT_EQ(groups.size(), key_count);
            for (std::size_t key = 0; key < key_count; ++key)
                ASSERT_TRUE(std::ranges::equal(groups[key], expected[key])) << count << ' ' << key_count << ' ' << key;
        }
    }
}

TEST(FirstEqual, FindsTheLowestTwinEvenWhereHashesCollide) {
    for (const std::size_t count : {0U, 1U, 8192U, 8193U, 70'000U}) {
        const std::vector<std::uint32_t> keys = random_keys(count, count / 2 + 1, 2);
        const Buffer<std::uint32_t> firsts = first_equal(
            count, [&](std::size_t i) { return hash_in(0, keys[i] / 2); },
            [&](std::uint32_t a, std::uint32_t b) { return keys[a] == keys[b]; });
        ASSERT_EQ(firsts.size(), count);
        std::vector<std::uint32_t> lowest(count / 2 + 1, none);
        for (std::uint32_t i = 0; i < count; ++i) {
            lowest[keys[i]] = std::min(lowest[keys[i]], i);
            ASSERT_EQ(firsts[i], lowest[keys[i]]) << count << ' ' << i;
        }
    }
}

TEST(FindInBlocks, KeepsTheItemsOrder) {
    const auto sevenths = [](std::size_t begin, std::size_t end, Buffer<std::uint32_t>& found) {
        for (std::size_t i = block_count(begin, 7) * 7; i < end; i += 7) found.push_back(static_cast<std::uint32_t>(i));
    };
    for (const std::size_t count : {0U, 10U, 100'000U}) {
        Buffer<std::uint32_t> expected;
        sevenths(0, count, expected);
        EXPECT_TRUE(std::ranges::equal(find_in_blocks(count, sevenths), expected)) << count;
    }
}

}  // namespace
}  // namespace kiln::offline
