find_package(assimp REQUIRED)
find_package(benchmark REQUIRED)

# Builds bin/bench_NAME from NAME.cpp, as part of the target `benchmarks`.
add_custom_target(benchmarks)
function(kiln_bench name)
    add_executable(bench_${name} EXCLUDE_FROM_ALL ${name}.cpp)
    target_link_libraries(bench_${name} PRIVATE ${ARGN})
    add_dependencies(benchmarks bench_${name})
endfunction()

kiln_bench(assimp_recipe assimp::assimp)
kiln_bench(cache_misses kiln::runtime meshoptimizer::meshoptimizer)
kiln_bench(characters kiln::runtime benchmark::benchmark)
kiln_bench(decompress kiln::decompress benchmark::benchmark)
kiln_bench(encode_blocks kiln_texture)
kiln_bench(open_model kiln::runtime benchmark::benchmark)
kiln_bench(open_pack kiln::runtime benchmark::benchmark)
kiln_bench(sample_clip kiln::runtime benchmark::benchmark)
