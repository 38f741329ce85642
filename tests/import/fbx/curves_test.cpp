#include <bit>

#include "support.hpp"

namespace kiln::offline::fbx {
namespace {

constexpr std::uint32_t hold = 0x2;
constexpr std::uint32_t hold_next = 0x102;
constexpr std::uint32_t user = 0x408;
constexpr std::uint32_t broken = 0xC08;
constexpr std::uint32_t automatic = 0x108;
constexpr std::uint32_t spline = 0x2108;
constexpr std::uint32_t clamped = 0x3108;
constexpr std::uint32_t progressive = 0x6108;
constexpr std::uint32_t tcb = 0x208;
constexpr std::uint32_t weighted = 0x3000000;

std::vector<double> x_of_frames(const File& file, double frame_rate) {
    std::vector<double> values;
    const Imported imported = import_file(file, {.frame_rate = frame_rate});
    for (const Transform& frame : imported.scene.clips.at(0).tracks.at(0).frames) values.push_back(frame.translation.x);
    return values;
}

File moved_by(const std::string& curve, double start = 0, double stop = 0, int version = 7400) {
    return File{.version = version}
        .model(1, "A")
        .stack(10, "T", start, stop)
        .animate(20, 11, 1, "Lcl Translation", {curve});
}

File old_moved_by(const std::string& channel, double stop = 0) {
    return {.objects = R"(Model: "Model::A","Null" { })",
            .rest = R"(Takes: { Take: "T" { LocalTime: 0,)" + ticks(stop) +
                    R"( Model: "Model::A" { Channel: "Transform" { Channel: "T" { Channel: "X" { )" + channel +
                    " } } } } } }",
            .version = 6100};
}

/// From the first key to the last, four times a second.
std::vector<double> sampled(const std::vector<Key>& list) {
    return x_of_frames(moved_by(keys(list)), 4);
}

auto are(const std::vector<double>& expected) {
    return Pointwise(DoubleNear(1e-4), expected);
}

struct Knot {
    double time, value, left_slope, right_slope;
};

/// The Hermite spline through them, likewise.
std::vector<double> hermite(const std::vector<Knot>& knots) {
    std::vector<double> values;
    for (std::size_t i = 0; i + 1 < knots.size(); ++i) {
        const Knot& a = knots[i];
        const Knot& b = knots[i + 1];
        const double length = b.time - a.time;
        for (int step = 0; step < 4 * length; ++step) {
            const double t = step / (4 * length);
            values.push_back((2 * t * t * t - 3 * t * t + 1) * a.value +
                             (t * t * t - 2 * t * t + t) * length * a.right_slope +
                             (3 * t * t - 2 * t * t * t) * b.value + (t * t * t - t * t) * length * b.left_slope);
        }
    }
    values.push_back(knots.back().value);
    return values;
}

TEST(FbxCurves, ConstantAndLinearKeys) {
    EXPECT_THAT(sampled({{0, 1, hold}, {0.5, 2, hold_next}, {1, 4}, {2, 8}}), are({1, 1, 2, 4, 4, 5, 6, 7, 8}));
}

TEST(FbxCurves, AStepThatRoundingPutJustAfterItsFrameIsOnIt) {
    EXPECT_THAT(sampled({{0, 1, hold}, {0.25 + 1e-9, 2, hold}, {0.5 - 1e-9, 3, hold_next}, {0.75, 4}}),
                are({1, 2, 3, 4}));
}

TEST(FbxCurves, TwoKeysAtOneTimeAreAJump) {
    EXPECT_THAT(sampled({{0, 0, spline}, {0.5, 2, spline}, {0.5, 10, spline}, {1, 12, spline}}),
                are({0, 1, 10, 11, 12}));
}

TEST(FbxCurves, StatedSlopes) {
    EXPECT_THAT(sampled({{0, 0, user, 3, -2}, {1, 1, broken, 5, 0.5}, {3, -2, user}}),
                are(hermite({{0, 0, 0, 3}, {1, 1, -2, 5}, {3, -2, 0.5, 0}})));
}

TEST(FbxCurves, SlopesPrintedAsFloatsAreNotTakenForBits) {
    const std::string curve = "KeyTime: [0," + ticks(1) +
                              "] KeyValueFloat: [0,1] KeyAttrFlags: [1032] KeyAttrRefCount: [2] "
                              "KeyAttrDataFloat: [3,-2.5,4.099946e-31,0]";
    for (const int version : {7100, 7400}) {
        const Imported imported = import_bytes(as_text(moved_by(curve, 0, 1, version)), {.frame_rate = 4});
        EXPECT_NEAR(imported.matrix("A", 1)[3].x, hermite({{0, 0, 0, 3}, {1, 1, -2.5, 0}})[1], 1e-6);
    }
}

TEST(FbxCurves, WeightsStretchTheHandlesInTime) {
    constexpr double a = 9000 / 9999.0;
    constexpr double b = 1000 / 9999.0;
    const std::vector<double> values = sampled({{0, 0, user | weighted, 1, -4, 9000 | 1000 << 16}, {2, 3, user}});
    // Walks the curve in small steps, where the reader solves for each time.
    std::vector<double> expected;
    for (int step = 0; step <= 1000000; ++step) {
        const double u = step / 1e6;
        const double v = 1 - u;
        const double time = 2 * (3 * v * v * u * a + 3 * v * u * u * (1 - b) + u * u * u);
        if (time < static_cast<double>(expected.size()) / 4) continue;
        expected.push_back(3 * v * v * u * (2 * a) + 3 * v * u * u * (3 + 4 * 2 * b) + u * u * u * 3);
    }
    EXPECT_THAT(values, are(expected));
    EXPECT_THAT(sampled({{0, 0, user, 1, -4, 9000 | 1000 << 16}, {2, 3, user}}),
                are(hermite({{0, 0, 0, 1}, {2, 3, -4, 0}})));
}

TEST(FbxCurves, SplineKeysAimFromNeighbourToNeighbour) {
    EXPECT_THAT(sampled({{0, 0, spline}, {1, 6, spline}, {3, 6, spline}, {4, 9, spline}}),
                are(hermite({{0, 0, 0, 6}, {1, 6, 2, 2}, {3, 6, 1, 1}, {4, 9, 3, 0}})));
}

TEST(FbxCurves, ClampedKeysAreFlatBesideAnEqualValue) {
    EXPECT_THAT(sampled({{0, 0, clamped}, {1, 6, clamped}, {3, 6, clamped}, {4, 9, clamped}, {5, 8, clamped}}),
                are(hermite({{0, 0, 0, 6}, {1, 6, 0, 0}, {3, 6, 0, 0}, {4, 9, 1, 1}, {5, 8, -1, 0}})));
}

TEST(FbxCurves, ProgressiveKeysNeverOvershoot) {
    // Flat at the ends and at the peak. At time 1 the spline's slope of 5 is cut to three times the gentler chord's.
    EXPECT_THAT(sampled({{0, 0, progressive},
                         {1, 1, progressive},
                         {2, 10, progressive},
                         {3, 15, progressive},
                         {4, 2, progressive}}),
                are(hermite({{0, 0, 0, 0}, {1, 1, 3, 3}, {2, 10, 7, 7}, {3, 15, 0, 0}, {4, 2, 0, 0}})));
}

TEST(FbxCurves, AutomaticKeysAverageTheChordsAndLeanByTheirBias) {
    const auto with_bias = [](float left, float right) {
        return sampled({{0, 0, automatic, 0, left}, {1, 6, automatic, right}, {3, 10, automatic}});
    };
    const auto with_slope = [](double slope) { return hermite({{0, 0, 0, 6}, {1, 6, slope, slope}, {3, 10, 2, 0}}); };
    EXPECT_THAT(with_bias(0, 0), are(with_slope(4)));
    EXPECT_THAT(with_bias(-100, 100), are(with_slope(2)));
    EXPECT_THAT(with_bias(50, -50), are(with_slope(5)));
}

TEST(FbxCurves, TensionContinuityAndBias) {
    const auto with = [](float tension, float continuity, float bias) {
        return sampled(
            {{0, 0, user, 1}, {1, 6, tcb, tension, continuity, std::bit_cast<std::uint32_t>(bias)}, {2, 8, user, 3}});
    };
    const auto slopes = [](double left, double right) {
        return hermite({{0, 0, 0, 1}, {1, 6, left, right}, {2, 8, 3, 0}});
    };
    EXPECT_THAT(with(0, 0, 0), are(slopes(4, 4)));
    EXPECT_THAT(with(0.5, 0, 0), are(slopes(2, 2)));
    EXPECT_THAT(with(0, -1, 0), are(slopes(6, 2)));
    EXPECT_THAT(with(0, 0, 1), are(slopes(6, 6)));
}

TEST(FbxCurves, Extrapolation) {
    const auto around = [](const char* type, int repetitions) {
        const std::string rule = fmt::format("-Extrapolation: {{ Type: {} Repetition: {} }} ", type, repetitions);
        return x_of_frames(moved_by(keys({{0, 0}, {1, 1}, {2, 4}}) + "Pre" + rule + "Post" + rule, -5, 7), 2);
    };
    const auto at = [](const std::vector<double>& values, const std::vector<double>& times) {
        std::vector<double> picked;
        picked.reserve(times.size());
        for (const double time : times) picked.push_back(values.at(static_cast<std::size_t>(2 * time + 10)));
        return picked;
    };
    const std::vector<double> times{-4.5, -2.5, -0.5, 0, 2, 2.5, 4.5, 6.5};
    EXPECT_THAT(at(around("C", -1), times), are({0, 0, 0, 0, 4, 4, 4, 4}));
    EXPECT_THAT(at(around("K", -1), times), are({-4.5, -2.5, -0.5, 0, 4, 5.5, 11.5, 17.5}));
    EXPECT_THAT(at(around("R", -1), times), are({2.5, 2.5, 2.5, 0, 4, 0.5, 0.5, 0.5}));
    EXPECT_THAT(at(around("M", -1), times), are({0.5, 2.5, 0.5, 0, 4, 2.5, 0.5, 2.5}));
    EXPECT_THAT(at(around("A", -1), times), are({-9.5, -5.5, -1.5, 0, 4, 4.5, 8.5, 12.5}));
    EXPECT_THAT(at(around("R", 0), times), are({0, 0, 0, 0, 4, 4, 4, 4}));
    EXPECT_THAT(at(around("R", 1), times), are({0, 0, 2.5, 0, 4, 0.5, 4, 4}));
    EXPECT_THAT(at(around("M", 1), times), are({4, 4, 0.5, 0, 4, 2.5, 0, 0}));
    EXPECT_THAT(at(around("A", 2), times), are({-8, -5.5, -1.5, 0, 4, 4.5, 8.5, 12}));
    EXPECT_THAT(x_of_frames(moved_by(keys({{1, 7}}) + "Post-Extrapolation: { Type: A }", 0, 2), 1), are({7, 7, 7}));
}

TEST(FbxCurves, Version6100SpellsTheSameKeysWithLetters) {
    const std::string list = fmt::format(
        "KeyCount: 8 Key: 0,1,C,s, {},2,C,n, {},3,L, {},0,U,s,1,-4,a,{},{}, {},3,U,b,2,1,r,{}, {},4,U,a,n, "
        "{},9,U,t,0.5,0,0, "
        "{},5,U,s,0,0,n",
        ticks(1), ticks(2), ticks(3), 9000 / 9999.0, 1000 / 9999.0, ticks(4), 5000 / 9999.0, ticks(5), ticks(6),
        ticks(7));
    EXPECT_THAT(x_of_frames(old_moved_by(list), 4), are(sampled({{0, 1, hold},
                                                                 {1, 2, hold_next},
                                                                 {2, 3},
                                                                 {3, 0, user | weighted, 1, -4, 9000 | 1000 << 16},
                                                                 {4, 3, broken | 0x1000000, 2, 1, 5000},
                                                                 {5, 4, progressive},
                                                                 {6, 9, tcb, 0.5, 0, 0},
                                                                 {7, 5, user}})));
    EXPECT_THAT(x_of_frames(old_moved_by("Key: 0,1,C," + ticks(1) + ",2,C Post-Extrapolation: { Type: A }", 2.5), 2),
                are({1, 1, 2, 2, 3, 3}));
}

TEST(FbxCurves, DamagedCurvesAreRefusedWithTheCause) {
    const std::string two = "KeyTime: [0,5] KeyValueFloat: [0,1] KeyAttrFlags: [8] ";
    for (const auto& [curve, cause] : std::vector<std::pair<std::string, std::string>>{
             {keys({{1, 0}, {0, 1}}), "not in order of time"},
             {keys({{0, 0}, {1, NAN}}), "values are not all finite"},
             {keys({{-1e8, 0}, {1e8, 1}}), "lasts 2315 days"},
             {"KeyTime: [-9223372036854775807,9223372036854775807] KeyValueFloat: [0,1]", "days"},
             {"KeyTime: [0,5] KeyValueFloat: [0]", "2 times but 1 values"},
             {two + "KeyAttrDataFloat: [0,0,0,0] KeyAttrRefCount: [-1]", "do not match its 2 keys"},
             {two + "KeyAttrDataFloat: [0,0] KeyAttrRefCount: [2]", "do not match its 2 keys"},
         }) {
        EXPECT_THAT(error_of(moved_by(curve)), HasSubstr(cause));
    }
    EXPECT_THAT(error_of(old_moved_by("KeyCount: 3 Key: 0,1,L")), HasSubstr("declares 3 keys but holds 1"));
    EXPECT_THAT(error_of(old_moved_by("Key: 0,1,L,5,L")), HasSubstr("key 2 of an animation curve is not"));
    EXPECT_THAT(error_of(old_moved_by("Key: 0,1,5,L")), HasSubstr("key 1 of an animation curve is not"));
    EXPECT_THAT(error_of(old_moved_by("Key: 9,1,L,5,1,L")), HasSubstr("not in order of time"));
}

}  // namespace
}  // namespace kiln::offline::fbx
