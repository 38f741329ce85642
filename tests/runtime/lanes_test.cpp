// The version of the posing loops for processors without SSE2, against the one that the runtime was built with.
#include <gmock/gmock.h>

#include <bit>
#include <random>
#include <span>

#define KILN_PLAIN_LANES
#define format plain  // Both versions then fit in one program.
#include "../../runtime/src/shared/matrices.hpp"
#include "../../runtime/src/shared/rotation_lanes.hpp"
#undef format

namespace kiln {
namespace {

auto bits_of(const Matrix& matrix) {
    return std::bit_cast<std::array<std::uint32_t, 12>>(matrix);
}

TEST(PlainLanes, GiveTheSameMatricesBitForBit) {
    std::mt19937 random(3);
    for (int round = 0; round < 100; ++round) {
        std::array<float, 40> floats{};
        for (float& value : floats) value = std::uniform_real_distribution<float>(-2, 2)(random);
        const auto transforms = std::bit_cast<std::array<Transform, 4>>(floats);
        std::array<Matrix, 4> matrices;
        plain::to_four_matrices(transforms.data(), matrices.data());
        for (std::size_t i = 0; i < 4; ++i) ASSERT_EQ(bits_of(matrices[i]), bits_of(to_matrix(transforms[i])));
        plain::multiply(matrices[0], matrices[1], matrices[2]);
        ASSERT_EQ(bits_of(matrices[2]), bits_of(matrices[0] * matrices[1]));
    }
}

TEST(PlainLanes, InterpolateProjectedRotationsAlongTheShorterArc) {
    // About Z, the projection of a turn is the tangent of a quarter of its angle.
    const auto about_z = [](plain::Lanes degrees) {
        for (float& lane : degrees.v) lane = std::tan(lane * 0.017453293F / 4);
        return plain::VectorLanes{plain::Lanes::all(0), plain::Lanes::all(0), degrees};
    };
    const plain::RotationLanes q =
        plain::unprojected(about_z({{0, 170, -20, 60}}), about_z({{120, -170, 20, 60}}), plain::Lanes::all(0.5F))
            .normalised();
    EXPECT_THAT(q.z.v, testing::Pointwise(testing::FloatNear(1e-6F), {0.5F, 1.0F, 0.0F, 0.5F}));
    EXPECT_THAT(q.w.v, testing::Pointwise(testing::FloatNear(1e-6F), {0.8660254F, 0.0F, 1.0F, 0.8660254F}));

    const plain::Lanes test{{1, 0, -1, NAN}};
    EXPECT_THAT(test.choose(plain::Lanes::all(5), plain::Lanes::all(7)).v, testing::ElementsAre(5, 7, 7, 7));
    EXPECT_TRUE(test.any_positive());
    EXPECT_FALSE(plain::Lanes::all(0).lesser(test).any_positive());
}

TEST(PlainLanes, FetchMaskedWordsAtAnyOffset) {
    const std::array<std::uint8_t, 7> bytes{0x12, 0x34, 0x56, 0xFF, 0x9A, 0, 0};
    const std::array<std::uint32_t, 4> offsets{0, 1, 3, 0}, masks{0xF0, 0xFFFF, 0x1F80, 0};
    const auto lanes = plain::Lanes::fetch(std::as_bytes(std::span(bytes)).data(), offsets.data(), masks.data());
    EXPECT_THAT(lanes.v, testing::ElementsAre(0x10, 0x5634, 0x1A80, 0));
    EXPECT_EQ(plain::dot(lanes, {{1, 0, 2, 5}}), 0x10 + 2 * 0x1A80);
}

}  // namespace
}  // namespace kiln
