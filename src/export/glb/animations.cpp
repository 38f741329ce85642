#include <fmt/core.h>

#include <set>

#include "parts.hpp"

namespace kiln::offline::glb {
namespace {

/// A node of the document, and its "translation", "rotation", "scale" or "weights".
using NodePath = std::pair<std::size_t, std::string_view>;

struct SampledProperty {
    std::vector<float> rest;  ///< One key's worth.
    std::vector<float> keys = {};
    bool changes = false;  ///< Until it does, `keys` has only the first.
    bool slides = false;   ///< It changes by more than steps.
};

std::vector<float> times_to_key(const Clip& clip) {
    const std::size_t tracks = clip.tracks().size() + clip.weight_tracks().size();
    std::vector<float> times(clip.key_times().begin(), clip.key_times().end());
    check_frame_count(static_cast<double>(times.size()), tracks, std::string(clip.name()));
    if (!times.empty()) return times;
    const RawClip grid{.frame_rate = clip.frame_rate(), .duration = clip.duration()};
    times.resize(count_frames(grid.duration, grid.frame_rate, tracks, std::string(clip.name())));
    for (std::size_t frame = 0; frame < times.size(); ++frame) times[frame] = static_cast<float>(grid.grid_time(frame));
    return times;
}

/// Every property of the model at every key of a clip, as the runtime samples it.
class Recording {
public:
    Recording(const Model& model, const Animation& animation, const Nodes& nodes) : model_(model), nodes_(nodes) {
        const Clip& clip = animation.clip();
        Pose pose(model);
        visit(pose, {}, [&](const NodePath& property, std::span<const float> value) {
            channels.emplace_back(property, SampledProperty{{value.begin(), value.end()}});
        });
        for (const float time : times_to_key(clip)) {
            if (!times.empty() && time <= times.back()) continue;
            animation.sample(time, pose);
            auto next = channels.begin();
            const bool steps = times.empty() || is_step(times.back(), time);
            visit(pose, clip.root_motion(0, time), [&](const NodePath& property, std::span<const float> value) {
                add_key(property, value, steps, next++->second);
            });
            times.push_back(time);
        }
    }

    std::vector<float> times;
    std::vector<std::pair<NodePath, SampledProperty>> channels;

private:
    template <class Visit>
    void visit(const Pose& pose, const Transform& motion, const Visit& see) const {
        const auto see_node = [&](std::size_t node, const Transform& own) {
            const SceneTransform local = ToGltf(model_).transform(own);
            const glm::vec4 rotation = xyzw(local.rotation);
            see({node, "translation"}, {&local.translation.x, 3});
            see({node, "rotation"}, {&rotation.x, 4});
            see({node, "scale"}, {&local.scale.x, 3});
        };
        for (std::size_t i = 0; i < pose.transforms().size(); ++i) see_node(i, pose.transforms()[i]);
        if (nodes_.added_root) see_node(*nodes_.added_root, motion);
        for (std::size_t i = 0; i < model_.instances().size(); ++i) {
            const Mesh mesh = model_.meshes()[model_.instances()[i].mesh];
            if (mesh.targets.empty()) continue;
            std::vector<float> factors(mesh.targets.size());
            mesh.target_weights(pose.morph_weights(), factors);
            see({nodes_.of_instances[i], "weights"}, factors);
        }
    }

    void add_key(const NodePath& property, std::span<const float> value, bool steps, SampledProperty& channel) const {
        std::vector<float>& keys = channel.keys;
        const std::size_t width = value.size();
        if (!keys.empty() && !channel.changes) {
            if (std::ranges::equal(value, keys)) return;
            channel.changes = true;
            keys.resize(times.size() * width);
            for (std::size_t i = width; i < keys.size(); ++i) keys[i] = keys[i - width];
        }
        // Not every tool takes the shorter way between two quaternions.
        float likeness = 0;
        for (std::size_t k = 0; property.second == "rotation" && !keys.empty() && k < width; ++k) {
            likeness += value[k] * keys[keys.size() - width + k];
        }
        for (const float number : value) keys.push_back(likeness < 0 ? -number : number);
        const auto last = std::span(keys).last(steps ? 0 : 2 * width);
        channel.slides |= !steps && !std::ranges::equal(last.first(width), last.last(width));
    }

    const Model& model_;
    const Nodes& nodes_;
};

void add_channel(Json target, Json sampler, Json& animation) {
    animation["channels"].push_back({{"sampler", animation["samplers"].size()}, {"target", std::move(target)}});
    animation["samplers"].push_back(std::move(sampler));
}

/// Returns a sampler for a channel that only steps, with a key at each step and at each end.
Json step_sampler(std::span<const float> all_times, const SampledProperty& channel, std::size_t accessor_width,
                  Document& document) {
    const std::size_t width = channel.rest.size();
    std::vector<float> times, keys;
    for (std::size_t i = 0; i < all_times.size(); ++i) {
        const auto value = std::span(channel.keys).subspan(i * width, width);
        if (i != 0 && i + 1 != all_times.size() && std::ranges::equal(value, std::span(keys).last(width))) continue;
        times.push_back(all_times[i]);
        keys.insert(keys.end(), value.begin(), value.end());
    }
    const std::size_t input = add_times(times, document);
    return {{"input", input}, {"output", document.add_floats(keys, accessor_width)}, {"interpolation", "STEP"}};
}

/// Calls visit(time, pose) at the start of a clip and whenever a node appears or disappears.
template <class Visit>
void for_each_visibility_key(const Model& model, const Animation& animation, const Visit& visit) {
    std::set<float> times{0};
    for (const VisibilityTrack& track : animation.clip().visibility_tracks())
        times.insert(track.toggles.begin(), track.toggles.end());
    check_frame_count(static_cast<double>(times.size()), model.nodes().size(), std::string(animation.clip().name()));
    Pose pose(model);
    for (const float time : times) {
        animation.sample(time, pose);
        visit(time, pose);
    }
}

/// Keys the visibility of each instance that any clip shows or hides.
void add_visibility(const Model& model, const Animation& animation, const Nodes& nodes, Json& result,
                    Document& document) {
    if (std::ranges::count(nodes.toggled, true) == 0) return;
    struct Keys {
        std::vector<float> times;
        std::vector<std::uint32_t> states;
    };
    std::map<std::size_t, Keys> instances;
    for (std::size_t i = 0; i < model.instances().size(); ++i) {
        if (nodes.toggled[model.instances()[i].node]) instances[i];
    }
    for_each_visibility_key(model, animation, [&](float time, const Pose& pose) {
        for (auto& [instance, keys] : instances) {
            const std::uint32_t state = pose.visible(model.instances()[instance].node) ? 1 : 0;
            if (!keys.states.empty() && keys.states.back() == state) continue;
            keys.times.push_back(time);
            keys.states.push_back(state);
        }
    });
    for (const auto& [instance, keys] : instances) {
        const std::string pointer =
            fmt::format("/nodes/{}/extensions/KHR_node_visibility/visible", nodes.of_instances[instance]);
        const std::size_t input = add_times(keys.times, document);
        const std::size_t output = document.add_integers(keys.states, 1, Component::uint8, Target::other);
        add_pointer_channel(pointer, {{"input", input}, {"output", output}, {"interpolation", "STEP"}}, result,
                            document);
    }
}

Json describe_animation(const Recording& recording, std::string_view name, const std::set<NodePath>& moved,
                        Document& document) {
    // What holds still has a key at each end, so that a clip in which nothing moves keeps its length.
    std::vector<float> ends{recording.times.front()};
    if (recording.times.size() > 1) ends.push_back(recording.times.back());
    std::optional<std::size_t> all_times, end_times;
    Json result{{"name", name}};
    for (const auto& [property, channel] : recording.channels) {
        if (!moved.contains(property)) continue;
        const Json target{{"node", property.first}, {"path", property.second}};
        const std::size_t width = property.second == "weights" ? 1 : channel.rest.size();
        if (channel.changes && !channel.slides) {
            add_channel(target, step_sampler(recording.times, channel, width, document), result);
            continue;
        }
        std::optional<std::size_t>& input = channel.changes ? all_times : end_times;
        if (!input) input = add_times(channel.changes ? recording.times : ends, document);
        std::vector<float> keys = channel.keys;
        if (!channel.changes && ends.size() > 1) keys.insert(keys.end(), channel.keys.begin(), channel.keys.end());
        add_channel(target, {{"input", *input}, {"output", document.add_floats(keys, width)}}, result);
    }
    return result;
}

}  // namespace

std::size_t add_times(std::span<const float> times, Document& document) {
    const std::size_t accessor = document.add_floats(times, 1);
    document.bound(accessor, times, 1);
    return accessor;
}

void add_pointer_channel(const std::string& pointer, Json sampler, Json& animation, Document& document) {
    add_channel({{"path", "pointer"}, {"extensions", {{"KHR_animation_pointer", {{"pointer", pointer}}}}}},
                std::move(sampler), animation);
    document.uses_extension("KHR_animation_pointer");
}

std::vector<bool> find_toggled_nodes(const Model& model, std::span<const Animation> animations) {
    std::vector<bool> toggled(model.nodes().size(), false);
    for (const Animation& animation : animations) {
        for_each_visibility_key(model, animation, [&](float /*time*/, const Pose& pose) {
            for (std::uint32_t i = 0; i < toggled.size(); ++i) {
                if (pose.visible(i) == model.nodes()[i].hidden) toggled[i] = true;
            }
        });
    }
    return toggled;
}

void add_animations(const Model& model, std::span<const Animation> animations, const Nodes& nodes, Document& document) {
    // Many tools leave a property as the last clip had it, so each clip keys all that any of them moves.
    std::vector<Recording> recordings;
    std::set<NodePath> moved;
    for (const Animation& animation : animations) {
        for (const auto& [property, channel] : recordings.emplace_back(model, animation, nodes).channels) {
            if (channel.changes || channel.keys != channel.rest) moved.insert(property);
        }
    }
    if (moved.empty()) moved.emplace(0, "translation");  // An animation must have a channel.
    for (std::size_t i = 0; i < animations.size(); ++i) {
        Json animation = describe_animation(recordings[i], animations[i].clip().name(), moved, document);
        add_visibility(model, animations[i], nodes, animation, document);
        add_curves(model, animations[i], animation, document);
        document.add("animations", std::move(animation));
    }
}

}  // namespace kiln::offline::glb
