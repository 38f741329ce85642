// Ranks the partitions of BC6H and BC7 by an estimate of their error, which needs only sums over each subset.
// Highway includes this file once for each instruction set.
#if defined(KILN_CODECS_PARTITIONS) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_CODECS_PARTITIONS
#undef KILN_CODECS_PARTITIONS
#else
#define KILN_CODECS_PARTITIONS
#endif

#include <bit>

#include "codecs/bptc.hpp"
#include "codecs/line_fit-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::offline::HWY_NAMESPACE::blocks {
namespace {

/// A sum of squares about a mean, in two parts.
struct Variation {
    Lanes total;
    Lanes off_line;  ///< What no line can follow: the sum of all eigenvalues but the largest.
};

/// Takes the lower half of a matrix of products. The result is close while one eigenvalue dominates.
template <std::size_t N>
HWY_INLINE Variation variation_of(const std::array<Color<N>, N>& products) {
    Lanes trace = products[0][0], minors = splat(0);
    for (std::size_t k = 1; k < N; ++k) {
        minors += trace * products[k][k];
        trace += products[k][k];
        for (std::size_t j = 0; j < k; ++j) minors -= products[k][j] * products[k][j];
    }
    const Lanes inverse = quotient(splat(1), trace), first = minors * inverse;
    return {trace, first + first * first * inverse};
}

/// Returns the error to expect from a line with indices of this size.
HWY_INLINE Lanes expected_error(const Variation& variation, unsigned index_bits) {
    const auto steps = static_cast<float>((1U << index_bits) - 1);
    return variation.off_line + variation.total * splat(0.45F / (steps * steps));
}

/// The best few of up to 64 choices, for each lane.
class Ranking {
public:
    static constexpr std::size_t capacity = 8;

    HWY_INLINE explicit Ranking(std::size_t size) : size_(size) {
        for (std::size_t i = 0; i < size_; ++i) keys_[i] = splat_int(0x7FFFFFFF);
    }

    HWY_INLINE void offer(unsigned choice, Lanes error) {
        // Floats that are not negative sort as integers do, and the lowest bits can carry the choice.
        IntLanes key =
            hn::Or(hn::And(hn::BitCast(Ints(), hn::Abs(error)), splat_int(~63)), splat_int(static_cast<int>(choice)));
        for (std::size_t i = 0; i < size_; ++i) {
            const IntLanes worse = hn::Max(key, keys_[i]);
            keys_[i] = hn::Min(key, keys_[i]);
            key = worse;
        }
    }

    std::size_t size() const { return size_; }
    HWY_INLINE IntLanes operator[](std::size_t place) const { return hn::And(keys_[place], splat_int(63)); }

private:
    std::array<IntLanes, capacity> keys_;
    std::size_t size_;
};

/// For two and for three subsets, each partition and each subset: a bit for each of the subset's texels.
inline constexpr auto subset_masks = [] {
    std::array<std::array<std::array<std::uint16_t, 3>, 64>, 2> masks{};
    for (unsigned i = 0; i < 2 * 64 * 16; ++i) {
        const bptc::Partition partition{2 + i / 1024, i / 16 % 64};
        masks[i / 1024][partition.number][partition.subset_of(i % 16)] |= static_cast<std::uint16_t>(1U << i % 16);
    }
    return masks;
}();

/// Holds the sums for every choice of texels from each row, so that any subset's sums take three additions.
template <std::size_t N>
class PartitionEstimator {
public:
    explicit PartitionEstimator(const Plane* channels) {
        Color<N> origin;  // Near the texels, so that their products keep their precision.
        for (std::size_t k = 0; k < N; ++k) origin[k] = channels[k][5];
        for (std::size_t y = 0; y < 4; ++y) {
            for (Lanes& sum : rows_[y][0]) sum = splat(0);
            for (std::size_t x = 0; x < 4; ++x) {
                const Color<N> offset = offset_of<N>({channels}, 4 * y + x, origin);
                Sums own;
                for (std::size_t k = 0; k < N; ++k) {
                    own[k] = offset[k];
                    for (std::size_t j = 0; j <= k; ++j) own[product(k, j)] = offset[k] * offset[j];
                }
                const std::size_t bit = std::size_t{1} << x;
                for (std::size_t others = 0; others < bit; ++others) {
                    for (std::size_t i = 0; i < own.size(); ++i)
                        rows_[y][bit + others][i] = rows_[y][others][i] + own[i];
                }
            }
        }
    }

    /// Returns the variation that is left when each subset has a line of its own.
    Variation variation(bptc::Partition partition) const {
        Variation sum{splat(0), splat(0)};
        for (unsigned subset = 0; subset < partition.subsets; ++subset) {
            const Variation part = variation_in(subset_masks[partition.subsets - 2][partition.number][subset]);
            sum = {sum.total + part.total, sum.off_line + part.off_line};
        }
        return sum;
    }

private:
    /// Each channel's sum, and then each product's.
    using Sums = std::array<Lanes, N + N*(N + 1) / 2>;

    static constexpr std::size_t product(std::size_t k, std::size_t j) { return N + k * (k + 1) / 2 + j; }

    HWY_INLINE Variation variation_in(unsigned mask) const {
        static constexpr std::array<float, 16> inverses{0,         1,         1.0F / 2,  1.0F / 3, 1.0F / 4,  1.0F / 5,
                                                        1.0F / 6,  1.0F / 7,  1.0F / 8,  1.0F / 9, 1.0F / 10, 1.0F / 11,
                                                        1.0F / 12, 1.0F / 13, 1.0F / 14, 1.0F / 15};
        const Sums &a = rows_[0][mask & 15], &b = rows_[1][mask >> 4 & 15], &c = rows_[2][mask >> 8 & 15],
                   &d = rows_[3][mask >> 12];
        Sums sums;
        for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = (a[i] + b[i]) + (c[i] + d[i]);
        std::array<Color<N>, N> products;
        for (std::size_t k = 0; k < N; ++k) {
            const Lanes mean = sums[k] * splat(inverses[hwy::PopCount(mask)]);
            for (std::size_t j = 0; j <= k; ++j) products[k][j] = sums[product(k, j)] - mean * sums[j];
        }
        return variation_of<N>(products);
    }

    std::array<std::array<Sums, 16>, 4> rows_;
};

/// Marks the texels of one subset of each lane's partition.
HWY_INLINE void find_members(unsigned subsets, IntLanes partition, unsigned subset, Plane& members) {
    Numbers masks = to_numbers(partition);
    for (std::int32_t& mask : masks) mask = subset_masks[subsets - 2][static_cast<std::size_t>(mask)][subset];
    const IntLanes bits = hn::LoadU(Ints(), masks.data());
    for (std::size_t i = 0; i < 16; ++i) members[i] = bit_field(bits, static_cast<int>(i), 1);
}

/// Joins the rows of a Line whose radix is 16.
class LaneIndices {
public:
    HWY_INLINE explicit LaneIndices(const std::array<Lanes, 4>& rows)
        : rows_{to_numbers(rows[0]), to_numbers(rows[1]), to_numbers(rows[2]), to_numbers(rows[3])} {}

    bptc::Indices operator[](std::size_t lane) const {
        bptc::Indices indices = 0;
        for (std::size_t y = 0; y < 4; ++y) indices |= static_cast<bptc::Indices>(rows_[y][lane]) << (16 * y);
        return indices;
    }

private:
    std::array<Numbers, 4> rows_;
};

}  // namespace
}  // namespace kiln::offline::HWY_NAMESPACE::blocks
HWY_AFTER_NAMESPACE();

#endif
