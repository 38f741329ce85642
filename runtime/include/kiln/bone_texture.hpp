#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "kiln/model.hpp"

namespace kiln {

/// The row that holds a baked clip's palette at a time.
struct BakedKey {
    float time;
    std::uint32_t row;
};

/// A clip's rows in a bone texture. Rows are counted through all layers: row r is line r % height of layer r / height.
struct BakedClip {
    std::string_view name;
    std::uint32_t index;
    std::uint32_t first_row;
    std::uint32_t frame_count;
    float frame_rate;
    float duration;
    Bounds bounds;
    /// Empty unless the clip has rows for steps or for keys between frames, which follow the frames' rows. Then lists
    /// all of the clip's rows by time. BoneTexture::frames() searches the list.
    std::span<const BakedKey> keys = {};
};

template <>
BakedClip List<BakedClip>::operator[](std::size_t index) const;

/// A moment in a baked clip: `ratio` of the way from `row` to `next_row`.
struct BoneFrames {
    std::uint32_t clip = 0;
    std::uint32_t row = 0;
    std::uint32_t next_row = 0;
    float ratio = 0;
};

/// What a shader needs for one instance: three 16-byte registers, for a constant buffer or an instance stream.
struct BoneState {
    BoneFrames current;
    BoneFrames next;  ///< The same as `current` when nothing is fading in.
    float fade = 0;
    float padding[3] = {};
};

/// A view of a .kbones file: a model's palette on every frame of its clips, as a 2D texture array of RGBA 32-bit
/// floats. Joint j's matrix is texels 3j to 3j + 2 of a row, which are the three rows of a Matrix. The last row holds
/// each joint's parent and pivot, for fades.
class BoneTexture {
public:
    /// Checks the file as Model::open() does, and copies and allocates nothing. `bytes` must outlive the view.
    static Result<BoneTexture> open(std::span<const std::byte> bytes);

    /// Returns whether the texture was baked for exactly this model's joints.
    [[nodiscard]] bool fits(const Model& model) const;

    /// The width and height are in texels, and at most 16,384.
    std::uint32_t width() const { return 3 * joint_count_; }
    std::uint32_t height() const { return height_; }
    std::uint32_t layers() const { return layers_; }
    /// Returns the texels, layer by layer and line by line, with no padding.
    std::span<const std::byte> texels() const { return std::as_bytes(matrices_); }

    List<BakedClip> clips() const { return clips_; }
    /// Returns the first clip with this name, or nothing.
    std::optional<BakedClip> find_clip(std::string_view name) const;

    /// Returns the two rows around `time`, in seconds. `time` is clamped to the clip, and `clip` to the last clip's
    /// index.
    BoneFrames frames(std::uint32_t clip, float time) const;

    /// Interpolates the four rows of `state` as the shaders do, and writes one matrix for each joint to `palette`.
    /// A fade blends each joint relative to its parent, so limbs keep their length. A texture of format version 1 does
    /// not know the parents: its fades interpolate the matrices, which shortens a limb that turns far.
    /// Fails, and writes nothing, if `palette` has fewer than width() / 3 elements.
    Status mix(const BoneState& state, std::span<Matrix> palette) const;

private:
    BoneTexture() = default;

    std::uint64_t joints_hash_ = 0;
    std::uint32_t joint_count_ = 0;
    std::uint32_t height_ = 0;
    std::uint32_t layers_ = 0;
    std::span<const Matrix> matrices_;
    List<BakedClip> clips_;
};

}  // namespace kiln
