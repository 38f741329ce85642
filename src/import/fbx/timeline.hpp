#pragma once

#include "fbx/takes.hpp"

namespace kiln::offline::fbx {

/// The moments at which a take is sampled.
struct Timeline {
    double frame_rate = 0;
    double duration = 0;
    std::vector<double> times;  ///< Each frame's, in the seconds of the take's curves.
    bool thinned = false;       ///< The take is too long to sample at the file's rate.
};

/// `frame_rate` is 0 for the file's own. Throws if the take's length makes no sense.
Timeline read_timeline(const Objects& objects, const Take& take, double frame_rate);

}  // namespace kiln::offline::fbx
