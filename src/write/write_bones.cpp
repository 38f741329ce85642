#include <fmt/core.h>

#include <cstring>

#include "base/diagnostics.hpp"
#include "base/parallel.hpp"
#include "container.hpp"
#include "format/bones.hpp"
#include "kiln/bone_texture.hpp"
#include "kiln/vector_math.hpp"
#include "scene/clip.hpp"
#include "shared/hash.hpp"
#include "write/write.hpp"

namespace kiln::offline {
namespace {

/// All layers have the same height, chosen so that less than one row for each layer is left unused.
format::BonesRecord size_for(const Model& model, std::size_t rows) {
    constexpr std::size_t max_bytes = std::size_t{2} << 30;  // Direct3D 11 takes no larger resource.
    const std::size_t joints = model.joints().size();
    if (3 * joints > format::max_texture_size || rows * joints * sizeof(Matrix) > max_bytes ||
        rows > std::size_t{format::max_texture_size} * format::max_layers) {
        throw Failure({Code::too_large,
                       fmt::format("{} joints by {} frames do not fit in a bone texture", joints, rows),
                       "it holds up to 5,461 joints and 2 GiB; bake fewer clips, or lower --fps"});
    }
    const std::size_t layers = block_count(rows, format::max_texture_size);
    return {.joints_hash = format::joints_hash(model),
            .joint_count = static_cast<std::uint32_t>(joints),
            .height = static_cast<std::uint32_t>(block_count(rows, layers)),
            .layers = static_cast<std::uint32_t>(layers)};
}

/// Returns the time of each of a clip's rows: first the frames, then the steps and keys that lie between frames.
std::vector<float> row_times(const Clip& clip) {
    check_frame_count(clip.frame_count(), 1, std::string(clip.name()));
    std::vector<float> times(clip.frame_count());
    for (std::uint32_t frame = 0; frame < times.size(); ++frame) {
        times[frame] = std::min(static_cast<float>(frame / double{clip.frame_rate()}), clip.duration());
    }
    std::vector<float> keys(clip.key_times().begin(), clip.key_times().end()), between;
    for (const VisibilityTrack& track : clip.visibility_tracks()) {
        for (const float time : track.toggles) keys.insert(keys.end(), {just_before(time), time});
    }
    std::ranges::sort(keys);
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    std::ranges::set_difference(keys, times, std::back_inserter(between));
    times.insert(times.end(), between.begin(), between.end());
    return times;
}

std::vector<BakedKey> keys_of(const Clip& clip, std::span<const float> times, std::size_t first_row) {
    std::vector<BakedKey> keys;
    if (clip.key_times().empty() && times.size() == clip.frame_count()) return keys;
    for (const float time : times) keys.push_back({time, static_cast<std::uint32_t>(first_row++)});
    std::ranges::stable_sort(keys, {}, &BakedKey::time);
    const auto same_time = [](const BakedKey& a, const BakedKey& b) { return a.time == b.time; };
    keys.erase(std::unique(keys.begin(), keys.end(), same_time), keys.end());
    return keys;
}

/// A texture holds only matrices, so a rigid mesh that a clip hides is shrunk to a point.
void collapse_hidden(const Model& model, const Pose& pose, std::span<Matrix> palette) {
    for (const Instance& instance : model.instances()) {
        if (instance.skinned || pose.visible(instance.node)) continue;
        Matrix& matrix = palette[instance.joint];
        matrix = {{0, 0, 0, matrix.x.w}, {0, 0, 0, matrix.y.w}, {0, 0, 0, matrix.z.w}};
    }
}

/// Marks the nodes whose rotations differ between two poses by more than compression explains.
void mark_turned(const Pose& a, const Pose& b, std::vector<bool>& turned) {
    for (std::size_t i = 0; i < turned.size(); ++i) {
        const Float4 turn = multiply(a.transforms()[i].rotation, conjugate(b.transforms()[i].rotation));
        if (length({turn.x, turn.y, turn.z}) > 0.005F) turned[i] = true;
    }
}

/// `turned` has, for each clip, the nodes that it turns away from the pose `first`.
std::vector<format::JointLink> links_of(const Model& model, const Pose& first,
                                        std::span<const std::vector<bool>> turned) {
    const std::span<const Joint> joints = model.joints();
    // A node's first entry is a skin's if it has any, and so is never collapsed.
    std::vector<float> entries(model.nodes().size(), -1);
    for (std::size_t i = joints.size(); i-- > 0;) entries[joints[i].node] = static_cast<float>(i);
    std::vector<format::JointLink> by_node(entries.size()), links;
    // A node that never turns, such as a mesh on a hinge that has no entry, pivots where its parent does.
    std::vector<std::size_t> hinges(entries.size());
    for (std::size_t node = 0; node < by_node.size(); ++node) {
        hinges[node] = node;
        if (model.nodes()[node].parent < 0) continue;
        const auto parent = static_cast<std::size_t>(model.nodes()[node].parent);
        by_node[node] = by_node[parent];
        if (entries[parent] >= 0) {
            by_node[node].parent = entries[parent];
            ++by_node[node].depth;
        } else if (std::ranges::none_of(turned, [node](const std::vector<bool>& clip) { return clip[node]; })) {
            hinges[node] = hinges[parent];
        }
    }
    for (const Joint& joint : joints) {
        const Matrix to_joint = kiln::inverse(first.matrices()[joint.node]);
        const Float3 hinge = hinges[joint.node] == joint.node
                                 ? Float3{}
                                 : translation_of(to_joint * first.matrices()[hinges[joint.node]]);
        links.emplace_back(by_node[joint.node]).pivot = transform_point(kiln::inverse(joint.inverse_bind), hinge);
    }
    return links;
}

}  // namespace

Buffer<char> write_bones(const Model& model, std::span<const Animation> animations) {
    std::vector<std::size_t> first_rows{0};
    std::vector<std::vector<float>> times;
    std::vector<std::vector<BakedKey>> keys;
    format::BonesRecord size{};
    for (const Animation& animation : animations) {
        const std::size_t first_row = first_rows.back();
        first_rows.push_back(first_row + times.emplace_back(row_times(animation.clip())).size());
        size = size_for(model, first_rows.back() + 1);  // The last row holds the links.
        keys.push_back(keys_of(animation.clip(), times.back(), first_row));
    }
    const std::size_t row_bytes = size.joint_count * sizeof(Matrix);
    const std::size_t rows = std::size_t{size.height} * size.layers;

    std::uint64_t texels = 0;
    Container container(format::Kind::bones, model.space(), model.metres_per_unit(), [&](Container& file) {
        file.add(format::bones_tag, size);
        for (std::size_t i = 0; i < animations.size(); ++i) {
            const Clip& clip = animations[i].clip();
            file.add(format::baked_clips_tag,
                     format::BakedClipRecord{file.add_string(clip.name()),
                                             static_cast<std::uint32_t>(first_rows[i]),
                                             {clip.frame_count(), clip.frame_rate(), clip.duration()},
                                             clip.bounds(),
                                             file.add_all<BakedKey>(format::baked_keys_tag, keys[i])});
        }
        texels = file.reserve(format::texels_tag, rows * row_bytes, sizeof(Matrix));
    });
    const auto row = [&](std::size_t number) { return container.at(texels + number * row_bytes); };
    Pose first(model);
    animations.front().sample(0, first);
    first.update();
    std::vector turned(animations.size(), std::vector<bool>(model.nodes().size()));
    parallel_tasks(animations.size(), [&](std::size_t i) {
        Pose pose(model);
        std::vector<Matrix> palette;
        for (std::size_t k = 0; k < times[i].size(); ++k) {
            animations[i].sample(times[i][k], pose);
            pose.update();
            mark_turned(first, pose, turned[i]);
            palette.assign(pose.palette().begin(), pose.palette().end());
            if (!animations[i].clip().visibility_tracks().empty()) collapse_hidden(model, pose, palette);
            std::memcpy(row(first_rows[i] + k), palette.data(), row_bytes);
        }
    });
    std::fill(row(first_rows.back()), row(rows - 1), '\0');
    std::ranges::copy(std::as_bytes(std::span<const format::JointLink>(links_of(model, first, turned))),
                      reinterpret_cast<std::byte*>(row(rows - 1)));
    return container.finish();
}

}  // namespace kiln::offline
