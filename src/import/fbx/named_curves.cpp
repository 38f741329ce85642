#include "fbx/named_curves.hpp"

#include <cmath>

namespace kiln::offline::fbx {

std::vector<KeyedCurve> read_named_curves(const TakeContext& context, std::span<const DrivenValue<Target>> values,
                                          bool& approximated) {
    const FrameGrid grid = grid_for_curves(context.timeline.grid);
    context.samples.spend(values.size());
    std::vector<KeyedCurve> curves;
    for (const DrivenValue<Target>& value : values) {
        const auto is_keyed = [&](const ValueInput<Target>& input) {
            return !curves_of(context.take.find(input.key)).empty();
        };
        if (std::ranges::none_of(value.inputs, is_keyed)) continue;
        const auto sample = [&](std::span<const Moment> moments, KeySurvey* survey = nullptr) {
            TakeSampler sampler(context, moments, survey);
            std::vector<std::vector<glm::dvec3>> columns;
            columns.reserve(value.inputs.size());
            for (const ValueInput<Target>& input : value.inputs)
                columns.push_back(sampler.sample(input.key, glm::dvec3(input.rest)));
            approximated |= sampler.approximated();
            std::vector<double> results(moments.size()), row(columns.size());
            for (std::size_t i = 0; i < results.size(); ++i) {
                for (std::size_t k = 0; k < row.size(); ++k)
                    row[k] = columns[k][i][static_cast<int>(value.inputs[k].component)];
                results[i] = value.formula(row);
            }
            return results;
        };
        KeySurvey survey(grid, context.samples);
        sample(moments_of(grid.frames(context.take.name)), &survey);
        KeyedCurve curve{value.node, value.name,
                         sample_named_curve(survey.extra, grid, sample, context.take.name, context.samples)};
        // Exporters key every property that they bake.
        const double rest = value.formula(value.inputs_at_rest());
        const auto moves = [&](const auto& key) { return !(std::abs(key.value - rest) <= 1e-6 * std::abs(rest)); };
        if (std::ranges::any_of(curve.keys, moves)) curves.push_back(std::move(curve));
    }
    return curves;
}

}  // namespace kiln::offline::fbx
