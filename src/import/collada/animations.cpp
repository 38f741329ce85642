#include "collada/animations.hpp"

#include <algorithm>
#include <atomic>
#include <memory>
#include <set>

#include "collada/curve.hpp"
#include "collada/words.hpp"
#include "common/keyframes.hpp"

namespace kiln::offline::collada {
namespace {

/// Which channels a take plays, and when.
struct TakePlan {
    std::string name;
    std::vector<ChannelRange> ranges;
    std::optional<double> start = {}, end = {};
};

struct BoundCurve {
    const Curve* curve;
    const ChannelTarget* target;
};

/// Appends the times that lie in a take.
void append_times(Document& document, const std::vector<double>& times, const KeyedTake& take,
                  std::vector<double>& into) {
    const auto begin = std::ranges::lower_bound(times, take.start);
    const auto end = std::upper_bound(begin, times.end(), take.end.value_or(take.start));
    document.spend(static_cast<std::size_t>(end - begin) + 1);
    into.insert(into.end(), begin, end);
}

SceneTransform evaluate_stack(std::vector<TransformStep> steps, std::span<const BoundCurve> curves, double time,
                              bool& is_sheared) {
    for (const auto& [curve, target] : curves) {
        TransformStep& step = steps[target->step];
        const std::span<double> numbers = std::span(step.numbers).first(step.size());
        if (!target->is_whole) {
            curve->evaluate(time, numbers.subspan(target->first, 1));
        } else if (step.kind == TransformStep::Kind::matrix) {
            curve->evaluate_matrix(time, step.numbers);
        } else {
            // One number for a whole <rotate> is its angle.
            curve->evaluate(
                time, step.kind == TransformStep::Kind::rotate && curve->width() == 1 ? numbers.last(1) : numbers);
        }
    }
    return stack_transform(steps, is_sheared);
}

class AnimationReader {
public:
    AnimationReader(Document& document, Sources& sources, AnimationLibrary library, const Hierarchy& hierarchy,
                    const PlacedMorphs& morphs, std::span<const DrivenValue<std::string>> values,
                    std::uint64_t source_size)
        : document_(document),
          library_(std::move(library)),
          hierarchy_(hierarchy),
          morphs_(morphs),
          values_(values),
          evaluations_(Budget::of_samples(source_size)),
          is_played_(library_.channels.size()) {
        for (std::size_t i = 0; i < values.size(); ++i) {
            for (const PathInput& input : values[i].inputs) values_by_path_[input.key].push_back(i);
        }
        for (const AnimationChannel& channel : library_.channels) curve_of_.push_back(read_curve(sources, channel));
        settle_index_order();
    }

    /// The takes refer to this object.
    std::vector<KeyedTake> read_takes() {
        std::vector<TakePlan> plans = plan_clips();
        if (plans.empty()) plans = plan_animations();
        std::vector<KeyedTake> takes;
        takes.reserve(plans.size());
        for (const TakePlan& plan : plans) takes.push_back(make_take(plan));
        for (std::size_t i = 0; i < is_played_.size(); ++i) {
            if (!is_played_[i] && curve_of_[i] != nullptr)
                document_.skip(library_.channels[i].element, "animation channels that are in no <animation_clip>");
        }
        return takes;
    }

    /// Call it once the takes are sampled.
    void warn_of_shear() {
        for (const auto& [definition, is_sheared] : sheared_) {
            if (!is_sheared) continue;
            document_.warn(hierarchy_.definitions[definition].element, Code::skipped,
                           "an animated node is sheared, and its shear is left out",
                           "apply the uneven scale of its parent before exporting");
        }
    }

private:
    const Curve* read_curve(Sources& sources, const AnimationChannel& channel) {
        const ChannelTarget& target = channel.target;
        if (target.kind == ChannelTarget::Kind::other || (target.morph && !morphs_.contains(target.morph)) ||
            (target.kind == ChannelTarget::Kind::value && !values_by_path_.contains(target.path))) {
            document_.skip(channel.element,
                           "animation channels that drive no transform, visibility, morph, light, camera or property");
            return nullptr;
        }
        const Element sampler = document_.require("sampler", channel.element, "source", channel.element.parent());
        const Curve& curve = curves_.try_emplace(sampler, document_, sources, sampler).first->second;
        return curve.times().empty() ? nullptr : &curve;
    }

    /// Exporters disagree on whether "(3)(0)" is a column and a row or the reverse. Under the wrong reading, the
    /// translation would land in the bottom row, which is zero.
    void settle_index_order() {
        std::set<const Curve*> seen;
        bool is_row_first = false;
        for (std::size_t i = 0; i < curve_of_.size(); ++i) {
            const ChannelTarget& target = library_.channels[i].target;
            const Curve* curve = curve_of_[i];
            if (curve == nullptr || !target.has_two_indices || target.first < 12 || target.first == 15) continue;
            if (!seen.insert(curve).second) continue;
            for (std::size_t key = 0; key < curve->times().size(); ++key)
                is_row_first |= std::abs(curve->key(key, 0)) > 1e-6;
        }
        for (AnimationChannel& channel : library_.channels) {
            std::uint32_t& first = channel.target.first;
            if (is_row_first && channel.target.has_two_indices) first = first % 4 * 4 + first / 4;
        }
    }

    std::optional<double> read_time(Element clip, const char* name) const {
        const std::string_view text = trimmed(attribute(clip, name));
        if (text.empty()) return std::nullopt;
        const std::optional<double> time = to_number(text);
        if (!time || !fits_float(*time))
            document_.fail(clip, Code::bad_number, "the {} of <animation_clip> cannot be {}", name, in_quotes(text));
        return time;
    }

    std::vector<TakePlan> plan_clips() {
        std::vector<TakePlan> plans;
        for (const Element shelf : document_.root().children("library_animation_clips")) {
            for (const Element clip : shelf.children("animation_clip")) {
                TakePlan plan{display_name(clip), {}, read_time(clip, "start").value_or(0), read_time(clip, "end")};
                if (plan.end < plan.start) plan.end.reset();
                for (const Element instance : clip.children("instance_animation")) {
                    const auto range = library_.ranges.find(document_.find("animation", attribute(instance, "url")));
                    if (range != library_.ranges.end()) plan.ranges.push_back(range->second);
                    if (range == library_.ranges.end()) document_.skip_unresolved(instance);
                }
                if (!clip.child("instance_animation")) plan.ranges.push_back({0, library_.channels.size()});
                plans.push_back(std::move(plan));
            }
        }
        return plans;
    }

    /// Whether two outermost animations drive one number, and so cannot be meant to play at once.
    bool animations_overlap() const {
        std::map<
            std::tuple<std::uint32_t, std::uint32_t, Element, std::uint32_t, ChannelTarget::Kind, std::string_view>,
            Element>
            owners;
        for (const Element animation : library_.outermost) {
            const ChannelRange range = library_.ranges.at(animation);
            for (std::size_t i = range.begin; i < range.end; ++i) {
                if (curve_of_[i] == nullptr) continue;
                const ChannelTarget& target = library_.channels[i].target;
                const auto key = std::tuple(target.definition, target.step, target.morph, target.first, target.kind,
                                            std::string_view(target.path));
                if (owners.try_emplace(key, animation).first->second != animation) return true;
            }
        }
        return false;
    }

    std::vector<TakePlan> plan_animations() const {
        if (library_.outermost.empty()) return {};
        if (animations_overlap()) {
            std::vector<TakePlan> plans;
            plans.reserve(library_.outermost.size());
            for (const Element animation : library_.outermost)
                plans.push_back({display_name(animation), {library_.ranges.at(animation)}});
            return plans;
        }
        // Mixamo names an animation after each joint, which says nothing of the take. It is then named after its file.
        std::string name(attribute(library_.outermost[0], "name"));
        if (name.empty()) name = "animation";
        const std::uint32_t namesake = hierarchy_.find_under(none, Hierarchy::Key::name, name);
        if (namesake != none && library_.outermost.size() > 1 &&
            attribute(hierarchy_.definitions[hierarchy_.placed[namesake].definition].element, "type") == "JOINT") {
            name.clear();
        }
        return {{name, {{0, library_.channels.size()}}}};
    }

    KeyedTake make_take(const TakePlan& plan) {
        std::vector<BoundCurve> curves;
        double first = std::numeric_limits<double>::max(), last = -first;
        for (const ChannelRange& range : plan.ranges) {
            document_.spend(8 * (range.end - range.begin));
            for (std::size_t i = range.begin; i < range.end; ++i) {
                if (curve_of_[i] == nullptr) continue;
                is_played_[i] = true;
                curves.push_back({curve_of_[i], &library_.channels[i].target});
                first = std::min(first, curve_of_[i]->times().front());
                last = std::max(last, curve_of_[i]->times().back());
            }
        }
        KeyedTake take{plan.name};
        if (curves.empty()) return take;
        take.start = plan.start.value_or(first);
        take.end = std::max(take.start, plan.end.value_or(last));

        std::map<std::uint32_t, std::vector<BoundCurve>> by_node;
        std::map<std::uint32_t, std::pair<const Curve*, std::size_t>> by_morph;
        for (const BoundCurve& bound : curves) {
            const ChannelTarget& target = *bound.target;
            if (target.kind == ChannelTarget::Kind::step) by_node[target.definition].push_back(bound);
            if (target.kind == ChannelTarget::Kind::visibility) add_visibility(bound, take);
            if (target.kind != ChannelTarget::Kind::weight) continue;
            const std::size_t width = target.is_whole ? bound.curve->width() : 1;
            for (const MorphRange& range : morphs_.at(target.morph)) {
                document_.spend(width);
                for (std::uint32_t i = 0; i < width && std::size_t{target.first} + i < range.count; ++i)
                    by_morph[range.first + target.first + i] = {bound.curve, i};
            }
        }
        for (auto& [definition, stack_curves] : by_node) add_transforms(definition, std::move(stack_curves), take);
        for (const auto& [morph, source] : by_morph) add_weight(morph, *source.first, source.second, take);
        add_named_curves(curves, take);
        return take;
    }

    void add_named_curves(std::span<const BoundCurve> curves, KeyedTake& take) {
        using Source = std::pair<const Curve*, std::size_t>;  // A curve and its component. Null for a number at rest.
        std::map<std::size_t, std::vector<Source>> by_value;
        for (const auto& [curve, target] : curves) {
            if (target->kind != ChannelTarget::Kind::value) continue;
            for (const std::size_t value : values_by_path_.at(target->path)) {
                const std::vector<PathInput>& inputs = values_[value].inputs;
                document_.spend(32 + target->path.size() / 4);
                for (std::size_t i = 0; i < inputs.size(); ++i) {
                    const std::size_t component = inputs[i].component - std::size_t{target->first};
                    if (inputs[i].key == target->path && component < (target->is_whole ? curve->width() : 1))
                        by_value.try_emplace(value, inputs.size()).first->second[i] = {curve, component};
                }
            }
        }
        for (const auto& entry : by_value) {
            const DrivenValue<std::string>& value = values_[entry.first];
            ComputedCurve named{value.node, value.name};
            for (const Source& source : entry.second) {
                if (source.first) add_key_times(*source.first, take, named);
            }
            named.value = [&value, sources = entry.second](double time) {
                std::vector<double> inputs = value.inputs_at_rest();
                for (std::size_t i = 0; i < inputs.size(); ++i) {
                    if (sources[i].first) inputs[i] = sources[i].first->value_at(time, sources[i].second);
                }
                return value.formula(inputs);
            };
            take.curves.push_back(std::move(named));
        }
    }

    template <class Computed>
    void add_key_times(const Curve& curve, const KeyedTake& take, Computed& channel) {
        append_times(document_, curve.times(), take, channel.times);
        append_times(document_, curve.steps(), take, channel.steps);
        if (channel.times.empty()) channel.times.push_back(take.start);
    }

    void add_transforms(std::uint32_t definition, std::vector<BoundCurve> curves, KeyedTake& take) {
        const NodeDefinition& node = hierarchy_.definitions[definition];
        // A curve for one number refines a curve for the whole step.
        std::stable_partition(curves.begin(), curves.end(),
                              [](const BoundCurve& bound) { return bound.target->is_whole; });
        ComputedChannel channel;
        for (const BoundCurve& bound : curves) add_key_times(*bound.curve, take, channel);
        const auto shared = std::make_shared<const std::vector<BoundCurve>>(std::move(curves));
        channel.transform = [this, &node, shared, &is_sheared = sheared_[definition]](double time) {
            // sample_takes() pays for a stack of ordinary size.
            if (const std::size_t excess = (node.steps.size() + shared->size()) / 32) evaluations_.spend(8 * excess);
            bool found = false;
            const SceneTransform transform = evaluate_stack(node.steps, *shared, time, found);
            if (found) is_sheared = true;
            return transform;
        };
        for (const std::uint32_t placed : node.copies) {
            document_.spend(32 + channel.times.size());
            channel.target = hierarchy_.placed[placed].scene_node;
            take.computed.push_back(channel);
        }
    }

    void add_weight(std::uint32_t morph, const Curve& curve, std::size_t component, KeyedTake& take) {
        document_.spend(32);
        ComputedChannel& channel = take.computed.emplace_back();
        channel.target = morph;
        add_key_times(curve, take, channel);
        channel.weight = [&curve, component](double time) { return curve.value_at(time, component); };
    }

    void add_visibility(const BoundCurve& bound, KeyedTake& take) {
        KeyedChannel channel{TargetPath::visibility, 0, Interpolation::step, {take.start}};
        append_times(document_, bound.curve->times(), take, channel.times);
        for (const double time : channel.times)
            channel.values.emplace_back(bound.curve->value_at(time, 0) >= 0.5 ? 1.0F : 0.0F);
        for (const std::uint32_t placed : hierarchy_.definitions[bound.target->definition].copies) {
            document_.spend(32 + 3 * channel.times.size());
            channel.target = hierarchy_.placed[placed].scene_node;
            take.channels.push_back(channel);
        }
    }

    Document& document_;
    AnimationLibrary library_;
    const Hierarchy& hierarchy_;
    const PlacedMorphs& morphs_;
    std::span<const DrivenValue<std::string>> values_;
    std::map<std::string_view, std::vector<std::size_t>> values_by_path_;
    Budget evaluations_;
    std::map<Element, Curve> curves_;
    std::vector<const Curve*> curve_of_;  ///< For each channel; null if it is left out.
    std::vector<bool> is_played_;
    std::map<std::uint32_t, std::atomic<bool>> sheared_;
};

}  // namespace

std::vector<RawClip> sample_animations(Document& document, Sources& sources, AnimationLibrary library,
                                       const Hierarchy& hierarchy, const PlacedMorphs& morphs,
                                       std::span<const DrivenValue<std::string>> values, const Scene& scene,
                                       const ImportOptions& options, std::uint64_t source_size) {
    AnimationReader reader(document, sources, std::move(library), hierarchy, morphs, values, source_size);
    std::vector<RawClip> clips = sample_takes(reader.read_takes(), scene.nodes, options, source_size);
    reader.warn_of_shear();
    return clips;
}

}  // namespace kiln::offline::collada
