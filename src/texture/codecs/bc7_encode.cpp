// Encodes BC7: fits lines in each mode that the effort allows, and keeps the mode with the least squared error.
// Highway includes this file once for each instruction set: the build's baseline, and AVX2 on x86.
#include <vector>

#include "codecs/bc7.hpp"
#include "texture/codec.hpp"

#include "base/highway_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codecs/bc7_encode.cpp"
#include <hwy/foreach_target.h>

#include "codecs/partitions-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::offline::HWY_NAMESPACE::blocks {
namespace {

using bc7::PBits;

/// What an effort tries.
struct Search {
    /// For each mode, how many of the best ranked partitions or rotations. Mode 6 has neither, and is always tried.
    std::array<std::size_t, 8> tries;
    int passes;
    bool polishes;  ///< Each mode's best choice is fitted again from other starts.
};

/// Every search of blocks with alpha or an alpha test must try mode 5, which can always keep texels on their side.
Search search_for(Effort effort, bool plain) {
    const std::size_t mode_5 = plain ? 0 : 1;
    if (effort == Effort::fast) return {{0, 1, 0, 0, 1, mode_5, 0, 0}, 1, false};
    if (effort == Effort::normal) return {{0, 2, 0, 0, 1, mode_5, 0, 1}, 2, false};
    return {{3, 6, 2, 4, 3, 2, 0, 4}, 3, true};
}

/// Blocks of one kind share a vector, as they try the same modes.
enum class Alpha : std::uint8_t { opaque, clear, mixed };

/// Rounds the endpoints of a line to a mode's bits, with the P-bits that cost least.
struct ModeRounding {
    const bc7::Mode& mode;
    std::optional<unsigned> forced_p_bit;  ///< Keeps an alpha of 0 or 255 exact.
    bool both_ways;

    template <std::size_t N>
    Ends<N> operator()(const Goal<N>& goal) const {
        Ends<N> best = goal.ends;
        Lanes least = splat(3e38F);
        const unsigned bits = mode.precision(0);
        const std::array grids{mode.p_bits == PBits::none ? Grid(bits) : Grid(bits, 0), Grid(bits, 1)};
        for (unsigned p_bits = 0; p_bits < (mode.p_bits == PBits::none ? 1U : 4U); ++p_bits) {
            if (mode.p_bits == PBits::each_subset && p_bits % 3 != 0) continue;
            if (mode.p_bits != PBits::none && forced_p_bit && p_bits != 3 * *forced_p_bit) continue;
            const Grid &from = grids[p_bits & 1], &to = grids[p_bits >> 1];
            Ends<N> ends;
            Lanes cost = splat(0);
            for (std::size_t k = 0; k < N; ++k) {
                cost += both_ways ? round_channel_both_ways(goal, k, from, to, ends.from[k], ends.to[k])
                                  : round_channel(goal, k, from, to, 0, ends.from[k], ends.to[k]);
            }
            take_where(cost < least, ends, best);
            least = hn::Min(cost, least);
        }
        return best;
    }
};

/// A bc7::Block for each lane, and its error.
struct Candidate {
    Lanes error;
    std::array<Lanes, 3> header;  ///< The mode, its partition or rotation, and its selector.
    std::array<Ends<4>, 3> ends;
    std::array<Lanes, 4> color_rows, alpha_rows;
};

class Bc7Encoder {
public:
    Bc7Encoder(const Words& words, Alpha alpha, const EncodeOptions& options)
        : alpha_(alpha), cutoff_(static_cast<float>(options.cutoff)) {
        if (alpha == Alpha::mixed || options.alpha_test_channel != alpha_channel) tested_ = options.alpha_test_channel;
        search_ = search_for(options.effort, alpha == Alpha::opaque && !tested_);
        for (std::size_t k = 0; k < 4; ++k) extract_channel(words, k, channels_[k]);
    }

    Candidate encode() {
        if (alpha_ == Alpha::opaque) {
            best_ = fit_subsets<3>(6, splat_int(0), search_.polishes);
            try_partitions<3>(1, 3);
            try_partitions<3>(0, 2);
        } else {
            best_ = fit_subsets<4>(6, splat_int(0), search_.polishes);
            try_partitions<4>(7, 7);
        }
        try_rotations();
        return best_;
    }

private:
    static Candidate blank(unsigned mode, IntLanes choice, unsigned selector) {
        const Lanes zero = splat(0), full = splat(255);
        const Ends<4> ends{{full, full, full, full}, {full, full, full, full}};
        return {zero,
                {splat(static_cast<float>(mode)), hn::ConvertTo(Floats(), choice), splat(static_cast<float>(selector))},
                {ends, ends, ends},
                {zero, zero, zero, zero},
                {zero, zero, zero, zero}};
    }

    static void keep_if_better(const Candidate& candidate, Candidate& best) {
        const Mask better = candidate.error < best.error;
        best.error = hn::Min(candidate.error, best.error);
        take_where(better, candidate.header, best.header);
        for (std::size_t subset = 0; subset < 3; ++subset)
            take_where(better, candidate.ends[subset], best.ends[subset]);
        take_where(better, candidate.color_rows, best.color_rows);
        take_where(better, candidate.alpha_rows, best.alpha_rows);
    }

    template <std::size_t N, class Round>
    Line<N> fit(const Subset<N>& subset, const Ends<N>& start, unsigned index_bits, std::optional<std::size_t> tested,
                const Round& round, bool polishes) const {
        Palette palette{splat(static_cast<float>((1U << index_bits) - 1)), 16, tested, cutoff_};
        Line<N> line = fit_line<Steps::bptc>(subset, start, palette, round, search_.passes);
        if (!polishes) return line;
        refit_line<Steps::bptc>(subset, start, palette, round, search_.passes, line);
        palette.compares_neighbours = true;
        keep_better(fit_line<Steps::bptc>(subset, line.ends, palette, round, 2), line);
        return line;
    }

    /// Adds a line through the first N channels to a candidate.
    template <std::size_t N>
    void add_line(const Subset<N>& subset, const bc7::Mode& mode, unsigned index_bits,
                  std::optional<std::size_t> tested, bool polishes, Ends<4>& ends, Candidate& candidate) const {
        ModeRounding round{mode, std::nullopt, polishes};
        if (mode.alpha_bits != 0 && alpha_ != Alpha::mixed) round.forced_p_bit = alpha_ == Alpha::opaque ? 1 : 0;
        const Line<N> line =
            fit(subset, principal_extent(subset, measure_spread(subset)), index_bits, tested, round, polishes);
        candidate.error += line.error;
        for (std::size_t y = 0; y < 4; ++y) candidate.color_rows[y] += line.rows[y];
        for (std::size_t k = 0; k < N; ++k) {
            ends.from[k] = line.ends.from[k];
            ends.to[k] = line.ends.to[k];
        }
    }

    /// Fits a mode in which all channels share their indices.
    template <std::size_t N>
    Candidate fit_subsets(unsigned mode_number, IntLanes partition, bool polishes) const {
        const bc7::Mode& mode = bc7::modes[mode_number];
        Candidate candidate = blank(mode_number, partition, 0);
        Plane members;
        for (unsigned subset = 0; subset < mode.subsets; ++subset) {
            if (mode.subsets > 1) find_members(mode.subsets, partition, subset, members);
            add_line<N>({channels_.data(), mode.subsets > 1 ? &members : nullptr}, mode, mode.first_index_bits, tested_,
                        polishes, candidate.ends[subset], candidate);
        }
        return candidate;
    }

    /// Fits mode 4 or 5, in which one channel has indices of its own.
    Candidate fit_rotated(unsigned mode_number, unsigned selector, IntLanes rotation, bool polishes) const {
        const bc7::Mode& mode = bc7::modes[mode_number];
        std::array<Plane, 4> rotated;
        rotated[alpha_channel] = channels_[alpha_channel];
        for (std::size_t k = 0; k < alpha_channel; ++k) {
            const Mask swaps = hn::RebindMask(Floats(), rotation == splat_int(static_cast<int>(k + 1)));
            for (std::size_t i = 0; i < 16; ++i) {
                rotated[k][i] = hn::IfThenElse(swaps, channels_[alpha_channel][i], channels_[k][i]);
                rotated[alpha_channel][i] = hn::IfThenElse(swaps, channels_[k][i], rotated[alpha_channel][i]);
            }
        }
        Candidate candidate = blank(mode_number, rotation, selector);
        add_line<3>({rotated.data()}, mode, mode.color_index_bits(selector), {}, polishes, candidate.ends[0],
                    candidate);
        const Ends<1> range = value_range(rotated[alpha_channel]);
        const Line<1> scalar = fit<1>({&rotated[alpha_channel]}, range, mode.alpha_index_bits(selector),
                                      tested_ ? std::optional<std::size_t>(0) : std::nullopt,
                                      ScalarRounding{range, Grid(mode.alpha_bits)}, polishes);
        candidate.error += scalar.error;
        candidate.alpha_rows = scalar.rows;
        candidate.ends[0].from[alpha_channel] = scalar.ends.from[0];
        candidate.ends[0].to[alpha_channel] = scalar.ends.to[0];
        return candidate;
    }

    template <std::size_t N>
    Candidate fit_mode(unsigned mode, unsigned selector, IntLanes choice, bool polishes) const {
        return bc7::modes[mode].rotation_bits != 0 ? fit_rotated(mode, selector, choice, polishes)
                                                   : fit_subsets<N>(mode, choice, polishes);
    }

    /// Tries a mode with its best ranked partitions or rotations.
    template <std::size_t N>
    void try_mode(unsigned mode, unsigned selector, const Ranking& ranking) {
        const std::size_t tries = std::min(search_.tries[mode], ranking.size());
        if (tries == 0) return;
        Candidate best = fit_mode<N>(mode, selector, ranking[0], false);
        for (std::size_t i = 1; i < tries; ++i) keep_if_better(fit_mode<N>(mode, selector, ranking[i], false), best);
        if (search_.polishes) keep_if_better(fit_mode<N>(mode, selector, to_ints(best.header[1]), true), best);
        keep_if_better(best, best_);
    }

    /// Tries one or two modes that have the same number of subsets.
    template <std::size_t N>
    void try_partitions(unsigned first_mode, unsigned second_mode) {
        const bc7::Mode &first = bc7::modes[first_mode], &second = bc7::modes[second_mode];
        Ranking first_ranking(search_.tries[first_mode]);
        Ranking second_ranking(second_mode == first_mode ? 0 : search_.tries[second_mode]);
        if (first_ranking.size() + second_ranking.size() == 0) return;
        const PartitionEstimator<N> estimator(channels_.data());
        for (unsigned number = 0; number < 64; ++number) {
            const Variation variation = estimator.variation({first.subsets, number});
            if (number >> first.partition_bits == 0)
                first_ranking.offer(number, expected_error(variation, first.first_index_bits));
            second_ranking.offer(number, expected_error(variation, second.first_index_bits));
        }
        try_mode<N>(first_mode, 0, first_ranking);
        try_mode<N>(second_mode, 0, second_ranking);
    }

    /// A tested channel always gets the indices of its own. Mode 5 then starts from its extremes, and cannot fail.
    void try_rotations() {
        const Spread<4> spread = measure_spread<4>({channels_.data()});
        Ranking ranking(tested_ ? 1 : std::max(search_.tries[4], search_.tries[5]));
        for (unsigned rotation = 0; rotation < 4; ++rotation) {
            const std::size_t apart = bc7::rotated_channel(rotation);
            if (tested_ && apart != *tested_) continue;
            std::array<Color<3>, 3> products;
            for (std::size_t k = 0; k < 3; ++k) {
                for (std::size_t j = 0; j <= k; ++j)
                    products[k][j] = spread.products[k == apart ? alpha_channel : k][j == apart ? alpha_channel : j];
            }
            ranking.offer(rotation, variation_of<3>(products).off_line);
        }
        try_mode<3>(5, 0, ranking);
        try_mode<3>(4, 0, ranking);
        try_mode<3>(4, 1, ranking);
    }

    std::array<Plane, 4> channels_;
    Candidate best_;
    Alpha alpha_;
    Search search_;
    std::optional<std::size_t> tested_;
    float cutoff_;
};

IntLanes as_texel(const Color<4>& color) {
    IntLanes word = to_ints(color[0]);
    for (std::size_t k = 1; k < 4; ++k)
        word = hn::Or(word, hn::ShiftLeftSame(to_ints(color[k]), static_cast<int>(8 * k)));
    return word;
}

void write_blocks(const Candidate& best, std::span<const std::size_t> numbers, std::span<char> bytes) {
    const std::array header{to_numbers(best.header[0]), to_numbers(best.header[1]), to_numbers(best.header[2])};
    const LaneIndices color_indices(best.color_rows), alpha_indices(best.alpha_rows);
    std::array<Numbers, 6> endpoints;
    for (std::size_t subset = 0; subset < 3; ++subset) {
        endpoints[2 * subset] = to_numbers(as_texel(best.ends[subset].from));
        endpoints[2 * subset + 1] = to_numbers(as_texel(best.ends[subset].to));
    }
    for (std::size_t lane = 0; lane < numbers.size(); ++lane) {
        bc7::Block block{.mode = static_cast<unsigned>(header[0][lane]),
                         .selector = static_cast<unsigned>(header[2][lane]),
                         .color_indices = color_indices[lane],
                         .alpha_indices = alpha_indices[lane]};
        (bc7::modes[block.mode].subsets > 1 ? block.partition : block.rotation) =
            static_cast<unsigned>(header[1][lane]);
        for (std::size_t i = 0; i < endpoints.size(); ++i)
            block.endpoints[i] = std::bit_cast<Texel>(endpoints[i][lane]);
        bc7::pack(block, &bytes[numbers[lane] * bptc::block_bytes]);
    }
}

Alpha alpha_of(std::span<const Texel, 16> block) {
    unsigned sum = 0;
    for (const Texel& texel : block) sum += texel[alpha_channel];
    return sum == 16 * 255 ? Alpha::opaque : sum == 0 ? Alpha::clear : Alpha::mixed;
}

void encode_bc7_blocks(std::span<const Texel> texels, const EncodeOptions& options, std::span<char> bytes) {
    std::array<std::vector<std::size_t>, 3> by_alpha;
    for (std::size_t i = 0; i < texels.size() / 16; ++i) {
        const std::span<const Texel, 16> block = texels.subspan(16 * i).first<16>();
        if (const std::optional<bc7::Block> exact = bc7::exact_block(block)) {
            bc7::pack(*exact, &bytes[i * bptc::block_bytes]);
        } else {
            by_alpha[static_cast<std::size_t>(alpha_of(block))].push_back(i);
        }
    }
    for (const Alpha alpha : {Alpha::opaque, Alpha::clear, Alpha::mixed}) {
        const std::span<const std::size_t> all = by_alpha[static_cast<std::size_t>(alpha)];
        for (std::size_t first = 0; first < all.size(); first += lane_count) {
            const std::span<const std::size_t> numbers = all.subspan(first, std::min(lane_count, all.size() - first));
            Words words;
            load_blocks(texels, numbers, words);
            write_blocks(Bc7Encoder(words, alpha, options).encode(), numbers, bytes);
        }
    }
}

}  // namespace
}  // namespace kiln::offline::HWY_NAMESPACE::blocks
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::offline {

void encode_bc7(std::span<const Texel> texels, const EncodeOptions& options, std::span<char> blocks) {
#if HWY_TARGETS & HWY_AVX2
    if (runs_avx2(options.instructions)) return N_AVX2::blocks::encode_bc7_blocks(texels, options, blocks);
#endif
    HWY_STATIC_DISPATCH(blocks::encode_bc7_blocks)(texels, options, blocks);
}

}  // namespace kiln::offline
#endif
