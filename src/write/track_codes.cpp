// The codes are those of Elias, "Universal Codeword Sets and Representations of the Integers", 1975.
#include "track_codes.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <glm/geometric.hpp>
#include <span>

#include "format/clip.hpp"
#include "scene/values.hpp"
#include "shared/names.hpp"

namespace kiln::offline {
namespace {

class TrackEncoder {
public:
    void write(std::uint32_t value, std::uint32_t count) {
        pending_ |= (value & ((std::uint64_t{1} << count) - 1)) << pending_bits_;
        for (pending_bits_ += count; pending_bits_ >= 8; pending_bits_ -= 8, pending_ >>= 8) {
            bytes_.push_back(static_cast<char>(pending_));
        }
    }

    bool write_flag(bool flag) {
        write(flag ? 1 : 0, 1);
        return flag;
    }

    void write_gamma(std::uint32_t value) {
        const std::uint32_t length = width_of(value + 1) - 1;
        write(1U << length, length + 1);
        write(value + 1, length);
    }

    void write_triple(format::Triple kind, std::span<const PackedSeries> floats) {
        const float usual = kind == format::Triple::scale ? 1 : 0;
        if (!write_flag(
                std::ranges::any_of(floats, [&](const auto& one) { return one.bits != 0 || one.low != usual; }))) {
            return;
        }
        auto& [bits, step_code] = states_[static_cast<std::size_t>(kind)];
        for (const PackedSeries& series : floats) {
            const std::uint32_t code = std::bit_cast<std::uint32_t>(series.step) >> format::step_code_shift;
            write_gamma(to_zigzag(series.bits - std::exchange(bits, series.bits)));
            write_gamma(to_zigzag(code - std::exchange(step_code, code)));
            const std::uint32_t low =
                to_zigzag(static_cast<std::uint32_t>(std::lround(double{series.low} / series.step)));
            write(width_of(low), format::low_length_bits);
            if (low != 0) write(low, width_of(low) - 1);
        }
    }

    std::vector<char> finish() {
        write(0, 7);
        return std::move(bytes_);
    }

private:
    static std::uint32_t width_of(std::uint32_t value) { return static_cast<std::uint32_t>(std::bit_width(value)); }
    /// Takes a signed number in two's complement.
    static std::uint32_t to_zigzag(std::uint32_t value) { return value << 1 ^ (0 - (value >> 31)); }

    std::vector<char> bytes_;
    std::uint64_t pending_ = 0;
    std::uint32_t pending_bits_ = 0;
    std::array<format::TripleState, format::triple_kinds> states_{};
};

std::vector<std::uint32_t> parent_keys(const CookedClip& clip, const Rig& rig) {
    std::vector<format::Ancestor> nodes;
    nodes.reserve(rig.nodes.size());
    for (const SceneNode& node : rig.nodes) nodes.push_back({node.name, node.parent, stored(node.rest)});
    for (const SampledTrack& track : clip.tracks) nodes[track.node].tracked = true;
    return format::parent_keys(nodes);
}

/// Binding compares only the rough length and direction of a bone, so the track's own translation mostly serves.
void write_bone(TrackEncoder& out, const glm::vec3& rest, std::span<const PackedSeries> translation) {
    const glm::vec3 low(translation[0].low, translation[1].low, translation[2].low);
    const float size = std::max({std::abs(rest.x), std::abs(rest.y), std::abs(rest.z)});
    if (!out.write_flag(glm::distance(low, rest) > size / 128)) return;
    std::array<PackedSeries, 3> bone;
    const float step = std::exp2(std::floor(std::log2(std::max(size / 128, 1e-30F))));
    for (int k = 0; k < 3; ++k) bone[static_cast<std::size_t>(k)] = {std::round(rest[k] / step) * step, step};
    out.write_triple(format::Triple::bone, bone);
}

}  // namespace

std::vector<char> encode_tracks(const CookedClip& clip, const PackedClip& packed, const Rig& rig) {
    const std::vector<std::uint32_t> keys = parent_keys(clip, rig);
    std::vector<std::uint32_t> tracks(rig.nodes.size(), none);
    TrackEncoder out;
    std::uint32_t next_node = 0;
    for (std::uint32_t i = 0; i < clip.tracks.size(); ++i) {
        const std::uint32_t node = clip.tracks[i].node, parent = rig.nodes[node].parent;
        tracks[node] = i;
        out.write_gamma(node - std::exchange(next_node, node + 1));
        const bool parent_has_track = parent != none && tracks[parent] != none;
        out.write_gamma(parent_has_track ? i - tracks[parent] : 0);
        if (!parent_has_track && out.write_flag(keys[node] != 0)) out.write(keys[node], 32);

        const auto floats = std::span(packed.series).subspan((i + std::size_t{1}) * format::transform_floats);
        out.write_triple(format::Triple::rotation, floats.first(3));
        out.write_triple(format::Triple::translation, floats.subspan(format::translation_float, 3));
        out.write_triple(format::Triple::scale, floats.subspan(format::scale_float, 3));
        write_bone(out, rig.nodes[node].rest.translation, floats.subspan(format::translation_float, 3));
    }
    return out.finish();
}

}  // namespace kiln::offline
