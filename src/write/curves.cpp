#include "curves.hpp"

#include <limits>

namespace kiln::offline {
namespace {

/// One pass, which narrows the slopes that a line from the last kept key may have (Sklansky and Gonzalez, "Fast
/// polygonal approximation of digitized curves", 1980).
std::vector<CurveKey> reduced_keys(const std::vector<CurveKey>& keys) {
    const auto [lowest, highest] = std::ranges::minmax(keys, {}, &CurveKey::value);
    if (lowest.value == highest.value) return {{0, lowest.value}};
    const double tolerance = 1e-4 * (double{highest.value} - lowest.value);
    constexpr double any = std::numeric_limits<double>::infinity();
    std::vector<CurveKey> kept{keys.front()};
    double least = -any, most = any;
    for (std::size_t i = 1; i + 1 < keys.size(); ++i) {
        const auto slope_to = [from = kept.back()](const CurveKey& key, double offset) {
            return (key.value + offset - from.value) / (double{key.time} - from.time);
        };
        least = std::max(least, slope_to(keys[i], -tolerance));
        most = std::min(most, slope_to(keys[i], tolerance));
        if (const double slope = slope_to(keys[i + 1], 0); slope >= least && slope <= most) continue;
        kept.push_back(keys[i]);
        least = -any;
        most = any;
    }
    kept.push_back(keys.back());
    return kept;
}

}  // namespace

std::vector<KeyedCurve> reduced_curves(const RawClip& clip) {
    std::vector<KeyedCurve> curves;
    curves.reserve(clip.curves.size());
    for (const KeyedCurve& curve : clip.curves) curves.push_back({curve.node, curve.name, reduced_keys(curve.keys)});
    std::ranges::stable_sort(curves, {}, &KeyedCurve::node);
    return curves;
}

}  // namespace kiln::offline
