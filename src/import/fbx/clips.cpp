#include "fbx/clips.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <glm/gtc/quaternion.hpp>
#include <mutex>
#include <set>

#include "base/parallel.hpp"
#include "fbx/named_curves.hpp"
#include "fbx/optics.hpp"
#include "fbx/user_properties.hpp"
#include "fbx/visibility.hpp"
#include "scene/limits.hpp"

namespace kiln::offline::fbx {
namespace {

constexpr std::string_view scaling_property = "Lcl Scaling";

/// Fewer samples than this take less time than starting a second thread.
constexpr std::size_t min_parallel_samples = 4096;

Quantity quantity_of(glm::dvec3 NodeValues::*member) {
    if (member == &NodeValues::rotation) return Quantity::rotation;
    return member == &NodeValues::scaling ? Quantity::scale : Quantity::plain;
}

/// Compares transforms up to the rounding of a value that the file states twice, once as a float.
bool nearly_equal(const SceneTransform& a, const SceneTransform& b) {
    const auto near = [](const glm::vec3& x, const glm::vec3& y) {
        return glm::distance(x, y) <= 1e-6F * glm::length(y) + 1e-9F;
    };
    return near(a.translation, b.translation) && near(a.scale, b.scale) &&
           std::min(glm::length(a.rotation - b.rotation), glm::length(a.rotation + b.rotation)) <= 1e-6F;
}

class ClipBuilder {
public:
    ClipBuilder(const ClipContext& context, const TakeContext& take)
        : context_(context),
          take_context_(take),
          nodes_(context.hierarchy.nodes),
          take_(take.take),
          plans_(nodes_.size()),
          weights_bend_(context.weight_properties.size(), 0),
          extra_(take.timeline.grid) {}

    std::optional<RawClip> make(std::size_t take_count, Warnings& warnings) {
        const Timeline& timeline = take_context_.timeline;
        take_context_.samples.spend((nodes_.size() + context_.weight_properties.size()) / 4);
        RawClip clip{.take = take_.name, .visibility_tracks = read_visibility(take_context_, context_.hierarchy)};
        bool approximated = false;
        clip.curves = read_named_curves(take_context_, context_.values, approximated);
        for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
            if (plan(node)) clip.tracks.push_back({node});
        }
        bool keyed =
            std::ranges::any_of(plans_, &Plan::keyed) || !clip.visibility_tracks.empty() || !clip.curves.empty();
        for (std::uint32_t morph = 0; morph < context_.weight_properties.size(); ++morph) {
            const std::span<const CurveNode> channels = take_.find(context_.weight_properties[morph].target);
            if (!channels.empty()) clip.weight_tracks.push_back({morph});
            keyed |= !curves_of(channels).empty();
        }
        if (!keyed) return std::nullopt;

        // Most takes are baked to their frames, and sampling those shows whether this one is.
        pay_for(timeline.frames.size(), 0, clip);
        sample(clip, moments_of(timeline.frames), !timeline.even);
        std::vector<TimedFrame> frames = extra_.with_grid(take_.name);
        pay_for(frames.size(), timeline.frames.size(), clip);
        follow_bends(clip, frames, take_count);
        if (!extra_.empty() || frames.size() != timeline.frames.size()) sample(clip, moments_of(frames), false);
        set_timing(clip, timeline.grid, frames);

        std::erase_if(clip.tracks, [&](const SampledTrack& track) { return is_needless(track); });
        std::erase_if(clip.weight_tracks, [&](const SampledWeights& track) { return is_needless(track); });
        if (approximated || approximated_) {
            warnings.add({Code::skipped,
                          fmt::format("take \"{}\" has unsupported tangent settings, so its motion between keys is "
                                      "approximate",
                                      take_.name),
                          "bake the animation to a key on every frame before exporting", take_.place});
        }
        return clip;
    }

private:
    struct Plan {
        bool keyed = false;
        bool scale_is_animated = false;
        bool bends = false;              ///< Interpolating between frames may stray from the curves.
        std::vector<ScaleState> scales;  ///< One for each frame, if the scale is animated and compensated.
    };

    /// Returns whether the take may move the node.
    bool plan(std::uint32_t index) {
        const SourceNode& node = nodes_[index];
        const bool follows = node.scale_source != none && plans_[node.scale_source].scale_is_animated;
        if (node.model == none) return follows;
        bool driven = false;
        for (const NodeProperty& property : node_properties(node.values.has_rotation_space)) {
            const std::span<const CurveNode> channels = take_.find({node.model, property.name});
            driven |= !channels.empty();
            plans_[index].keyed |= !curves_of(channels).empty();
        }
        plans_[index].scale_is_animated = follows || !take_.find({node.model, scaling_property}).empty();
        return follows || driven;
    }

    const ScaleState& scale_at(std::uint32_t node, std::size_t frame) const {
        static constexpr ScaleState unscaled;
        if (node == none) return unscaled;
        return plans_[node].scales.empty() ? nodes_[node].scale : plans_[node].scales[frame];
    }

    void pay_for(std::size_t frames, std::size_t paid_frames, const RawClip& clip) const {
        const std::size_t count = clip.tracks.size() + clip.weight_tracks.size();
        check_frame_count(static_cast<double>(frames), count, take_.name);
        take_context_.samples.spend(count * (std::max(frames, paid_frames) - paid_frames));
    }

    void follow_bends(const RawClip& clip, std::vector<TimedFrame>& frames, std::size_t take_count) {
        RawClip bent;
        for (const SampledTrack& track : clip.tracks) {
            // A node that undoes its parent's scale follows that curve's reciprocal.
            const std::uint32_t source = nodes_[track.node].scale_source;
            Plan& plan = plans_[track.node];
            plan.bends |= !plan.keyed && source != none && plans_[source].bends;
            if (plan.bends) bent.tracks.push_back({track.node});
        }
        for (const SampledWeights& track : clip.weight_tracks) {
            if (weights_bend_[track.morph] != 0) bent.weight_tracks.push_back({track.morph});
        }
        if (bent.tracks.empty() && bent.weight_tracks.empty()) return;
        const auto sample_bent = [&](std::span<const Moment> moments) {
            RawClip probes = bent;
            sample(probes, moments, false);
            return probes;
        };
        subdivide_frames(
            frames, take_context_.timeline.grid, sample_bent,
            {take_.name, clip.tracks.size() + clip.weight_tracks.size(), take_count, take_context_.samples});
    }

    /// Gives each of the clip's tracks a frame for each moment. If `surveys`, also notes what lies between the frames.
    void sample(RawClip& clip, std::span<const Moment> moments, bool surveys) {
        propagate_scales(moments);
        std::mutex mutex;
        const auto sample_block = [&](std::size_t begin, std::size_t end) {
            KeySurvey survey(take_context_.timeline.grid, take_context_.samples);
            TakeSampler sampler(take_context_, moments, surveys ? &survey : nullptr);
            for (std::size_t i = begin; i < end; ++i) {
                if (i < clip.tracks.size()) {
                    sample(sampler, moments.size(), clip.tracks[i]);
                    plans_[clip.tracks[i].node].bends |= survey.finish_track();
                } else {
                    SampledWeights& track = clip.weight_tracks[i - clip.tracks.size()];
                    sample(sampler, track);
                    if (survey.finish_track()) weights_bend_[track.morph] = 1;
                }
            }
            if (sampler.approximated()) approximated_ = true;
            const std::scoped_lock lock(mutex);
            extra_.add(survey.extra);
        };
        parallel_blocks(clip.tracks.size() + clip.weight_tracks.size(),
                        block_count(min_parallel_samples, moments.size()), sample_block);
    }

    /// Samples the compensated scales, parents first. Tracks share nothing else, so they can then run in parallel.
    void propagate_scales(std::span<const Moment> moments) {
        TakeSampler sampler(take_context_, moments);
        for (std::size_t index = 0; index < nodes_.size(); ++index) {
            const SourceNode& node = nodes_[index];
            if (!plans_[index].scale_is_animated || !node.scale_is_compensated) continue;
            const auto own = sampler.sample({node.model, scaling_property}, node.values.scaling, Quantity::scale);
            std::vector<ScaleState> scales(own.size());
            for (std::size_t frame = 0; frame < own.size(); ++frame) {
                scales[frame] =
                    propagate_scale(own[frame], node.values.inherit, scale_at(node.scale_source, frame), true);
            }
            plans_[index].scales = std::move(scales);
        }
    }

    void sample(TakeSampler& sampler, std::size_t frame_count, SampledTrack& track) const {
        const SourceNode& node = nodes_[track.node];
        std::vector<std::pair<glm::dvec3 NodeValues::*, std::vector<glm::dvec3>>> driven;
        for (const auto& [name, member] : node_properties(node.values.has_rotation_space)) {
            if (take_.find({node.model, name}).empty()) continue;
            driven.emplace_back(member, sampler.sample({node.model, name}, node.values.*member, quantity_of(member),
                                                       node.values.order));
        }
        const auto angles = [&](glm::dvec3 NodeValues::*member) {
            const auto found = std::ranges::find_if(driven, [&](const auto& entry) { return entry.first == member; });
            return found == driven.end() ? std::span(&(node.values.*member), 1)
                                         : std::span<const glm::dvec3>(found->second);
        };
        const std::vector<glm::dquat> rotations =
            local_rotations(angles(&NodeValues::pre_rotation), angles(&NodeValues::rotation),
                            angles(&NodeValues::post_rotation), node.values.order, frame_count);
        NodeValues values = node.values;
        track.frames.resize(frame_count);
        for (std::size_t frame = 0; frame < frame_count; ++frame) {
            for (const auto& [member, samples] : driven) values.*member = samples[frame];
            place(node, values, rotations[frame], frame, track.frames[frame]);
        }
    }

    /// Flattened, because passing the doubles from call to call takes longer than the arithmetic.
    [[gnu::flatten]] void place(const SourceNode& node, const NodeValues& values, const glm::dquat& rotation,
                                std::size_t frame, SceneTransform& placed) const {
        placed = context_.space.convert(node.evaluate(values, rotation, scale_at(node.scale_source, frame)),
                                        node.parent == none);
    }

    void sample(TakeSampler& sampler, SampledWeights& track) const {
        const WeightProperty& weight_property = context_.weight_properties[track.morph];
        track.frames.clear();
        for (const glm::dvec3& percent : sampler.sample(weight_property.target, glm::dvec3(weight_property.percent))) {
            track.frames.push_back(static_cast<float>(percent.x / 100));
        }
    }

    /// Both return whether the track has no curve and stays at rest.
    bool is_needless(const SampledTrack& track) const {
        if (plans_[track.node].keyed) return false;
        const SourceNode& node = nodes_[track.node];
        const SceneTransform rest = context_.space.convert(node.transform, node.parent == none);
        return std::ranges::all_of(track.frames,
                                   [&](const SceneTransform& frame) { return nearly_equal(frame, rest); });
    }

    bool is_needless(const SampledWeights& track) const {
        const WeightProperty& weight_property = context_.weight_properties[track.morph];
        const auto at_rest = [&](float weight) { return std::abs(weight - weight_property.percent / 100) <= 1e-6; };
        return curves_of(take_.find(weight_property.target)).empty() && std::ranges::all_of(track.frames, at_rest);
    }

    const ClipContext& context_;
    TakeContext take_context_;
    const std::vector<SourceNode>& nodes_;
    const Take& take_;
    std::vector<Plan> plans_;
    std::vector<std::uint8_t> weights_bend_;  ///< For each morph.
    ExtraFrames extra_;
    std::atomic<bool> approximated_ = false;
};

bool is_sampled(const ClipContext& context, const std::set<Target>& inputs, const Target& target) {
    const Object& object = context.objects[target.first];
    if (inputs.contains(target) || (object.subkind == "Camera" && is_derived_camera_property(target.second)))
        return true;
    // 3ds Max repeats the curves of lights and cameras in its own parameters.
    if (object.kind != "Material" && is_exporters_own(context.objects, object, target.second)) return true;
    if (context.hierarchy.node_of[target.first] == none) return false;
    // Disabled pre- and post-rotation have no effect, so their curves need no warning.
    const auto properties = node_properties(true);
    return target.second == visibility_property ||
           std::ranges::find(properties, target.second, &NodeProperty::name) != properties.end();
}

/// Exporters key every property that they bake, so only curves whose values change count.
void warn_about_dropped_curves(const ClipContext& context, std::span<const Take> takes, Warnings& warnings) {
    std::set<Target> inputs;
    for (const WeightProperty& weight : context.weight_properties) inputs.insert(weight.target);
    for (const DrivenValue<Target>& value : context.values) {
        for (const ValueInput<Target>& input : value.inputs) inputs.insert(input.key);
    }
    CurveReader reader(context.objects, 1);  // The times are not used.
    const auto changes = [&](const Record* curve) {
        const Buffer<float>& values = reader.read(*curve).values;
        return std::ranges::adjacent_find(values, std::not_equal_to()) != values.end();
    };
    for (const Take& take : takes) {
        for (const auto& [target, channels] : take.channels) {
            // Blender repeats each blend shape's curve on the geometry.
            if (context.objects[target.first].kind == "Geometry" || is_sampled(context, inputs, target)) {
                continue;
            }
            if (std::ranges::none_of(curves_of(channels), changes)) continue;
            warnings.add({Code::skipped, "animation of materials, or of other values without a curve, was skipped"});
        }
    }
}

}  // namespace

bool has_non_uniform_scale(const Objects& objects, std::span<const Take> takes, std::span<const Timeline> timelines,
                           ObjectIndex model, Budget& samples) {
    const Target target{model, scaling_property};
    for (std::size_t i = 0; i < takes.size(); ++i) {
        if (takes[i].find(target).empty()) continue;
        const glm::dvec3 rest = objects[model].properties.vector(scaling_property, glm::dvec3(1));
        const auto is_uniform_at = [&](std::span<const TimedFrame> frames, KeySurvey* survey) {
            const std::vector<Moment> moments = moments_of(frames);
            TakeSampler sampler({objects, takes[i], timelines[i], samples}, moments, survey);
            return std::ranges::all_of(sampler.sample(target, rest, Quantity::scale), is_uniform);
        };
        KeySurvey survey(timelines[i].grid, samples);
        if (!is_uniform_at(timelines[i].frames, timelines[i].even ? nullptr : &survey)) return true;
        if (!survey.extra.empty() && !is_uniform_at(survey.extra.with_grid(takes[i].name), nullptr)) return true;
    }
    return false;
}

std::vector<RawClip> make_clips(const ClipContext& context, std::span<const Take> takes,
                                std::span<const Timeline> timelines, Warnings& warnings) {
    std::vector<std::optional<RawClip>> made(takes.size());
    std::vector<Warnings> take_warnings(takes.size());
    // Tracks include the nodes that follow a parent's scale, so there may be many more than the takes have curves.
    Budget samples = Budget::of_samples(context.objects.document->bytes.size());
    parallel_tasks(takes.size(), [&](std::size_t i) {
        made[i] = ClipBuilder(context, {context.objects, takes[i], timelines[i], samples})
                      .make(takes.size(), take_warnings[i]);
    });
    std::vector<RawClip> clips;
    for (std::size_t i = 0; i < takes.size(); ++i) {
        if (!made[i]) continue;
        warnings.merge(take_warnings[i]);
        clips.push_back(std::move(*made[i]));
    }
    warn_about_dropped_curves(context, takes, warnings);
    return clips;
}

}  // namespace kiln::offline::fbx
