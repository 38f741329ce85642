// Vectors for the encoders. Each lane works on a block of its own and never sees another lane, and every operation is
// rounded as IEEE 754 says. A block's bytes thus depend neither on the vectors' width nor on its neighbours.
// Highway includes this file once for each instruction set.
#if defined(KILN_CODECS_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_CODECS_LANES
#undef KILN_CODECS_LANES
#else
#define KILN_CODECS_LANES
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <span>

#include "texture/pixels.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::offline::HWY_NAMESPACE::blocks {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Ints = hn::RebindToSigned<Floats>;
using Lanes = hn::Vec<Floats>;
using IntLanes = hn::Vec<Ints>;
using Mask = hn::Mask<Floats>;

inline constexpr std::size_t lane_count = hn::MaxLanes(Floats());

/// A whole number for each lane, where scalar code can reach it.
using Numbers = std::array<std::int32_t, lane_count>;

/// One value for each of a block's texels.
using Plane = std::array<Lanes, 16>;

HWY_INLINE Lanes splat(float value) {
    return hn::Set(Floats(), value);
}

HWY_INLINE IntLanes splat_int(std::int32_t value) {
    return hn::Set(Ints(), value);
}

HWY_INLINE Lanes clamped(Lanes value, Lanes highest) {
    return hn::Min(hn::Max(value, splat(0)), highest);
}

/// Rounds to a multiple of `step`, a power of two, with ties to even. The value must be below 2^22 steps.
HWY_INLINE Lanes rounded(Lanes value, float step = 1) {
    const Lanes large = splat(0x1.8p23F * step);
    return (value + large) - large;
}

/// Returns a finite number even if the divisor is zero. The divisor must not be negative.
HWY_INLINE Lanes quotient(Lanes dividend, Lanes divisor) {
    return dividend / hn::Max(divisor, splat(1e-6F));
}

HWY_INLINE IntLanes to_ints(Lanes value) {
    return hn::ConvertTo(Ints(), value);
}

HWY_INLINE Lanes bit_field(IntLanes words, int first, int count) {
    return hn::ConvertTo(Floats(), hn::And(hn::ShiftRightSame(words, first), splat_int((1 << count) - 1)));
}

HWY_INLINE Numbers to_numbers(IntLanes value) {
    Numbers numbers;
    hn::StoreU(value, Ints(), numbers.data());
    return numbers;
}

HWY_INLINE Numbers to_numbers(Lanes value) {
    return to_numbers(to_ints(value));
}

/// The texels of a block for each lane, as words.
using Words = std::array<IntLanes, 16>;

/// Loads the blocks with these numbers, of which there are one to lane_count. Spare lanes repeat the last.
HWY_INLINE void load_blocks(std::span<const Texel> texels, std::span<const std::size_t> numbers, Words& words) {
    std::array<std::int32_t, 16 * lane_count> gathered;
    for (std::size_t lane = 0; lane < lane_count; ++lane)
        hwy::CopyBytes<16 * sizeof(Texel)>(&texels[16 * numbers[std::min(lane, numbers.size() - 1)]],
                                           &gathered[16 * lane]);
    // Dealing the words out to four piles, twice, transposes them.
    std::array<std::array<std::int32_t, 4 * lane_count>, 4> piles;
    for (std::size_t i = 0; i < 4; ++i) {
        std::array<IntLanes, 4> dealt;
        hn::LoadInterleaved4(Ints(), &gathered[4 * lane_count * i], dealt[0], dealt[1], dealt[2], dealt[3]);
        for (std::size_t x = 0; x < 4; ++x) hn::StoreU(dealt[x], Ints(), &piles[x][lane_count * i]);
    }
    for (std::size_t x = 0; x < 4; ++x)
        hn::LoadInterleaved4(Ints(), piles[x].data(), words[x], words[4 + x], words[8 + x], words[12 + x]);
}

HWY_INLINE void extract_channel(const Words& words, std::size_t channel, Plane& plane) {
    for (std::size_t i = 0; i < 16; ++i) plane[i] = bit_field(words[i], static_cast<int>(8 * channel), 8);
}

}  // namespace
}  // namespace kiln::offline::HWY_NAMESPACE::blocks
HWY_AFTER_NAMESPACE();

#endif
