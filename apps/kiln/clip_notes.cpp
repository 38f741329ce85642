#include "clip_notes.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "base/text.hpp"

namespace kiln::cli {
namespace {

float degrees_turned(const Clip& clip) {
    return clip.travel().turn * (180 / std::numbers::pi_v<float>);
}

float extracted_rise(const Clip& clip) {
    const Float3 end = clip.root_motion(0, clip.duration()).translation;
    return clip.space() == Space::d3d_z_up ? end.z : end.y;
}

void print_travel(const Clip& clip) {
    const Travel travel = clip.travel();
    const auto metres = [&](float length) { return std::round(length * clip.metres_per_unit() * 1000) / 1000 + 0.0F; };
    const std::string from = " from " + offline::printable(clip.root_joint());
    const float rise = metres(extracted_rise(clip));
    const std::string figures = fmt::format("{:.3f} m at {:.3f} m/s, turns {:.1f} degrees{}", metres(travel.distance),
                                            metres(travel.speed), std::round(degrees_turned(clip) * 10) / 10 + 0.0F,
                                            rise == 0 ? "" : fmt::format(", rises {:.3f} m", rise));
    if (!clip.root_joint().empty()) {
        fmt::print("    {}{}: {}\n", clip.has_root_motion() ? "root motion" : "in place, with motion dropped", from,
                   figures);
    } else if (clip.has_root_motion()) {
        fmt::print("    root motion\n");
    } else if (travel.distance != 0 || travel.turn != 0) {
        fmt::print("    travels in its pose: {}\n", figures);
    } else if (travel.speed != 0) {
        fmt::print("    treads on the spot at {:.3f} m/s\n", metres(travel.speed));
    }
}

}  // namespace

void print_clip_notes(const Clip& clip) {
    print_travel(clip);
    for (const Event& event : clip.events()) {
        fmt::print("    event at {:.3f} s: {}\n", event.time, offline::printable(event.name));
    }
}

void add_clip_notes(const Clip& clip, Json& json) {
    json["root_joint"] = clip.root_joint();
    json["distance"] = number(clip.travel().distance);
    json["speed"] = number(clip.travel().speed);
    json["turn"] = number(degrees_turned(clip));
    json["rise"] = number(extracted_rise(clip));
    json["loops"] = clip.loops();
    json["additive"] = clip.additive();
    json["events"] = Json::array();
    for (const Event& event : clip.events())
        json["events"].push_back({{"name", event.name}, {"time", number(event.time)}});
}

}  // namespace kiln::cli
