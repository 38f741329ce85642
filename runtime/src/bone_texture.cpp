// Palettes baked into a texture, as in Dudash, "Animated Crowd Rendering", GPU Gems 3, chapter 2, 2007.
#include "kiln/bone_texture.hpp"

#include <bit>
#include <utility>

#include "format/bones.hpp"
#include "frames.hpp"
#include "kiln/vector_math.hpp"
#include "shared/hash.hpp"
#include "shared/polar.hpp"

namespace kiln {

static_assert(sizeof(BoneState) == 48);

constexpr auto time_of_baked_key = [](const BakedKey& key) { return key.time; };

namespace {

format::JointLink link_at(std::span<const Matrix> last_row, std::size_t joint) {
    return std::bit_cast<format::JointLink>(last_row[joint]);
}

bool is_link(const format::JointLink& link) {
    return link.mark < -1e38F;  // As the shaders test it.
}

/// Proves that a shader's walk from any joint to its root stays in the row, and ends.
void check_links(format::Reader& reader, std::span<const Matrix> last_row) {
    const auto count = static_cast<float>(last_row.size());
    for (std::size_t joint = 0; joint < last_row.size(); ++joint) {
        const format::JointLink link = link_at(last_row, joint);
        bool sound = is_link(link) == is_link(link_at(last_row, 0));
        if (sound && is_link(link)) {
            sound = link.parent < 0
                        ? link.depth == 0
                        : link.parent < count && link.depth > 0 && link.depth < count &&
                              link.depth == link_at(last_row, static_cast<std::size_t>(link.parent)).depth + 1;
        }
        reader.check(sound, &last_row[joint], "the joints of the bone texture do not form a tree");
    }
}

/// Returns whether both matrices can be inverted without losing most of a float's digits.
bool are_invertible(const Matrix& a, const Matrix& b) {
    const auto square = [](Matrix m) {
        m.x.w = m.y.w = m.z.w = 0;
        return format::inner(m.x, m.x) + format::inner(m.y, m.y) + format::inner(m.z, m.z);
    };
    const float size = std::max(square(a), square(b));
    return std::min(std::abs(determinant(a)), std::abs(determinant(b))) > 1e-6F * size * std::sqrt(size) + 1e-30F;
}

/// Interpolates the rotation, the stretch and the place of the pivot separately.
Matrix blend_about(const Matrix& a, const Matrix& b, const Float3& pivot, float ratio) {
    using format::lerp, format::polar_rotation, format::stretch_of;
    const Float4 from = polar_rotation(a, 1), to = polar_rotation(b, 1);
    Matrix result =
        to_matrix({.rotation = nlerp(from, to, ratio)}) * lerp(stretch_of(a, from), stretch_of(b, to), ratio);
    const Float3 offset =
        lerp(transform_point(a, pivot), transform_point(b, pivot), ratio) - transform_direction(result, pivot);
    result.x.w = offset.x;
    result.y.w = offset.y;
    result.z.w = offset.z;
    return result;
}

}  // namespace

template <>
BakedClip List<BakedClip>::operator[](std::size_t index) const {
    const auto clip = format::read_record<format::BakedClipRecord>(records_, index);
    return {.name = format::string_at(file_, clip.name),
            .index = static_cast<std::uint32_t>(index),
            .first_row = clip.first_row,
            .frame_count = clip.timing.frame_count,
            .frame_rate = clip.timing.frame_rate,
            .duration = clip.timing.duration,
            .bounds = clip.bounds,
            .keys = format::array_at<BakedKey>(file_, clip.keys)};
}

Result<BoneTexture> BoneTexture::open(std::span<const std::byte> bytes) {
    using namespace format;
    Reader reader(bytes, Kind::bones, {bones_tag, baked_clips_tag, baked_keys_tag, texels_tag});
    const auto info = reader.records<BonesRecord>(bones_tag);
    const auto clips = reader.records<BakedClipRecord>(baked_clips_tag);
    auto all_keys = reader.array<BakedKey>(baked_keys_tag);
    const auto matrices = reader.array<Matrix>(texels_tag);
    reader.check(info.size() == 1 && !clips.empty(), info.first, "the bone texture has no description or no clips");
    if (reader.error()) return *reader.error();

    const auto size = info[0];
    const std::uint64_t rows = std::uint64_t{size.height} * size.layers;
    reader.check(size.joint_count != 0 && size.joint_count <= max_texture_size / 3 && size.height <= max_texture_size &&
                     size.layers <= max_layers && matrices.size() == rows * size.joint_count,
                 size.place, "the texels do not match the texture's size");
    for (const auto clip : clips) {
        reader.check_string(clip.name, clip.place);
        check_timing(reader, clip.timing, clip.place);
        reader.check_finite(clip.bounds, clip.place);
        reader.check(std::uint64_t{clip.first_row} + clip.timing.frame_count <= rows, clip.place,
                     "a clip lies outside the texture");
        const std::span<const BakedKey> keys = reader.take(all_keys, clip.keys, clip.place);
        check_times(reader, keys, time_of_baked_key);
        for (const BakedKey& key : keys) reader.check(key.row < rows, &key, "a key lies outside the texture");
    }
    if (!reader.error()) check_links(reader, matrices.last(size.joint_count));
    if (reader.error()) return *reader.error();

    BoneTexture texture;
    texture.joints_hash_ = size.joints_hash;
    texture.joint_count_ = size.joint_count;
    texture.height_ = size.height;
    texture.layers_ = size.layers;
    texture.matrices_ = matrices;
    texture.clips_ = {bytes.data(), clips};
    return texture;
}

bool BoneTexture::fits(const Model& model) const {
    return model.joints().size() == joint_count_ && format::joints_hash(model) == joints_hash_;
}

std::optional<BakedClip> BoneTexture::find_clip(std::string_view name) const {
    for (const BakedClip& clip : clips_) {
        if (clip.name == name) return clip;
    }
    return std::nullopt;
}

BoneFrames BoneTexture::frames(std::uint32_t clip, float time) const {
    const BakedClip baked = clips_[std::min<std::size_t>(clip, clips_.size() - 1)];
    if (!baked.keys.empty()) {
        const format::FramePair pair = format::keys_at(baked.keys, time, time_of_baked_key);
        return {baked.index, baked.keys[pair.first].row, baked.keys[pair.second].row, pair.ratio};
    }
    const format::FramePair pair = format::frames_at({baked.frame_count, baked.frame_rate, baked.duration}, time);
    return {baked.index, baked.first_row + pair.first, baked.first_row + pair.second, pair.ratio};
}

Status BoneTexture::mix(const BoneState& state, std::span<Matrix> palette) const {
    if (palette.size() < joint_count_)
        return Error{ErrorCode::no_room, "BoneTexture::mix needs a matrix for each joint"};
    const std::span<const Matrix> links = matrices_.last(joint_count_);
    const bool linked = is_link(link_at(links, 0));
    const std::size_t rows = matrices_.size() / joint_count_, last_row = linked && rows > 1 ? rows - 2 : rows - 1;
    const auto baked = [&](const BoneFrames& frames, std::size_t joint) {
        const auto at = [&](std::size_t row) { return matrices_[std::min(row, last_row) * joint_count_ + joint]; };
        return format::lerp(at(frames.row), at(frames.next_row), frames.ratio);
    };
    if (state.fade == 0 || !linked) {
        for (std::size_t joint = 0; joint < joint_count_; ++joint) {
            palette[joint] = format::lerp(baked(state.current, joint), baked(state.next, joint), state.fade);
        }
        return {};
    }

    // The palette is in no order, so each pass takes the joints of one depth.
    bool found = true;
    for (std::uint32_t depth = 0; std::exchange(found, false); ++depth) {
        for (std::size_t joint = 0; joint < joint_count_; ++joint) {
            const format::JointLink link = link_at(links, joint);
            if (link.depth != static_cast<float>(depth)) continue;
            found = true;
            Matrix from = baked(state.current, joint), to = baked(state.next, joint), above;
            if (link.parent >= 0) {
                const auto parent = static_cast<std::size_t>(link.parent);
                const Matrix from_parent = baked(state.current, parent), to_parent = baked(state.next, parent);
                if (are_invertible(from_parent, to_parent)) {
                    from = inverse(from_parent) * from;
                    to = inverse(to_parent) * to;
                    above = palette[parent];
                }
            }
            palette[joint] = above * blend_about(from, to, link.pivot, state.fade);
        }
    }
    return {};
}

}  // namespace kiln
