#include "animation/edit_curves.hpp"

#include <map>
#include <set>

#include "animation/skeleton_match.hpp"

namespace kiln::offline {
namespace {

bool steps_after_key(const KeyedCurve& curve, std::size_t key) {
    return key + 1 < curve.keys.size() && is_step(curve.keys[key].time, curve.keys[key + 1].time);
}

/// Returns the keys between `from` and `to` at the times (time - from) * stretch, with their steps still steps.
std::vector<CurveKey> retimed_keys(const KeyedCurve& curve, double from, double to, double stretch) {
    const auto start = static_cast<float>(from), end = static_cast<float>(to);
    const auto retimed = [&](double time) { return static_cast<float>((time - from) * stretch); };
    std::vector<CurveKey> keys{{0, curve.at(start)}};
    CurveKey last{retimed(to), curve.at(end)};
    const auto first = std::ranges::upper_bound(curve.keys, start, {}, &CurveKey::time) - curve.keys.begin();
    for (auto i = static_cast<std::size_t>(first); i < curve.keys.size() && curve.keys[i].time < end; ++i) {
        const bool steps = steps_after_key(curve, i);
        if (steps && curve.keys[i + 1].time >= end) {
            last.value = curve.keys[i].value;
            break;
        }
        const float time = steps ? just_before(retimed(curve.keys[i + 1].time)) : retimed(curve.keys[i].time);
        if (time > keys.back().time && time < last.time) keys.push_back({time, curve.keys[i].value});
    }
    if (last.time > 0) keys.push_back(last);
    return keys;
}

void subtract_curve(KeyedCurve& curve, const KeyedCurve& base) {
    std::set<float> times;
    for (const CurveKey& key : curve.keys) times.insert(key.time);
    for (const CurveKey& key : base.keys) times.insert(key.time);
    std::vector<CurveKey> keys;
    keys.reserve(times.size());
    for (const float time : times) keys.push_back({time, curve.at(time) - base.at(time)});
    curve.keys = std::move(keys);
}

}  // namespace

KeyedCurve cut_curve(const KeyedCurve& curve, double from, double to) {
    return {curve.node, curve.name, retimed_keys(curve, from, to, 1)};
}

void close_curves(RawClip& clip) {
    for (KeyedCurve& curve : clip.curves) {
        curve = cut_curve(curve, 0, clip.duration);
        const double gap = double{curve.keys.front().value} - curve.keys.back().value;
        for (CurveKey& key : curve.keys) key.value = static_cast<float>(key.value + gap * key.time / clip.duration);
        curve.keys.back().value = curve.keys.front().value;
    }
}

void subtract_curves(RawClip& clip, const RawClip& base) {
    std::map<std::pair<std::uint32_t, std::string>, KeyedCurve> bases;
    for (const KeyedCurve& curve : base.curves) {
        const double stretch = base.duration > 0 ? clip.duration / base.duration : 0;
        bases[{curve.node, curve.name}].keys = retimed_keys(curve, 0, base.duration, stretch);
    }
    for (KeyedCurve& curve : clip.curves) {
        const auto found = bases.find({curve.node, curve.name});
        subtract_curve(curve, found != bases.end() ? found->second : cut_curve(curve, 0, 0));
    }
    std::erase_if(clip.curves, [](const KeyedCurve& curve) {
        return std::ranges::all_of(curve.keys, [](const CurveKey& key) { return key.value == 0; });
    });
}

void bind_curves(Scene& scene, const Rig& rig, std::span<const std::uint32_t> sources, Warnings& warnings) {
    if (std::ranges::all_of(scene.clips, [](const RawClip& clip) { return clip.curves.empty(); })) return;
    std::vector<std::uint32_t> nodes = match_nodes(scene, rig);
    for (std::uint32_t& node : nodes) {
        if (node != none && sources[node] != none) node = none;
    }
    for (std::uint32_t node = 0; node < sources.size(); ++node) {
        if (sources[node] != none) nodes[sources[node]] = node;
    }
    std::set<std::string_view> lost;
    for (RawClip& clip : scene.clips) {
        for (KeyedCurve& curve : clip.curves) {
            if (nodes[curve.node] == none) lost.insert(scene.nodes[curve.node].name);
            curve.node = nodes[curve.node];
        }
        std::erase_if(clip.curves, [](const KeyedCurve& curve) { return curve.node == none; });
    }
    warn_of_names({lost.begin(), lost.end()}, "the model lacks these nodes, so their curves are dropped", warnings);
}

}  // namespace kiln::offline
