// Which version of a vector kernel runs. A kernel is compiled for the build's baseline and, on x86, for AVX2.
#pragma once

#include <cstdint>

namespace kiln::offline {

/// Tests ask for `baseline`, to show that every instruction set gives the same bits.
enum class Instructions : std::uint8_t { best, baseline };

/// Whether to run the version that Highway compiled for its AVX2 target, which also uses BMI2 and FMA.
inline bool runs_avx2([[maybe_unused]] Instructions instructions) {
#if defined(__GNUC__) && defined(__x86_64__)
    return instructions == Instructions::best && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
           __builtin_cpu_supports("fma");
#else
    return false;
#endif
}

}  // namespace kiln::offline
