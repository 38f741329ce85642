#include <charconv>
#include <cmath>
#include <map>
#include <memory>

#include "gltf/pointers.hpp"

namespace kiln::offline::gltf {
namespace {

constexpr std::string_view visibility_path = "extensions/KHR_node_visibility/visible";

Interpolation read_interpolation(const Json& property) {
    const std::string_view name = property.string("LINEAR");
    if (name == "STEP") return Interpolation::step;
    if (name == "LINEAR") return Interpolation::linear;
    if (name == "CUBICSPLINE") return Interpolation::cubic;
    property.fail(Code::damaged, "must be STEP, LINEAR or CUBICSPLINE, not \"{}\"", name);
}

std::vector<double> read_key_times(const Json& input, Accessors& accessors, const std::string& take) {
    const Buffer<float> times = accessors.read<float>(input);
    if (!std::ranges::all_of(times, [](float time) { return std::isfinite(time); }) || !std::ranges::is_sorted(times)) {
        input.fail(Code::damaged, "(take \"{}\") has key times that are not finite and in order", take);
    }
    return {times.begin(), times.end()};
}

/// Reads all but the values, after checking that there are `width` of those for each key or tangent.
KeyedChannel read_keys(std::string_view path, const Json& sampler, std::size_t width, Accessors& accessors,
                       const std::string& take) {
    KeyedChannel channel{.interpolation = read_interpolation(sampler["interpolation"]),
                         .times = read_key_times(sampler["input"], accessors, take)};
    const Json output = sampler["output"];
    const std::size_t count = width * channel.times.size() * (channel.interpolation == Interpolation::cubic ? 3 : 1);
    if (!channel.times.empty() && accessors.count(output) != count) {
        output.fail(Code::damaged, "(take \"{}\") has {} values, but {} keys of {} need {} values", take,
                    accessors.count(output), channel.times.size(), path, count);
    }
    return channel;
}

void add_channel(std::string_view path, const Json& sampler, const ImportedNode& target, Accessors& accessors,
                 Budget& budget, KeyedTake& take) {
    const std::size_t width = path == "weights" ? target.morph_count : 1;
    KeyedChannel channel = read_keys(path, sampler, width, accessors, take.name);
    if (channel.times.empty()) return;
    channel.target = target.node;
    const Json output = sampler["output"];
    const std::size_t count = accessors.count(output) / width;
    if (path == visibility_path) {
        if (channel.interpolation != Interpolation::step)
            sampler["interpolation"].fail(Code::damaged, "must be STEP for visibility");
        channel.property = TargetPath::visibility;
        for (const float value : accessors.read<float>(output)) channel.values.emplace_back(value);
        take.channels.push_back(std::move(channel));
        return;
    }
    if (path != "weights") {
        const Buffer<glm::vec4> values = accessors.read<glm::vec4>(output);
        channel.property = path == "rotation" ? TargetPath::rotation
                           : path == "scale"  ? TargetPath::scale
                                              : TargetPath::translation;
        channel.values.assign(values.begin(), values.end());
        take.channels.push_back(std::move(channel));
        return;
    }
    budget.charge(output, 32 * width);  // Each morph gets a channel of its own.
    const Buffer<float> weights = accessors.read<float>(output);
    channel.property = TargetPath::weight;
    channel.values.resize(count);
    for (std::uint32_t morph = 0; morph < width; ++morph) {
        channel.target = target.first_morph + morph;
        for (std::size_t i = 0; i < count; ++i) channel.values[i] = glm::vec4(weights[i * width + morph]);
        take.channels.push_back(channel);
    }
}

/// Turns the channels of one take that point into lights, cameras and extras into named curves.
class NamedCurveReader {
public:
    NamedCurveReader(Accessors& accessors, Budget& budget, KeyedTake& take)
        : accessors_(accessors), budget_(budget), take_(take) {}

    void add(const Json& sampler, const PointerTarget& target) {
        const auto keys =
            std::make_shared<KeyedChannel>(read_keys(target.curves[0], sampler, 1, accessors_, take_.name));
        if (keys->times.empty()) return;
        const Json output = sampler["output"];
        if (target.curves.size() == 1) {
            for (const float value : accessors_.read<float>(output)) keys->values.emplace_back(value);
        } else if (target.curves.size() == 2) {
            for (const glm::vec2& value : accessors_.read<glm::vec2>(output)) keys->values.emplace_back(value, 0, 0);
        } else {
            for (const glm::vec4& value : accessors_.read<glm::vec4>(output)) keys->values.push_back(value);
        }
        if (target.orthographic_camera) {
            OrthographicKeys& view = views_[*target.orthographic_camera];
            view.nodes = target.nodes;
            (target.curves[0] == "xmag" ? view.xmag : view.ymag) = keys;
            return;
        }
        for (std::size_t i = 0; i < target.curves.size(); ++i) {
            add_curves(sampler, target.nodes, target.curves[i], {keys},
                       [keys, i](double time) { return value_at(*keys, time)[static_cast<int>(i)]; });
        }
    }

    /// Adds the curves that may follow two channels.
    void finish(const Json& cameras) {
        for (const auto& [camera, keys] : views_) {
            const Json view = cameras.at(camera)["orthographic"];
            const auto size = [&](const Keys& channel, const char* name) {
                return [channel, rest = view[name].number(0)](double time) {
                    return 2 * std::abs(channel ? value_at(*channel, time).x : rest);
                };
            };
            const auto width = size(keys.xmag, "xmag"), height = size(keys.ymag, "ymag");
            if (keys.ymag) add_curves(view, keys.nodes, curve_names::camera_height, {keys.ymag}, height);
            add_curves(view, keys.nodes, curve_names::camera_aspect, {keys.xmag, keys.ymag},
                       [=](double time) { return height(time) > 0 ? width(time) / height(time) : 0; });
        }
    }

private:
    using Keys = std::shared_ptr<const KeyedChannel>;

    struct OrthographicKeys {
        std::span<const std::uint32_t> nodes;
        Keys xmag, ymag;
    };

    void add_curves(const Json& cause, std::span<const std::uint32_t> nodes, std::string_view name,
                    const std::vector<Keys>& channels, std::function<double(double)> value) {
        ComputedCurve curve{.name = std::string(name), .value = std::move(value)};
        for (const Keys& channel : channels) {
            for (std::size_t i = 0; channel && i < channel->times.size(); ++i) {
                const double time = channel->times[i];
                curve.times.push_back(time);
                if (i > 0 && (channel->interpolation == Interpolation::step || time == channel->times[i - 1]))
                    curve.steps.push_back(time);
            }
        }
        budget_.charge(cause, nodes.size() * (32 + name.size() + 4 * curve.times.size()));
        for (const std::uint32_t node : nodes) take_.curves.emplace_back(curve).node = node;
    }

    Accessors& accessors_;
    Budget& budget_;
    KeyedTake& take_;
    std::map<std::size_t, OrthographicKeys> views_;  ///< By camera.
};

struct ChannelTarget {
    std::size_t node;
    std::string_view path;
};

/// Returns the node and property that a channel drives, by their own names or by KHR_animation_pointer.
std::optional<ChannelTarget> read_target(const Json& target, const Json& nodes) {
    if (target["node"]) return ChannelTarget{target["node"].index_into(nodes), target["path"].string()};
    const Json pointer = target.extension("KHR_animation_pointer")["pointer"];
    constexpr std::string_view prefix = "/nodes/";
    const std::string_view text = pointer.string("");
    if (!text.starts_with(prefix)) return std::nullopt;
    std::size_t node = 0;
    const char* end = text.data() + text.size();
    const auto [rest, error] = std::from_chars(text.data() + prefix.size(), end, node);
    if (error != std::errc() || node >= nodes.size() || rest == end || *rest != '/') {
        pointer.fail(Code::bad_index, "does not lead to a property of a node");
    }
    return ChannelTarget{node, {rest + 1, end}};
}

/// A node that is hidden itself stays hidden when a take shows its parent.
void hold_hidden_nodes(const Json& from, std::span<const ImportedNode> nodes, Budget& budget, KeyedTake& take) {
    budget.charge(from, 16 * nodes.size());
    std::vector<KeyedChannel> held;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (nodes[i].node == none || from.at(i).extension("KHR_node_visibility")["visible"].boolean(true)) continue;
        held.push_back({TargetPath::visibility, nodes[i].node, Interpolation::step, {take.start}, {glm::vec4(0)}});
    }
    take.channels.insert(take.channels.begin(), held.begin(), held.end());
}

}  // namespace

std::vector<KeyedTake> read_animations(const Json& root, Accessors& accessors, Budget& budget,
                                       std::span<const ImportedNode> nodes, Warnings& warnings) {
    std::vector<KeyedTake> takes;
    const PointerTargets pointers(root, nodes);
    for (const Json& animation : root["animations"]) {
        KeyedTake& take = takes.emplace_back(KeyedTake{std::string(animation.name())});
        NamedCurveReader named_curves(accessors, budget, take);
        for (const Json& channel : animation["channels"]) {
            const std::optional<ChannelTarget> target = read_target(channel["target"], root["nodes"]);
            const std::string_view path = target ? target->path : "";
            if (path != "translation" && path != "rotation" && path != "scale" && path != "weights" &&
                path != visibility_path) {
                const Json pointer = channel["target"].extension("KHR_animation_pointer");
                if (const std::optional<PointerTarget> named = pointers.find(pointer["pointer"].string(""))) {
                    named_curves.add(channel["sampler"].resolve(animation["samplers"]), *named);
                } else if (pointer) {
                    warnings.add(
                        {Code::skipped, "animation of materials, or of other values without a curve, was skipped"});
                }
                continue;
            }
            const ImportedNode& node = nodes[target->node];
            if (node.node == none || (path == "weights" && node.morph_count == 0)) continue;
            add_channel(path, channel["sampler"].resolve(animation["samplers"]), node, accessors, budget, take);
        }
        named_curves.finish(root["cameras"]);
        // glTF forbids keys before time 0, but Blender writes them for an action that starts before frame 0.
        for (const KeyedChannel& channel : take.channels) take.start = std::min(take.start, channel.times.front());
        for (const ComputedCurve& curve : take.curves) take.start = std::min(take.start, std::ranges::min(curve.times));
        if (std::ranges::count(take.channels, TargetPath::visibility, &KeyedChannel::property) != 0) {
            hold_hidden_nodes(root["nodes"], nodes, budget, take);
        }
    }
    return takes;
}

}  // namespace kiln::offline::gltf
