// Decoding and checking a compressed model, into memory that the caller has ready.
#include <benchmark/benchmark.h>

#include <cstdio>
#include <kiln/decompress.hpp>
#include <kiln/mapped_file.hpp>
#include <vector>

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    if (argc != 2) {
        std::fputs("usage: bench_decompress MODEL.kmesh [--benchmark_...]\n", stderr);
        return 2;
    }
    const auto file = kiln::MappedFile::open(argv[1]);
    const auto size = file ? kiln::decompressed_size(file->bytes()) : file.error();
    if (!size) {
        std::fprintf(stderr, "%s: %s\n", argv[1], size.error().message);
        return 1;
    }
    std::vector<std::byte> memory(*size);
    benchmark::RegisterBenchmark("decompress", [&](benchmark::State& state) {
        for ([[maybe_unused]] auto round : state) {
            const auto model = kiln::decompress(file->bytes(), memory);
            if (!model) return state.SkipWithError(model.error().message);
            benchmark::DoNotOptimize(model);
        }
    });
    benchmark::RunSpecifiedBenchmarks();
}
