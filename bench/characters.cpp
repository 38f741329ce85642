// One frame of 1,000 characters, from advancing the time to the palette: with one clip each, and with layers and IK.
#include <benchmark/benchmark.h>

#include <cstdio>
#include <kiln/assets.hpp>
#include <kiln/ik.hpp>
#include <kiln/player.hpp>
#include <vector>

namespace {

constexpr int crowd_size = 1000;
constexpr float frame_seconds = 1.0F / 60;

struct Character {
    kiln::Pose pose;
    kiln::Player legs;
    kiln::Layer attack, flinch;
    kiln::Float3 target;
};

}  // namespace

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    if (argc != 9) {
        std::fputs("usage: bench_characters MODEL.kmesh CLIP CLIP CLIP ATTACK ADDITIVE MASK_JOINT AIM_JOINT\n", stderr);
        return 1;
    }
    const std::filesystem::path path = std::filesystem::absolute(argv[1]);
    kiln::Assets assets;
    if (!assets.mount(path.parent_path())) return 1;
    const auto asset = assets.model(path.filename().string());
    const kiln::Model& model = asset->model;
    const kiln::ClipSet clips = std::move(*assets.clips(*asset));
    const auto moves =
        *kiln::BlendSpace::make({{clips[argv[2]], 0, 0}, {clips[argv[3]], 0, 1}, {clips[argv[4]], 1, 0}});
    const auto upper_body = *kiln::JointMask::below(model, argv[7]);
    const auto aim = *kiln::AimIk::bind(model, {argv[8]});

    const auto crowd_playing = [&](kiln::Player::Cue cue) {
        std::vector<Character> crowd;
        crowd.reserve(crowd_size);
        for (int i = 0; i < crowd_size; ++i) {
            const float share = static_cast<float>(i) / crowd_size;
            Character one{kiln::Pose(model), {}, kiln::Layer(upper_body), {}, {4 * share - 2, 1, -3}};
            one.legs.play(cue);
            one.attack.play(clips[argv[5]]);
            one.attack.set_weight(0.9F);
            one.flinch.play(clips[argv[6]]);
            one.flinch.set_weight(0.5F);
            one.legs.advance(37 * share);
            one.attack.advance(53 * share);
            one.flinch.advance(71 * share);
            crowd.push_back(std::move(one));
        }
        return crowd;
    };
    std::vector<Character> plain = crowd_playing(clips[argv[3]]), layered = crowd_playing(moves);

    benchmark::RegisterBenchmark("plain", [&](benchmark::State& state) {
        for ([[maybe_unused]] auto round : state) {
            for (Character& one : plain) {
                benchmark::DoNotOptimize(one.legs.advance(frame_seconds));
                one.legs.sample(one.pose);
            }
        }
    });
    benchmark::RegisterBenchmark("layered", [&](benchmark::State& state) {
        for ([[maybe_unused]] auto round : state) {
            for (Character& one : layered) {
                one.legs.set_position(0.3F + one.target.x / 10, 0.4F);  // Inside the triangle, so all three clips play.
                benchmark::DoNotOptimize(one.legs.advance(frame_seconds));
                one.attack.advance(frame_seconds);
                one.flinch.advance(frame_seconds);
                one.legs.apply(one.pose, {&one.attack, &one.flinch});
                aim.apply(one.pose, {.target = one.target});
                one.pose.update();
            }
        }
    });
    benchmark::RunSpecifiedBenchmarks();
}
