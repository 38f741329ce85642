// Encodes BC1, BC3, BC4 and BC5, which the Khronos Data Format Specification defines as S3TC and RGTC.
// Highway includes this file once for each instruction set: the build's baseline, and AVX2 on x86.
#include <cstdlib>
#include <cstring>
#include <numeric>

#include "codecs/widened.hpp"
#include "texture/codec.hpp"

#include "base/highway_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codecs/bc_encode.cpp"
#include <hwy/foreach_target.h>

#include "codecs/line_fit-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::offline::HWY_NAMESPACE::blocks {
namespace {

/// One 64-bit word of a block, for each lane.
using BlockWords = std::array<std::uint64_t, lane_count>;

struct Rounding565 {
    Grid five{5}, six{6};

    HWY_INLINE Ends<3> operator()(const Goal<3>& goal) const {
        Ends<3> ends;
        for (std::size_t k = 0; k < 3; ++k) {
            const Grid& grid = k == green_channel ? six : five;
            round_channel_both_ways(goal, k, grid, grid, ends.from[k], ends.to[k]);
        }
        return ends;
    }
};

/// For each value, the two endpoints whose first step lies nearest, as the lowest two bytes. Close endpoints are
/// preferred, because GPUs place that step only roughly.
std::array<std::int32_t, 256> endpoints_for_flat(unsigned bits) {
    std::array<std::int32_t, 256> table{};
    std::array<int, 256> least{};
    least.fill(1 << 30);
    for (unsigned pair = 0; pair < 1U << (2 * bits); ++pair) {
        const int from = widened(pair >> bits, bits), to = widened(pair % (1U << bits), bits), thirds = 2 * from + to;
        for (int value = std::max(thirds / 3 - 2, 0); value <= std::min(thirds / 3 + 2, 255); ++value) {
            const int cost = 32 * std::abs(thirds - 3 * value) + std::abs(from - to);
            const auto at = static_cast<std::size_t>(value);
            if (cost >= least[at]) continue;
            least[at] = cost;
            table[at] = from | to << 8;
        }
    }
    return table;
}

/// Gives all texels their mean colour. A fitted line misses that answer when the texels lie within one endpoint.
Line<3> flat_line(const Spread<3>& spread) {
    static const std::array tables{endpoints_for_flat(5), endpoints_for_flat(6)};
    const Lanes all_ones = splat(0b01010101);
    Line<3> line{{}, {all_ones, all_ones, all_ones, all_ones}, splat(0)};
    for (std::size_t k = 0; k < 3; ++k) {
        const IntLanes pair = hn::GatherIndex(Ints(), tables[k % 2].data(), to_ints(rounded(spread.mean[k])));
        line.ends.from[k] = bit_field(pair, 0, 8);
        line.ends.to[k] = bit_field(pair, 8, 8);
        const Lanes miss = (line.ends.from[k] * splat(2) + line.ends.to[k]) * splat(1.0F / 3) - spread.mean[k];
        line.error += spread.products[k][k] + spread.count * miss * miss;
    }
    return line;
}

HWY_INLINE Numbers as_565(const Color<3>& color) {
    return to_numbers(hn::Or(hn::Or(hn::ShiftLeft<11>(hn::ShiftRight<3>(to_ints(color[0]))),
                                    hn::ShiftLeft<5>(hn::ShiftRight<2>(to_ints(color[1])))),
                             hn::ShiftRight<3>(to_ints(color[2]))));
}

/// `steps` counts from the first endpoint to the second in two bits a texel. `clear` has both bits of a clear texel.
std::uint64_t color_word(std::uint32_t from, std::uint32_t to, std::uint32_t steps, std::uint32_t clear) {
    constexpr std::uint32_t low_bits = 0x55555555;
    // The endpoints have the indices 0 and 1. Their order tells whether two steps lie between them, or one.
    const std::uint32_t high = steps >> 1 & low_bits,
                        between = clear != 0 ? steps & low_bits : (steps & low_bits) ^ high;
    std::uint32_t indices = between << 1 | high;
    if (clear != 0 ? from > to : from < to) {
        std::swap(from, to);
        indices ^= clear != 0 ? low_bits & ~between : low_bits;
    }
    return from | to << 16 | std::uint64_t{(from == to ? 0 : indices) | clear} << 32;
}

/// `cutoff` makes texels with a lower alpha clear, which only BC1 can do.
BlockWords encode_colors(const Words& words, Effort effort, std::optional<unsigned> cutoff) {
    std::array<Plane, 3> channels;
    for (std::size_t k = 0; k < 3; ++k) extract_channel(words, k, channels[k]);
    Plane shown;
    IntLanes clear = splat_int(0);
    for (std::size_t i = 0; cutoff && i < 16; ++i) {
        const Mask hidden = bit_field(words[i], 24, 8) < splat(static_cast<float>(*cutoff));
        shown[i] = hn::IfThenZeroElse(hidden, splat(1));
        clear = hn::Or(clear, hn::IfThenElseZero(hn::RebindMask(Ints(), hidden),
                                                 splat_int(static_cast<std::int32_t>(3U << (2 * i)))));
    }
    const Subset<3> subset{channels.data(), cutoff ? &shown : nullptr};
    const Spread<3> spread = measure_spread(subset);
    const Mask whole = spread.count == splat(16);
    const Palette palette{hn::IfThenElse(whole, splat(3), splat(2)), 4};
    const Ends<3> start = principal_extent(subset, spread);
    const int passes = effort == Effort::fast ? 2 : 3;
    Line<3> line = fit_line<Steps::even>(subset, start, palette, Rounding565(), passes);
    if (effort == Effort::best) refit_line<Steps::even>(subset, start, palette, Rounding565(), passes, line);
    Line<3> flat = flat_line(spread);
    flat.error = hn::IfThenElse(whole, flat.error, line.error);
    keep_better(flat, line);

    const Numbers from = as_565(line.ends.from), to = as_565(line.ends.to), hidden = to_numbers(clear);
    const Numbers steps = to_numbers(hn::Or(to_ints(line.rows[0] + line.rows[1] * splat(256)),
                                            hn::ShiftLeft<16>(to_ints(line.rows[2] + line.rows[3] * splat(256)))));
    BlockWords result;
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
        result[lane] = color_word(static_cast<std::uint32_t>(from[lane]), static_cast<std::uint32_t>(to[lane]),
                                  static_cast<std::uint32_t>(steps[lane]), static_cast<std::uint32_t>(hidden[lane]));
    }
    return result;
}

/// Takes eight steps of three bits, which count from the lower endpoint. The higher endpoint is stored first, so
/// step 7 has the index 0, step 0 has 1, and steps 6 to 1 have 2 to 7.
HWY_INLINE IntLanes channel_indices(IntLanes steps) {
    const IntLanes low_bits = splat_int(011111111);
    const IntLanes first = hn::And(steps, low_bits), second = hn::And(hn::ShiftRight<1>(steps), low_bits);
    const IntLanes third = hn::And(hn::ShiftRight<2>(steps), low_bits);
    // Negating each field gives 0, 7, 6 ... 1. What remains is to exchange 0 and 1.
    const IntLanes new_second = hn::Xor(second, first), new_third = hn::Xor(third, hn::Or(first, second));
    const IntLanes new_first = hn::Xor(first, hn::AndNot(hn::Or(new_second, new_third), low_bits));
    return hn::Or(new_first, hn::Or(hn::ShiftLeft<1>(new_second), hn::ShiftLeft<2>(new_third)));
}

/// Widens a range of less than seven to seven, where each whole number has a step.
HWY_INLINE Ends<1> starting_ends(const Ends<1>& range) {
    const Lanes from = range.from[0], to = range.to[0];
    const Mask narrow = hn::And(from < to, to - from < splat(7));
    const Lanes lowered = hn::Min(from, splat(248));
    return {{hn::IfThenElse(narrow, lowered, from)}, {hn::IfThenElse(narrow, lowered + splat(7), to)}};
}

BlockWords encode_channel(const Words& words, std::size_t channel, const EncodeOptions& options) {
    Plane values;
    extract_channel(words, channel, values);
    const Subset<1> subset{&values};
    const Ends<1> range = value_range(values);
    Palette palette{splat(7), 8};
    if (options.alpha_test_channel == channel) palette.tested_channel = 0;
    palette.cutoff = static_cast<float>(options.cutoff);
    const ScalarRounding round{range, Grid(8)};
    const int passes = options.effort == Effort::fast ? 1 : options.effort == Effort::normal ? 2 : 3;
    Line<1> line = fit_line<Steps::even>(subset, starting_ends(range), palette, round, passes);
    if (options.effort == Effort::best) refit_line<Steps::even>(subset, range, palette, round, passes, line);

    const Lanes from = line.ends.from[0], to = line.ends.to[0];
    const Numbers ends = to_numbers(hn::Max(from, to) + hn::Min(from, to) * splat(256));
    const IntLanes turn = hn::IfThenElseZero(hn::RebindMask(Ints(), from > to), splat_int(077777777));
    std::array<Numbers, 2> halves;
    for (std::size_t half = 0; half < 2; ++half) {
        const IntLanes steps = to_ints(line.rows[2 * half] + line.rows[2 * half + 1] * splat(4096));
        halves[half] = to_numbers(channel_indices(hn::Xor(steps, turn)));
    }
    BlockWords result;
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
        result[lane] = static_cast<std::uint64_t>(ends[lane]) | static_cast<std::uint64_t>(halves[0][lane]) << 16 |
                       static_cast<std::uint64_t>(halves[1][lane]) << 40;
    }
    return result;
}

/// `parts` says what each 64-bit word of a block holds: one channel, or the colours if it names none.
void encode_parts(std::span<const std::optional<std::size_t>> parts, std::span<const Texel> texels,
                  const EncodeOptions& options, std::span<char> bytes) {
    const bool cuts = parts.size() == 1 && options.alpha_test_channel == alpha_channel;
    std::array<std::size_t, lane_count> numbers;
    for (std::size_t first = 0; first < texels.size() / 16; first += lane_count) {
        const std::size_t count = std::min(lane_count, texels.size() / 16 - first);
        std::iota(numbers.begin(), numbers.end(), first);
        Words words;
        load_blocks(texels, {numbers.data(), count}, words);
        for (std::size_t part = 0; part < parts.size(); ++part) {
            const std::optional<std::size_t> channel = parts[part];
            const BlockWords result =
                channel ? encode_channel(words, *channel, options)
                        : encode_colors(words, options.effort, cuts ? std::optional(options.cutoff) : std::nullopt);
            for (std::size_t lane = 0; lane < count; ++lane)
                std::memcpy(&bytes[8 * ((first + lane) * parts.size() + part)], &result[lane], 8);
        }
    }
}

}  // namespace
}  // namespace kiln::offline::HWY_NAMESPACE::blocks
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::offline {
namespace {

constexpr std::nullopt_t colors = std::nullopt;

void dispatch(std::initializer_list<std::optional<std::size_t>> parts, std::span<const Texel> texels,
              const EncodeOptions& options, std::span<char> bytes) {
#if HWY_TARGETS & HWY_AVX2
    if (runs_avx2(options.instructions)) return N_AVX2::blocks::encode_parts(parts, texels, options, bytes);
#endif
    HWY_STATIC_DISPATCH(blocks::encode_parts)(parts, texels, options, bytes);
}

}  // namespace

void encode_bc1(std::span<const Texel> texels, const EncodeOptions& options, std::span<char> blocks) {
    dispatch({colors}, texels, options, blocks);
}

void encode_bc3(std::span<const Texel> texels, const EncodeOptions& options, std::span<char> blocks) {
    dispatch({alpha_channel, colors}, texels, options, blocks);
}

void encode_bc4(std::span<const Texel> texels, const EncodeOptions& options, std::span<char> blocks) {
    dispatch({red_channel}, texels, options, blocks);
}

void encode_bc5(std::span<const Texel> texels, const EncodeOptions& options, std::span<char> blocks) {
    dispatch({red_channel, green_channel}, texels, options, blocks);
}

}  // namespace kiln::offline
#endif
