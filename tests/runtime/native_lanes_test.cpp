// The vector instructions that the runtime was built with, against one float at a time.
#include <gmock/gmock.h>

#include <bit>
#include <limits>
#include <span>

#include "shared/lanes.hpp"

#if defined(__aarch64__) && !defined(KILN_NEON_LANES)
#error The runtime should use NEON here.
#endif

namespace kiln::format {
namespace {

using FourFloats = std::array<float, 4>;

FourFloats floats_of(Lanes lanes) {
    FourFloats floats{};
    lanes.store(floats.data());
    return floats;
}

/// Tells 0 from -0, but not one NaN from another: processors differ in those.
bool is_same_float(float a, float b) {
    return (std::isnan(a) && std::isnan(b)) || std::bit_cast<std::uint32_t>(a) == std::bit_cast<std::uint32_t>(b);
}

TEST(NativeLanes, CalculateAsFloatsDo) {
    constexpr float infinity = std::numeric_limits<float>::infinity(), nan = std::numeric_limits<float>::quiet_NaN();
    const std::array values{0.0F, -0.0F, 0.1F, -2.7F, 3.5F, 1e-40F, 1e9F, infinity, -infinity, nan};
    for (const float a : values) {
        for (const float b : values) {
            const Lanes x = Lanes::all(a), y = Lanes::all(b);
            const std::pair<Lanes, float> results[] = {{x + y, a + b},
                                                       {x - y, a - b},
                                                       {x * y, a * b},
                                                       {x / y, a / b},
                                                       {x.greater(y), b > a ? b : a},
                                                       {x.lesser(y), b < a ? b : a},
                                                       {x.root(), std::sqrt(a)},
                                                       {x.times_sign(y), std::signbit(b) ? -a : a},
                                                       {x.choose(y, Lanes::all(7)), a > 0 ? b : 7}};
            for (std::size_t i = 0; i < std::size(results); ++i) {
                for (const float lane : floats_of(results[i].first)) {
                    ASSERT_PRED2(is_same_float, lane, results[i].second) << "step " << i << " of " << a << ", " << b;
                }
            }
        }
        EXPECT_EQ(Lanes::of(0, -1, a, 0).any_positive(), a > 0);
    }
    EXPECT_EQ(floats_of(Lanes::of(2.7F, -2.7F, 0.5F, 1e9F).truncated()), (FourFloats{2, -2, 0, 1e9F}));
}

TEST(NativeLanes, MoveTheRightLanes) {
    const Lanes low = Lanes::of(1, 2, 3, 4), high = Lanes::load(FourFloats{5, 6, 7, 8}.data());
    EXPECT_EQ(floats_of(low.pick<3, 0, 2, 1>(high)), (FourFloats{4, 1, 7, 6}));
    EXPECT_EQ(floats_of(high.last_only()), (FourFloats{0, 0, 0, 8}));
    EXPECT_EQ(high.first(), 5);
    EXPECT_EQ(dot(low, high), 70);

    const std::array<std::uint8_t, 7> bytes{0x12, 0x34, 0x56, 0xFF, 0x9A, 0, 0};
    const std::array<std::uint32_t, 4> offsets{0, 1, 3, 0}, masks{0xF0, 0xFFFF, 0x1F80, 0};
    EXPECT_EQ(floats_of(Lanes::fetch(std::as_bytes(std::span(bytes)).data(), offsets.data(), masks.data())),
              (FourFloats{0x10, 0x5634, 0x1A80, 0}));
}

}  // namespace
}  // namespace kiln::format
