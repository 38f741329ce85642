// A clip is compressed for its model's meshes, so one motion cooks to other bytes for each shape of character.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <iterator>
#include <map>

#include "import/open_cooked.hpp"
#include "kiln/animation.hpp"
#include "pack/steps.hpp"
#include "scene/rig.hpp"
#include "scene/values.hpp"
#include "shared/entry_names.hpp"
#include "write/restate_clip.hpp"

namespace kiln::offline {
namespace {

/// A clip is compared with no more than this many others, so that the time stays linear.
constexpr std::size_t most_namesakes = 8;

struct SharedClip {
    Opened<Clip> clip;
    std::vector<LooseFile*> files;
    float error;
    Box bounds;
};

Cooked open_surveyed(const LooseFile& file) {
    Buffer<char> bytes(file.size);
    for (std::size_t piece = 0; piece < file.piece_hashes.size(); ++piece)
        read_piece(file, piece, std::span(bytes).subspan(piece * pack_piece_size, file.size_of_piece(piece)));
    return open_bytes(std::move(bytes));
}

/// Returns all that a clip holds besides its compressed poses, its error and its bounds.
std::string exact_parts(const Clip& clip) {
    std::string text;
    const auto add = [&](const auto&... values) { ((text += fmt::format("{}", values) + '\0'), ...); };
    add(clip.name(), clip.take(), static_cast<int>(clip.space()), clip.metres_per_unit(), clip.duration(),
        clip.frame_rate(), clip.frame_count(), clip.loops(), clip.has_root_motion(), clip.root_joint(),
        clip.travel().distance, clip.travel().speed, clip.travel().turn);
    for (const Event& event : clip.events()) add('e', event.name, event.time);
    std::vector<std::string_view> joints;
    for (const Track& track : clip.tracks()) joints.push_back(track.name);
    std::ranges::sort(joints);
    for (const std::string_view joint : joints) add('t', joint);
    for (const WeightTrack& track : clip.weight_tracks()) add('w', track.name, track.node);
    for (const VisibilityTrack& track : clip.visibility_tracks()) {
        add('v', track.name, track.starts_visible);
        for (const float toggle : track.toggles) add(toggle);
    }
    for (const Curve& curve : clip.curves()) {
        add('c', curve.name, curve.node);
        for (const CurveKey& key : curve.keys) add(key.time, key.value);
    }
    return text;
}

std::vector<float> stored_times(const Clip& clip) {
    std::vector<float> times(clip.key_times().begin(), clip.key_times().end());
    for (std::uint32_t frame = 0; clip.key_times().empty() && frame < clip.frame_count(); ++frame)
        times.push_back(frame == 0 ? 0 : static_cast<float>(frame) / clip.frame_rate());
    return times;
}

/// Returns the farthest that a vertex or a node of the model moves when one clip plays in place of the other, or
/// nothing if that is more than `limit`.
std::optional<float> distance_between(const Clip& own, const Clip& other, const Model& model, const Rig& rig,
                                      float limit) {
    const Result<Animation> ours = Animation::bind(model, own), theirs = Animation::bind(model, other);
    if (!ours || !theirs) return std::nullopt;
    std::vector<float> times = stored_times(own);
    if (!own.key_times().empty() || !other.key_times().empty())
        std::ranges::copy(stored_times(other), std::back_inserter(times));

    Pose a(model), b(model);
    float farthest = 0;
    for (const float time : times) {
        if (!ours->sample(time, a) || !theirs->sample(time, b)) return std::nullopt;
        a.update();
        b.update();
        float by_weights = 0;
        for (std::size_t i = 0; i < rig.morph_reach.size(); ++i)
            by_weights += std::abs(a.morph_weights()[i] - b.morph_weights()[i]) * rig.morph_reach[i];
        const Matrix root_a = kiln::to_matrix(own.root_motion(0, time));
        const Matrix root_b = kiln::to_matrix(other.root_motion(0, time));
        for (std::size_t node = 0; node < rig.nodes.size(); ++node) {
            const Matrix from = root_a * a.matrices()[node], to = root_b * b.matrices()[node];
            Box box = rig.vertex_bounds[node];
            box.add(glm::vec3(0));
            for (int corner = 0; corner < 8; ++corner) {
                const glm::vec3 place = box.corner(corner);
                const Float3 point{place.x, place.y, place.z};
                const float distance = by_weights + glm::distance(loaded(transform_point(from, point)),
                                                                  loaded(transform_point(to, point)));
                if (!(distance <= limit)) return std::nullopt;
                farthest = std::max(farthest, distance);
            }
        }
    }
    return farthest;
}

void join_or_add(std::vector<SharedClip>& namesakes, SharedClip own, const Model& model, const Rig& rig) {
    for (SharedClip& shared : std::span(namesakes).last(std::min(namesakes.size(), most_namesakes))) {
        // Two roundings of one motion may lie on opposite sides of it, and a longer reach magnifies the other's.
        const float limit = 3 * std::max(own.clip.view.error(), shared.clip.view.error());
        const std::optional<float> distance = distance_between(own.clip.view, shared.clip.view, model, rig, limit);
        if (!distance) continue;
        shared.files.push_back(own.files[0]);
        shared.error = std::max(shared.error, own.error + *distance);
        shared.bounds.add(Box{own.bounds.lower - *distance, own.bounds.upper + *distance});
        return;
    }
    namesakes.push_back(std::move(own));
}

}  // namespace

void share_clips(std::span<LooseFile> files) {
    std::multimap<std::string, LooseFile*> unclaimed;  // Folders that are joined may each have a name.
    for (LooseFile& file : files) unclaimed.emplace(file.name, &file);
    std::map<std::string, std::vector<SharedClip>> by_exact_parts;
    for (const LooseFile& file : files) {
        if (std::ranges::count(file.links, ModelLink::Kind::clip, &ModelLink::kind) == 0) continue;
        const Opened<Model> model = open_surveyed(file).model.value();
        const Rig rig = rig_of(model.view);
        for (const ClipFile& listed : model.view.clips()) {
            const std::string name = format::resolve_entry_name(file.name, listed.path).value_or("");
            if (unclaimed.count(name) != 1 || !name.ends_with(".kclip")) continue;
            LooseFile* loose = unclaimed.extract(name).mapped();
            Opened<Clip> clip = std::move(open_surveyed(*loose).clips.at(0));
            const Clip view = clip.view;
            // An additive clip's error is measured on a reference pose, which the file lacks.
            if (view.additive() || !can_restate_clip(clip.bytes)) continue;
            join_or_add(by_exact_parts[exact_parts(view)],
                        {std::move(clip), {loose}, view.error(), loaded(view.bounds())}, model.view, rig);
        }
    }
    for (auto& entry : by_exact_parts) {
        for (SharedClip& shared : entry.second) {
            if (shared.files.size() == 1) continue;
            restate_clip(shared.clip.bytes, shared.error, stored(shared.bounds));
            const auto bytes = std::make_shared<const Buffer<char>>(std::move(shared.clip.bytes));
            for (LooseFile* file : shared.files) replace_content(*file, bytes);
        }
    }
}

}  // namespace kiln::offline
