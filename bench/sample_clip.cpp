// Posing one character once, with time moving forward and with time jumping about.
#include <benchmark/benchmark.h>

#include <cstdio>
#include <kiln/animation.hpp>
#include <kiln/mapped_file.hpp>
#include <random>
#include <string>
#include <vector>

namespace {

template <class Work>
void add_both_orders(const std::string& name, float duration, const Work& work) {
    std::mt19937 random(1);
    std::vector<float> forward(4096), scattered(forward.size());
    for (std::size_t i = 0; i < forward.size(); ++i) {
        forward[i] = std::fmod(static_cast<float>(i) / 60, duration);
        scattered[i] = std::uniform_real_distribution<float>(0, duration)(random);
    }
    for (const auto& order : {std::pair("/forward", forward), std::pair("/random", scattered)}) {
        benchmark::RegisterBenchmark((name + order.first).c_str(),
                                     [work, times = order.second](benchmark::State& state) {
                                         std::size_t next = 0;
                                         for ([[maybe_unused]] auto round : state) {
                                             work(times[next++ & 4095]);
                                             benchmark::ClobberMemory();
                                         }
                                     });
    }
}

int fail(const kiln::Error& error) {
    std::fprintf(stderr, "%s\n", error.message);
    return 1;
}

}  // namespace

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    if (argc != 3) return fail({.message = "usage: bench_sample_clip MODEL.kmesh CLIP.kclip [--benchmark_...]"});
    const auto model_file = kiln::MappedFile::open(argv[1]);
    const auto clip_file = kiln::MappedFile::open(argv[2]);
    const auto model = model_file ? kiln::Model::open(model_file->bytes()) : model_file.error();
    const auto clip = clip_file ? kiln::Clip::open(clip_file->bytes()) : clip_file.error();
    if (!model || !clip) return fail(model ? clip.error() : model.error());
    const auto animation = kiln::Animation::bind(*model, *clip);
    if (!animation) return fail(animation.error());

    kiln::Pose pose(*model);
    std::vector<kiln::Matrix> matrices(model->nodes().size());
    add_both_orders("sample", clip->duration(), [&](float time) { animation->sample(time, pose); });
    add_both_orders("matrices", clip->duration(), [&](float time) {
        animation->sample(time, pose);
        model->to_model_space(pose.transforms(), matrices);
    });
    add_both_orders("palette", clip->duration(), [&](float time) {
        animation->sample(time, pose);
        pose.update();
    });
    add_both_orders("fade", clip->duration(), [&](float time) {
        animation->sample(time, pose);
        animation->sample(time / 2, pose, 0.5F);
        pose.update();
    });
    benchmark::RunSpecifiedBenchmarks();
}
