#include "scene/clip.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/diagnostics.hpp"

namespace kiln::offline {

std::size_t count_frames(double duration, double frame_rate, std::size_t track_count, const std::string& take) {
    // Ten minutes of 1,000 joints at 60 frames a second fit.
    constexpr double most_samples = 1 << 26;
    constexpr double most_frames = 1 << 22;
    // Times are rounded to a source's ticks, and that must not add a frame.
    constexpr double slack = 1e-3;
    const double frames = std::max(0.0, std::ceil(duration * frame_rate - slack)) + 1;
    if (!(frames <= most_frames && frames * static_cast<double>(track_count) <= most_samples)) {
        throw Failure({Code::too_large,
                       fmt::format("take \"{}\" has {:.0f} frames of {} tracks", take, frames, track_count),
                       "shorten it, or lower --fps"});
    }
    return static_cast<std::size_t>(frames);
}

}  // namespace kiln::offline
