// Which version of a vector kernel runs. A kernel is compiled for the build's baseline and, on x86, for AVX2.
#pragma once

#include <cstdint>

namespace kiln::offline {

/// Tests ask for `baseline`, to show that every instruction set gives the same bits.
enum class Instructions : std::uint8_t { best, baseline };

/// Whether to run the version that Highway compiled for its AVX2 target, which also uses BMI2 and FMA.
bool runs_avx2(Instructions instructions);

}  // namespace kiln::offline
