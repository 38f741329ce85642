// Encodes unsigned BC6H. The format interpolates the bits of half floats, which are close to a logarithm, so lines are
// fitted to those bits and the error that is minimised is a relative one.
// Highway includes this file once for each instruction set: the build's baseline, and AVX2 on x86.
#include "codecs/bc6h.hpp"
#include "texture/codec.hpp"

#include "base/highway_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codecs/bc6h_encode.cpp"
#include <hwy/foreach_target.h>

#include "codecs/partitions-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::offline::HWY_NAMESPACE::blocks {
namespace {

/// The values that an endpoint's channel can have, on the scale of 16 bits: the middle of each step, but for the
/// first and the last step, which reach the ends of the scale.
class HalfGrid {
public:
    explicit HalfGrid(unsigned bits)
        : step_(static_cast<float>(1U << (16 - bits))),
          middle_(bits == 16 ? 0 : 0.5F),
          last_(static_cast<float>((1U << bits) - 1)) {}

    HWY_INLINE Lanes nearest(Lanes value, float bias) const {
        const Lanes step = rounded(clamped(value * splat(1 / step_) + splat(bias - middle_), splat(last_)));
        const Lanes inner = (step + splat(middle_)) * splat(step_);
        return hn::IfThenZeroElse(step == splat(0), hn::IfThenElse(step == splat(last_), splat(65535), inner));
    }

    HWY_INLINE Ends<3> operator()(const Goal<3>& goal) const {
        Ends<3> ends;
        for (std::size_t k = 0; k < 3; ++k) round_channel_both_ways(goal, k, *this, *this, ends.from[k], ends.to[k]);
        return ends;
    }

private:
    float step_, middle_, last_;
};

/// How far apart a value and its double lie on the scale of the endpoints.
constexpr float doubling = 1024 * 64.0F / 31;

/// Loads up to lane_count blocks on the scale of the endpoints. Negative values and NaNs become zero.
void load_halves(std::span<const HalfTexel> texels, std::array<Plane, 3>& channels) {
    for (std::size_t i = 0; i < 16; ++i) {
        for (std::size_t k = 0; k < 3; ++k) {
            Numbers halves;
            for (std::size_t lane = 0; lane < lane_count; ++lane) {
                const std::uint16_t half = texels[std::min(16 * lane, texels.size() - 16) + i][k];
                halves[lane] = half > 0x7C00 ? 0 : std::min(half, largest_half);
            }
            const Lanes value = hn::ConvertTo(Floats(), hn::LoadU(Ints(), halves.data()));
            channels[k][i] = rounded((value + splat(0.5F)) * splat(64.0F / 31));
        }
    }
}

/// Zero is far below every visible value on this scale, and a line that reached down to it would have coarse steps.
/// So values are raised to where they are still black beside the same channel's brightest: to 1/32 of that value, and
/// at most to 1/2048.
void raise_blacks(std::array<Plane, 3>& channels) {
    for (Plane& plane : channels) {
        const Lanes lowest = hn::Min(value_range(plane).to[0] - splat(5 * doubling), splat(4 * doubling));
        for (Lanes& value : plane) value = hn::Max(value, lowest);
    }
}

/// The same relative error shows less in a dark texel than in a bright one beside it. Values above 1 all count fully,
/// as the sun must not outweigh the sky.
void weigh_by_brightness(const std::array<Plane, 3>& channels, Plane& weights) {
    for (std::size_t i = 0; i < 16; ++i)
        weights[i] = hn::Min(hn::Max(hn::Max(channels[0][i], channels[1][i]), channels[2][i]), splat(15 * doubling));
    const Lanes brightest = value_range(weights).to[0];
    for (Lanes& weight : weights) {
        const Lanes stops = (brightest - weight) * splat(1 / doubling);
        weight = hn::Max(splat(1) / (splat(1) + stops * stops * splat(0.25F)), splat(0.25F));
    }
}

class Bc6hEncoder {
public:
    Bc6hEncoder(std::span<const HalfTexel> texels, Effort effort, std::span<char> bytes)
        : effort_(effort), bytes_(bytes) {
        load_halves(texels, channels_);
        raise_blacks(channels_);
        weigh_by_brightness(channels_, weights_);
        errors_.fill(3e38F);
    }

    void encode() {
        try_precisions(1, splat_int(0), {16, 12, 11, 10});
        if (effort_ == Effort::fast) return;
        Ranking ranking(effort_ == Effort::best ? 4 : 1);
        const PartitionEstimator<3> estimator(channels_.data());
        for (unsigned number = 0; number < 32; ++number)
            ranking.offer(number, expected_error(estimator.variation({2, number}), bc6h::index_bits(2)));
        for (std::size_t i = 0; i < ranking.size(); ++i) try_precisions(2, ranking[i], {11, 10, 9, 8, 7, 6});
    }

private:
    void try_precisions(unsigned subsets, IntLanes partition, std::initializer_list<unsigned> precisions) {
        std::array<Plane, 2> members;
        std::array<Subset<3>, 2> parts{{{channels_.data(), &weights_}, {channels_.data(), &weights_}}};
        std::array<Ends<3>, 2> starts;
        for (unsigned subset = 0; subset < subsets; ++subset) {
            if (subsets == 2) {
                find_members(subsets, partition, subset, members[subset]);
                for (std::size_t i = 0; i < 16; ++i) members[subset][i] *= weights_[i];
                parts[subset].weights = &members[subset];
            }
            starts[subset] = principal_extent(parts[subset], measure_spread(parts[subset]));
        }
        const Palette palette{splat(static_cast<float>((1U << bc6h::index_bits(subsets)) - 1)), 16};
        const int passes = effort_ == Effort::best ? 4 : 2;
        for (const unsigned bits : precisions) {
            std::array<Line<3>, 2> lines;
            for (unsigned subset = 0; subset < subsets; ++subset)
                lines[subset] = fit_line<Steps::bptc>(parts[subset], starts[subset], palette, HalfGrid(bits), passes);
            write_if_better({lines.data(), subsets}, to_numbers(partition), bits);
        }
    }

    /// Only packing shows whether a mode can hold the endpoints, so each improvement is written at once.
    void write_if_better(std::span<const Line<3>> lines, const Numbers& partitions, unsigned bits) {
        Lanes error = lines[0].error;
        std::array<Lanes, 4> rows = lines[0].rows;
        if (lines.size() == 2) {
            error += lines[1].error;
            for (std::size_t y = 0; y < 4; ++y) rows[y] += lines[1].rows[y];
        }
        std::array<float, lane_count> errors;
        hn::StoreU(error, Floats(), errors.data());
        const LaneIndices indices(rows);
        std::array<std::array<Numbers, 3>, 4> endpoints;
        for (std::size_t i = 0; i < 2 * lines.size(); ++i) {
            const Ends<3>& ends = lines[i / 2].ends;
            for (std::size_t k = 0; k < 3; ++k) endpoints[i][k] = to_numbers(i % 2 == 0 ? ends.from[k] : ends.to[k]);
        }
        for (std::size_t lane = 0; lane < bytes_.size() / bptc::block_bytes; ++lane) {
            if (errors[lane] >= errors_[lane]) continue;
            bc6h::Block block{
                .partition = {static_cast<unsigned>(lines.size()), static_cast<unsigned>(partitions[lane])},
                .endpoint_bits = bits,
                .indices = indices[lane]};
            for (std::size_t i = 0; i < 2 * lines.size(); ++i) {
                for (std::size_t k = 0; k < 3; ++k) block.endpoints[i][k] = endpoints[i][k][lane] >> (16 - bits);
            }
            if (bc6h::pack(block, &bytes_[lane * bptc::block_bytes])) errors_[lane] = errors[lane];
        }
    }

    std::array<Plane, 3> channels_;
    Plane weights_;
    std::array<float, lane_count> errors_;
    Effort effort_;
    std::span<char> bytes_;
};

void encode_bc6h_blocks(std::span<const HalfTexel> texels, Effort effort, std::span<char> bytes) {
    for (std::size_t first = 0; first < texels.size() / 16; first += lane_count) {
        const std::size_t count = std::min(lane_count, texels.size() / 16 - first);
        Bc6hEncoder(texels.subspan(16 * first, 16 * count), effort,
                    bytes.subspan(first * bptc::block_bytes, count * bptc::block_bytes))
            .encode();
    }
}

}  // namespace
}  // namespace kiln::offline::HWY_NAMESPACE::blocks
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::offline {

void encode_bc6h(std::span<const HalfTexel> texels, const EncodeOptions& options, std::span<char> blocks) {
#if HWY_TARGETS & HWY_AVX2
    if (runs_avx2(options.instructions)) return N_AVX2::blocks::encode_bc6h_blocks(texels, options.effort, blocks);
#endif
    HWY_STATIC_DISPATCH(blocks::encode_bc6h_blocks)(texels, options.effort, blocks);
}

}  // namespace kiln::offline
#endif
