// Prints a cooked model's vertex cache misses a triangle, then the same after meshoptimizer's best order.
#include <meshoptimizer.h>

#include <cstdio>
#include <kiln/mapped_file.hpp>
#include <kiln/model.hpp>
#include <vector>

namespace {

double count_misses(const std::vector<std::uint32_t>& indices, std::size_t vertex_count) {
    constexpr unsigned fifo_size = 16;
    return meshopt_analyzeVertexCache(indices.data(), indices.size(), vertex_count, fifo_size, 0, 0)
        .vertices_transformed;
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 2) {
        std::fputs("usage: bench_cache_misses MODEL.kmesh\n", stderr);
        return 2;
    }
    const auto file = kiln::MappedFile::open(argv[1]);
    const auto model = file ? kiln::Model::open(file->bytes()) : file.error();
    if (!model) {
        std::fprintf(stderr, "%s: %s\n", argv[1], model.error().message);
        return 1;
    }

    double triangles = 0;
    double cooked = 0;
    double best = 0;
    for (const kiln::Mesh& mesh : model->meshes()) {
        for (const kiln::Section& section : mesh.sections) {
            std::vector<std::uint32_t> indices(section.index_count);
            for (std::uint32_t i = 0; i < section.index_count; ++i) indices[i] = mesh.index(section.first_index + i);
            triangles += section.index_count / 3.0;
            cooked += count_misses(indices, mesh.vertex_count);
            meshopt_optimizeVertexCache(indices.data(), indices.data(), indices.size(), mesh.vertex_count);
            best += count_misses(indices, mesh.vertex_count);
        }
    }
    std::printf("%f %f\n", cooked / triangles, best / triangles);
}
