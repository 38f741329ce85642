#include "fbx/visibility.hpp"

namespace kiln::offline::fbx {
namespace {

/// Visibility is a number, which 3ds Max fades. A model is drawn while the number is above zero.
KeyedVisibility sample_visibility(const TakeContext& context, std::uint32_t node, const SourceNode& source,
                                  std::span<const Record* const> curves) {
    const FrameGrid& grid = context.timeline.grid;
    std::vector<double> times{grid.start};
    for (const CurveKey& key : merged_keys(curves, context)) {
        if (key.time > grid.start + time_tolerance && key.time < grid.end - time_tolerance) times.push_back(key.time);
    }
    times.push_back(grid.end);

    // Each key, and the stretch that follows it. A ramp over a single frame is a step that an exporter has baked.
    std::vector<Moment> moments;
    for (std::size_t i = 0; i + 1 < times.size(); ++i) {
        moments.push_back({times[i]});
        moments.push_back(grid.within_a_frame(times[i], times[i + 1]) ? Moment{times[i], Limit::after}
                                                                      : Moment{(times[i] + times[i + 1]) / 2});
    }
    moments.push_back({times.back()});
    const std::vector<glm::dvec3> values =
        TakeSampler(context, moments)
            .sample({source.model, visibility_property}, glm::dvec3(source.visibility.visible ? 1 : 0));

    KeyedVisibility track{node};
    for (std::size_t i = 0; i < values.size(); ++i) {
        const auto time = static_cast<float>(std::min(times[i / 2] - grid.start, grid.duration));
        track.set(i % 2 == 0 ? time : just_after(time), values[i].x > 0);
    }
    return track;
}

}  // namespace

std::vector<KeyedVisibility> read_visibility(const TakeContext& context, const Hierarchy& hierarchy) {
    CurveReader reader(context.objects, context.take.ticks_per_second);
    std::vector<KeyedVisibility> own;
    for (const auto& [target, channels] : context.take.channels) {
        const std::uint32_t node = hierarchy.node_of[target.first];
        if (node == none || target.second != visibility_property) continue;
        const SourceNode& source = hierarchy.nodes[node];
        const std::vector<const Record*> curves = curves_of(channels);
        // Exporters key the visibility of every joint that they bake.
        const auto stays_at_rest = [&](const Record* curve) {
            return std::ranges::all_of(reader.read(*curve).values,
                                       [&](float value) { return (value > 0) == source.visibility.visible; });
        };
        if (!std::ranges::all_of(curves, stays_at_rest))
            own.push_back(sample_visibility(context, node, source, curves));
    }
    if (own.empty()) return {};
    std::vector<VisibilityRule> rules;
    rules.reserve(hierarchy.nodes.size());
    for (const SourceNode& node : hierarchy.nodes) rules.push_back(node.visibility);
    return inherit_visibility(rules, std::move(own), context.samples);
}

}  // namespace kiln::offline::fbx
