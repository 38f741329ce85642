#include <cmath>

#include "gltf/parts.hpp"

namespace kiln::offline::gltf {
namespace {

Between between_of(const std::string& interpolation) {
    if (interpolation == "STEP") return Between::step;
    if (interpolation == "LINEAR") return Between::linear;
    if (interpolation == "CUBICSPLINE") return Between::cubic;
    fail(Code::damaged, "glTF has no interpolation \"{}\"", interpolation);
}

std::vector<double> read_times(Accessors& accessors, int input, const std::string& take) {
    const Buffer<float> times = accessors.read<float>(input);
    if (!std::ranges::all_of(times, [](float time) { return std::isfinite(time); }) || !std::ranges::is_sorted(times)) {
        fail(Code::damaged, "the key times of take \"{}\" are not finite and in order", take);
    }
    return {times.begin(), times.end()};
}

void add_channel(const std::string& path, const tinygltf::AnimationSampler& sampler, const Placed& target,
                 Accessors& accessors, KeyedTake& take) {
    KeyedChannel channel{.target = target.node,
                         .between = between_of(sampler.interpolation),
                         .times = read_times(accessors, sampler.input, take.name)};
    if (channel.times.empty()) return;
    const std::size_t count = channel.times.size() * (channel.between == Between::cubic ? 3 : 1);
    const std::size_t width = path == "weights" ? target.morph_count : 1;
    if (accessors.count(sampler.output) != count * width) {
        fail(Code::damaged, "in take \"{}\", {} keys of {} need {} values, but have {}", take.name,
             channel.times.size(), path, count * width, accessors.count(sampler.output));
    }
    if (path != "weights") {
        const Buffer<glm::vec4> values = accessors.read<glm::vec4>(sampler.output);
        channel.property = path == "rotation" ? Keyed::rotation : path == "scale" ? Keyed::scale : Keyed::translation;
        channel.values.assign(values.begin(), values.end());
        take.channels.push_back(std::move(channel));
        return;
    }
    const Buffer<float> weights = accessors.read<float>(sampler.output);
    channel.property = Keyed::weight;
    channel.values.resize(count);
    for (std::uint32_t morph = 0; morph < width; ++morph) {
        channel.target = target.first_morph + morph;
        for (std::size_t i = 0; i < count; ++i) channel.values[i] = glm::vec4(weights[i * width + morph]);
        take.channels.push_back(channel);
    }
}

}  // namespace

std::vector<KeyedTake> read_takes(const tinygltf::Model& model, Accessors& accessors,
                                  const std::vector<Placed>& placed) {
    std::vector<KeyedTake> takes;
    for (const tinygltf::Animation& animation : model.animations) {
        KeyedTake& take = takes.emplace_back(KeyedTake{animation.name});
        for (const tinygltf::AnimationChannel& channel : animation.channels) {
            if (channel.target_node < 0) continue;  // An extension says what it moves.
            const Placed& target = element(channel.target_node, placed, "node");
            const std::string& path = channel.target_path;
            const bool moves = path == "translation" || path == "rotation" || path == "scale";
            if (target.node == none || !(moves || (path == "weights" && target.morph_count > 0))) continue;
            add_channel(path, element(channel.sampler, animation.samplers, "sampler"), target, accessors, take);
        }
    }
    return takes;
}

}  // namespace kiln::offline::gltf
