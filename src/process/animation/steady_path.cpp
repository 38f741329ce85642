#include "animation/steady_path.hpp"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <numeric>

namespace kiln::offline {
namespace {

/// The mean of the values within `reach` seconds of each time. The values start and end at zero, and are taken to go
/// on upside down, so the means start and end at zero too.
std::vector<glm::dvec3> moving_average(std::span<const double> times, std::span<const glm::dvec3> values,
                                       double reach) {
    std::vector<glm::dvec3> sums(values.size(), glm::dvec3(0));
    for (std::size_t i = 1; i < sums.size(); ++i) {
        sums[i] = sums[i - 1] + (values[i - 1] + values[i]) * (times[i] - times[i - 1]) / 2.0;
    }
    const auto sum_until = [&](double time) {
        time = std::min(std::abs(time), 2 * times.back() - time);
        const auto i =
            static_cast<std::size_t>(std::upper_bound(times.begin() + 1, times.end() - 1, time) - times.begin());
        const double passed = time - times[i - 1], step = times[i] - times[i - 1];
        return sums[i - 1] + glm::mix(values[i - 1], values[i], step > 0 ? passed / step / 2 : 0) * passed;
    };
    std::vector<glm::dvec3> means;
    means.reserve(times.size());
    for (const double time : times) means.push_back((sum_until(time + reach) - sum_until(time - reach)) / (2 * reach));
    return means;
}

/// Fills in the path between two frames at which it is known.
void join_stands(const RawClip& clip, std::span<const glm::dvec3> values, FrameRange range, double sway,
                 std::span<glm::dvec3> path) {
    const double start = clip.time_of(range.first), length = clip.time_of(range.last) - start;
    if (length <= 0) return;
    std::vector<double> times;
    std::vector<glm::dvec3> detours;
    for (std::size_t frame = range.first; frame <= range.last; ++frame) {
        times.push_back(clip.time_of(frame) - start);
        detours.push_back(values[frame] - glm::mix(values[range.first], values[range.last], times.back() / length));
    }
    std::vector<glm::dvec3> followed(detours.size(), glm::dvec3(0));
    const auto is_close = [&](const glm::dvec3& a, const glm::dvec3& b) { return glm::distance(a, b) <= sway; };
    // The widest average spans a second, which is about two steps.
    for (int halvings = 1; !std::ranges::equal(followed, detours, is_close) && halvings <= 5; ++halvings) {
        const double reach = std::min(1.0, length) / (1 << halvings);
        followed = halvings == 5 ? detours : moving_average(times, detours, reach);
    }
    for (std::size_t i = 1; i + 1 < times.size(); ++i) {
        path[range.first + i] = glm::mix(path[range.first], path[range.last], times[i] / length) + followed[i];
    }
}

}  // namespace

std::vector<glm::dvec3> steady_path(const RawClip& clip, std::span<const glm::dvec3> values,
                                    std::span<const FrameRange> stands, double sway) {
    std::vector<glm::dvec3> path(values.begin(), values.end());
    const std::size_t last = values.size() - 1;
    std::size_t known = 0;
    for (const FrameRange& stand : stands) {
        if (stand.first == 0 && stand.last == last) continue;
        const std::span<const glm::dvec3> own = values.subspan(stand.first, stand.last - stand.first + 1);
        const glm::dvec3 mean =
            std::accumulate(own.begin(), own.end(), glm::dvec3(0)) / static_cast<double>(own.size());
        const glm::dvec3 place = stand.first == 0 ? values[0] : stand.last == last ? values[last] : mean;
        std::ranges::fill(std::span(path).subspan(stand.first, own.size()), place);
        join_stands(clip, values, {known, stand.first}, sway, path);
        known = stand.last;
    }
    join_stands(clip, values, {known, last}, sway, path);
    return path;
}

}  // namespace kiln::offline
