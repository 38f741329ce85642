// Opening a pack and finding one entry, against only mapping it and checking its index, and against reading that index.
#include <benchmark/benchmark.h>

#include <cstdint>
#include <cstdio>
#include <kiln/assets.hpp>
#include <kiln/mapped_file.hpp>
#include <numeric>
#include <string>
#include <vector>

namespace {

/// The least that any check of the index costs: the page faults, and one look at each byte.
void map_and_sum(benchmark::State& state, const char* path, std::size_t index_size) {
    for ([[maybe_unused]] auto round : state) {
        const auto file = kiln::MappedFile::open(path);
        const auto* words = reinterpret_cast<const std::uint64_t*>(file->bytes().data());
        const std::span index(words, index_size / sizeof *words);
        benchmark::DoNotOptimize(std::accumulate(index.begin(), index.end(), std::uint64_t{0}));
    }
}

void map_and_check(benchmark::State& state, const char* path) {
    for ([[maybe_unused]] auto round : state) {
        const auto file = kiln::MappedFile::open(path);
        benchmark::DoNotOptimize(kiln::Pack::open(file->bytes())->entries().size());
    }
}

void mount_and_read(benchmark::State& state, const char* path, const std::string& name) {
    for ([[maybe_unused]] auto round : state) {
        kiln::Assets assets;
        if (const auto mounted = assets.mount(path); !mounted) return state.SkipWithError(mounted.error().message);
        benchmark::DoNotOptimize(assets.read(name)->bytes.size());
    }
}

void find(benchmark::State& state, const kiln::Pack& pack) {
    std::vector<std::string> names;
    for (const kiln::PackEntry& entry : pack.entries()) names.emplace_back(entry.name);
    std::size_t next = 0;
    for ([[maybe_unused]] auto round : state) {
        next = (next + 7919) % names.size();  // Far from the last, so that the search is not in the cache.
        benchmark::DoNotOptimize(pack.find(names[next]));
    }
}

}  // namespace

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    if (argc != 2) {
        std::fputs("usage: bench_open_pack PACK.kpak [--benchmark_...]\n", stderr);
        return 2;
    }
    const char* path = argv[1];
    const auto file = kiln::MappedFile::open(path);
    const kiln::Pack pack = *kiln::Pack::open(file->bytes());
    const auto index_size = static_cast<std::size_t>(pack.entries()[0].stored.data() - file->bytes().data());
    const std::string name(pack.entries()[pack.entries().size() / 3].name);

    benchmark::RegisterBenchmark("map_and_sum", map_and_sum, path, index_size);
    benchmark::RegisterBenchmark("map_and_check", map_and_check, path);
    benchmark::RegisterBenchmark("mount_and_read", mount_and_read, path, name);
    benchmark::RegisterBenchmark("find", find, pack);
    benchmark::RunSpecifiedBenchmarks();
}
