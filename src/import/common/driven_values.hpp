// A file seldom animates the very number that a scene holds: a field of view, say, follows a focal length. An importer
// therefore states each number once, as a formula, which gives both its value at rest and its curve.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/frame_times.hpp"

namespace kiln::offline {

/// One of the file's numbers. `Key` says where a take would animate it.
template <class Key>
struct ValueInput {
    Key key;
    std::uint32_t component = 0;
    double rest = 0;
};

using Formula = std::function<double(std::span<const double> inputs)>;

/// A number of a node's light, camera or properties.
template <class Key>
struct DrivenValue {
    std::uint32_t node = 0;
    std::string name;  ///< Its curve's.
    std::vector<ValueInput<Key>> inputs;
    Formula formula;

    std::vector<double> inputs_at_rest() const {
        std::vector<double> values(inputs.size());
        std::ranges::transform(inputs, values.begin(), &ValueInput<Key>::rest);
        return values;
    }
};

/// Collects the values that some take animates.
template <class Key>
class DrivenValues {
public:
    explicit DrivenValues(std::function<bool(const Key&)> is_animated) : is_animated_(std::move(is_animated)) {}

    /// Both return the value at rest.
    float add(std::uint32_t node, std::string_view name, std::vector<ValueInput<Key>> inputs, Formula formula) {
        DrivenValue<Key> value{node, std::string(name), std::move(inputs), std::move(formula)};
        const auto rest = static_cast<float>(value.formula(value.inputs_at_rest()));
        if (std::ranges::any_of(value.inputs, is_animated_, &ValueInput<Key>::key)) list.push_back(std::move(value));
        return rest;
    }
    float add(std::uint32_t node, std::string_view name, const ValueInput<Key>& input, double factor = 1) {
        return add(node, name, {input}, [factor](std::span<const double> in) { return in[0] * factor; });
    }

    std::vector<DrivenValue<Key>> list;

private:
    std::function<bool(const Key&)> is_animated_;
};

/// Returns a take's grid with no frames but its ends. A named curve has keys of its own, whatever the clip's frames.
FrameGrid grid_for_curves(FrameGrid grid);

/// Returns one value for each moment.
using SampleValues = std::function<std::vector<double>(std::span<const Moment> moments)>;

/// Samples a value at its keys and steps, and between those as densely as its bends need. `grid`, which `keys` has too,
/// comes from grid_for_curves().
std::vector<CurveKey> sample_named_curve(ExtraFrames& keys, const FrameGrid& grid, const SampleValues& sample,
                                         const std::string& take, Budget& samples);

}  // namespace kiln::offline
