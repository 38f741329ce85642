// Include before Highway's headers. It leaves the instruction sets that base/instructions.hpp chooses between.
#pragma once

#if defined(__x86_64__) || defined(_M_X64)
// The bits below AVX2's are the newer sets, which each release of Highway adds to.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | (HWY_AVX2 - 1))
#else
#define HWY_COMPILE_ONLY_STATIC
#endif

// Its assertions call into its library, which kiln does not link.
#define HWY_IS_DEBUG_BUILD 0
