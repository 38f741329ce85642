// Opening a cooked model in place, against a loader that reads each mesh into vectors of its own.
#include <benchmark/benchmark.h>

#include <cstdio>
#include <fstream>
#include <kiln/mapped_file.hpp>
#include <kiln/model.hpp>
#include <vector>

namespace {

struct Extent {
    std::streamoff offset;
    std::size_t size;
};

void map_and_check(benchmark::State& state, const char* path) {
    for ([[maybe_unused]] auto round : state) {
        const auto file = kiln::MappedFile::open(path);
        const auto model = file ? kiln::Model::open(file->bytes()) : file.error();
        if (!model) return state.SkipWithError(model.error().message);
        benchmark::DoNotOptimize(model);
    }
}

/// It is told where the buffers are and checks nothing, so this is the least that such a loader does.
void read_into_vectors(benchmark::State& state, const char* path, const std::vector<Extent>& extents) {
    for ([[maybe_unused]] auto round : state) {
        std::ifstream file(path, std::ios::binary);
        std::vector<std::vector<char>> buffers;
        for (const Extent& extent : extents) {
            std::vector<char>& buffer = buffers.emplace_back(extent.size);
            file.seekg(extent.offset).read(buffer.data(), static_cast<std::streamsize>(extent.size));
        }
        if (!file) return state.SkipWithError("the file could not be read");
        benchmark::DoNotOptimize(buffers);
    }
}

}  // namespace

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    if (argc != 2) {
        std::fputs("usage: bench_open_model MODEL.kmesh [--benchmark_...]\n", stderr);
        return 2;
    }
    const char* path = argv[1];
    const auto file = kiln::MappedFile::open(path);
    const auto model = file ? kiln::Model::open(file->bytes()) : file.error();
    if (!model) {
        std::fprintf(stderr, "%s: %s\n", path, model.error().message);
        return 1;
    }
    std::vector<Extent> extents;
    for (const kiln::Mesh& mesh : model->meshes()) {
        for (const auto bytes : {mesh.vertex_bytes, mesh.index_bytes}) {
            extents.push_back({bytes.data() - file->bytes().data(), bytes.size()});
        }
    }

    benchmark::RegisterBenchmark("map_and_check", map_and_check, path);
    benchmark::RegisterBenchmark("read_into_vectors", read_into_vectors, path, extents);
    benchmark::RunSpecifiedBenchmarks();
}
