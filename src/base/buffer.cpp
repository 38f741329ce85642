#include "base/buffer.hpp"

#include <cstdint>
#include <mutex>
#include <vector>

#include "base/discard.hpp"
#include "platform/system.hpp"

namespace kiln::offline {
namespace {

// Sanitizers only see overruns of blocks that they allocated.
#if defined(KILN_SANITIZE)
constexpr std::size_t smallest_pooled = SIZE_MAX;
#else
constexpr std::size_t smallest_pooled = std::size_t{16} << 10;
#endif
constexpr std::size_t granule = 64;
constexpr std::size_t huge_page = std::size_t{2} << 20;
constexpr std::size_t region_size = std::size_t{256} << 20;

constexpr std::size_t round_up(std::size_t size, std::size_t unit) {
    return (size + unit - 1) / unit * unit;
}

/// First fit in address order, so that pages which have been touched are used again before fresh ones.
class Pool {
public:
    void* take(std::size_t size) {
        const std::lock_guard lock(mutex_);
        for (Region& region : regions_) {
            if (void* block = region.take(size)) return block;
        }
        regions_.push_back(map_region(std::max(size, region_size)));
        return regions_.back().take(size);
    }

    void give_back(std::byte* block, std::size_t size) {
        const std::lock_guard lock(mutex_);
        const auto region =
            std::find_if(regions_.begin(), regions_.end(), [&](const Region& r) { return r.holds(block); });
        region->give_back(block, size);
        if (region->blocks == 0 && region != regions_.begin()) {
            unmap_pages(region->mapping);
            regions_.erase(region);
        }
    }

private:
    struct Gap {
        std::byte* begin;
        std::byte* end;
    };

    struct Region {
        std::span<std::byte> mapping;
        std::vector<Gap> gaps;
        std::size_t blocks = 0;

        bool holds(const std::byte* block) const { return block >= mapping.data() && block <= &mapping.back(); }

        void* take(std::size_t size) {
            const auto fits = [&](const Gap& gap) { return static_cast<std::size_t>(gap.end - gap.begin) >= size; };
            if (gaps.capacity() < blocks + 2) gaps.reserve(2 * blocks + 2);  // Giving back must never allocate.
            const auto gap = std::find_if(gaps.begin(), gaps.end(), fits);
            if (gap == gaps.end()) return nullptr;
            void* block = std::exchange(gap->begin, gap->begin + size);
            if (gap->begin == gap->end) gaps.erase(gap);
            ++blocks;
            return block;
        }

        void give_back(std::byte* block, std::size_t size) {
            Gap freed{block, block + size};
            auto next =
                std::partition_point(gaps.begin(), gaps.end(), [&](const Gap& gap) { return gap.begin < block; });
            if (next != gaps.end() && next->begin == freed.end) {
                freed.end = next->end;
                next = gaps.erase(next);
            }
            if (next != gaps.begin() && (next - 1)->end == freed.begin) {
                (next - 1)->end = freed.end;
            } else {
                gaps.insert(next, freed);
            }
            --blocks;
        }
    };

    static Region map_region(std::size_t size) {
        const std::size_t mapped = round_up(size, huge_page) + huge_page;
        std::byte* start = map_pages(mapped);
        const auto number = reinterpret_cast<std::uintptr_t>(start);
        return {{start, mapped}, {{start + (round_up(number, huge_page) - number), start + mapped}}};
    }

    std::mutex mutex_;
    std::vector<Region> regions_;
};

// Never destroyed, so that a buffer may outlive main().
Pool& pool() {
    static Pool& instance = *new Pool;
    return instance;
}

}  // namespace

void* allocate_block(std::size_t bytes) {
    return bytes < smallest_pooled ? ::operator new(bytes) : pool().take(round_up(bytes, granule));
}

void discard(std::span<const char> bytes) {
    const auto address = reinterpret_cast<std::uintptr_t>(bytes.data());
    const std::size_t before = round_up(address, huge_page) - address;
    if (bytes.size() < before + huge_page) return;
    auto* first = reinterpret_cast<std::byte*>(const_cast<char*>(bytes.data())) + before;
    discard_pages({first, (bytes.size() - before) / huge_page * huge_page});
}

void append_and_discard(Buffer<char>& to, std::span<const char> bytes) {
    while (!bytes.empty()) {
        const std::size_t to_next_page = huge_page - reinterpret_cast<std::uintptr_t>(bytes.data()) % huge_page;
        const std::span<const char> part = bytes.first(std::min(to_next_page, bytes.size()));
        to.append(part);
        discard(part);
        bytes = bytes.subspan(part.size());
    }
}

void free_block(void* block, std::size_t bytes) noexcept {
    if (bytes < smallest_pooled) {
        ::operator delete(block);
    } else {
        pool().give_back(static_cast<std::byte*>(block), round_up(bytes, granule));
    }
}

}  // namespace kiln::offline
