#include "scene/limits.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/diagnostics.hpp"

namespace kiln::offline {
namespace {

// A fuzzer would spend its time on valid inputs just under the limits.
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
constexpr std::uint64_t million = 1'000;
#else
constexpr std::uint64_t million = 1'000'000;
#endif

}  // namespace

Budget Budget::of_samples(std::uint64_t source_size) {
    return {std::min(8 * million + 32 * source_size, 128 * million), "frames times tracks in its takes",
            "shorten them, put them into several files, or sample them at a low rate with --fps"};
}

Budget Budget::of_inflated_bytes(std::uint64_t source_size) {
    return {256 * million + 64 * source_size, "bytes in its compressed arrays", "export it again, as ASCII if need be"};
}

Budget Budget::of_collada_values(std::uint64_t source_size) {
    return {32 * million + 16 * source_size, "values once its instances and references are expanded",
            "split the scene"};
}

Budget Budget::of_properties(std::uint64_t source_size) {
    return {64 * million + 16 * source_size, "bytes of properties once each node has its own copy",
            "put large data into a file of its own"};
}

Budget Budget::of_placed_parts() {
    return {16 * million, "materials and joints in all copies of its meshes", "split the scene"};
}

Budget Budget::of_placed_vertices() {
    return {128 * million, "vertices in all copies of its meshes", "split the scene"};
}

void Budget::spend(std::uint64_t amount) {
    const bool fits = amount <= whole_ && (spent_ += amount) <= whole_;
    if (fits) return;
    throw Failure({Code::too_large, fmt::format("it has more than {} {}", whole_, what_), hint_});
}

void check_node_count(std::size_t count) {
    constexpr std::size_t most = 2'000'000;
    if (count > most)
        throw Failure({Code::too_large, fmt::format("it has more than {} nodes", most), "split the scene"});
}

}  // namespace kiln::offline
