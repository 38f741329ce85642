#include "stream_container.hpp"

#include <cstring>
#include <vector>

#include "base/buffer.hpp"
#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "format/container.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace kiln::offline {

// The file goes through two buffers that stay in the processor's cache. Writing and the header's hash each take a
// file in order, so they are one task each, which work on one buffer while the other tasks fill the next.
std::uint64_t stream_container(std::uint64_t size, const Fill& fill, const WriteAt& write) {
    constexpr std::size_t task_size = 8 * hash_block_size, batch_size = 16 * task_size, ordered_tasks = 2;
    std::vector<std::uint64_t> hashes(block_count(size, hash_block_size));
    const auto make = [&](std::uint64_t offset, std::span<char> bytes) {
        fill(offset, bytes);
        for (std::size_t at = 0; at < bytes.size(); at += hash_block_size) {
            hashes[(offset + at) / hash_block_size] =
                hash_bytes(bytes.subspan(at, std::min(hash_block_size, bytes.size() - at)));
        }
    };

    XXH64_state_t state;
    XXH64_reset(&state, 0);
    Buffer<char> ready, next, first_block;
    for (std::uint64_t offset = 0; offset < size || !ready.empty(); offset += ready.size()) {
        next.resize(std::min<std::uint64_t>(batch_size, size - offset));
        parallel_tasks(ordered_tasks + block_count(next.size(), task_size), [&](std::size_t task) {
            if (task >= ordered_tasks) {
                const std::size_t at = (task - ordered_tasks) * task_size;
                make(offset + at, {&next[at], std::min(task_size, next.size() - at)});
            } else if (task == 0 && !ready.empty()) {
                write(offset - ready.size(), ready);
            } else if (!ready.empty()) {
                const std::size_t skipped = offset == ready.size() ? format::hashed_from : 0;
                XXH64_update(&state, &ready[skipped], ready.size() - skipped);
            }
        });
        if (offset == 0) first_block.append({next.data(), std::min(hash_block_size, next.size())});
        std::swap(ready, next);
    }

    const std::uint64_t hash = XXH64_digest(&state);
    std::memcpy(&first_block[offsetof(format::Header, hash)], &hash, sizeof hash);
    hashes[0] = hash_bytes(first_block);
    write(0, first_block);
    return hash_of_blocks(hashes);
}

}  // namespace kiln::offline
