// Digits are joined in pairs, fours and eights by multiplying and adding, as in Muła, "Parsing decimal numbers, part 2:
// SSE", 2014. Highway includes this file once for each instruction set: the build's baseline, and AVX2 on x86.
#include "common/shape_table.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <span>
#include <utility>

#include "base/instructions.hpp"

#include "base/highway_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/shape_table.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kiln::offline::HWY_NAMESPACE {
namespace {

using Reason = ShapeStop::Reason;

// AVX2, or NEON under any of its names.
#if HWY_TARGET == HWY_AVX2 || \
    (HWY_ARCH_ARM_A64 && HWY_MAX_BYTES == 16 && (HWY_TARGET & (HWY_SCALAR | HWY_SVE2_128)) == 0)

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::ScalableTag<std::uint8_t>;
using Words = hn::Repartition<std::uint32_t, Bytes>;
using Longs = hn::Repartition<std::uint64_t, Bytes>;
using Doubles = hn::Repartition<double, Bytes>;
using Block = hn::Full128<std::uint8_t>;
using FourWords = hn::Full128<std::uint32_t>;
constexpr std::size_t width = hn::MaxLanes(Bytes());

/// The 8 bytes at `first`, then the 8 at `second`.
HWY_INLINE hn::Vec<Block> load_halves(const std::uint8_t* first, const std::uint8_t* second) {
    const hn::Half<Block> half;
    return hn::Combine(Block(), hn::LoadU(half, second), hn::LoadU(half, first));
}

HWY_INLINE hn::Vec<Bytes> pick_digits(hn::Vec<Bytes> text, const std::uint8_t* order) {
    return hn::TableLookupBytesOr0(hn::And(text, hn::Set(Bytes(), 0x0F)), hn::Load(Bytes(), order));
}

#if HWY_TARGET == HWY_AVX2

// Highway 1.0 has no name for these multiplications.
HWY_INLINE __m256i join_fours(hn::Vec<Bytes> digits) {
    return _mm256_madd_epi16(_mm256_maddubs_epi16(digits.raw, _mm256_set1_epi16(0x010A)), _mm256_set1_epi32(0x10064));
}

/// The value of each 8 digits: in each block, the two of `a` and then the two of `b`.
HWY_INLINE hn::Vec<Words> join_eights(hn::Vec<Bytes> a, hn::Vec<Bytes> b) {
    return {_mm256_madd_epi16(_mm256_packus_epi32(join_fours(a), join_fours(b)), _mm256_set1_epi32(0x12710))};
}

/// The digits of decimal `i`, and in the next block those of decimal `i + 2`.
HWY_INLINE hn::Vec<Bytes> decimal_digits(const std::uint8_t* line, const NumberGroup& group, std::size_t i) {
    const auto text = hn::Combine(Bytes(), hn::LoadU(Block(), line + group.offsets[i + 2]),
                                  hn::LoadU(Block(), line + group.offsets[i]));
    return pick_digits(text, &group.order[32 * i]);
}

HWY_INLINE hn::Vec<FourWords> join_naturals(hn::Vec<Block> a, hn::Vec<Block> b, const NumberGroup& group) {
    const __m256i fours = join_fours(pick_digits(hn::Combine(Bytes(), b, a), group.order.data()));
    const __m128i packed = _mm_packus_epi32(_mm256_castsi256_si128(fours), _mm256_extracti128_si256(fours, 1));
    return {_mm_madd_epi16(packed, _mm_set1_epi32(0x12710))};
}

#else

HWY_INLINE hn::Vec<Words> join_fours(hn::Vec<Bytes> digits) {
    const hn::Repartition<std::uint16_t, Bytes> shorts;
    const auto pairs = hn::ShiftRight<8>(hn::BitCast(shorts, digits) * hn::Set(shorts, 10 * 0x100 + 1));
    return hn::ShiftRight<16>(hn::BitCast(Words(), pairs) * hn::Set(Words(), 100 * 0x10000 + 1));
}

HWY_INLINE hn::Vec<Words> join_eights(hn::Vec<Bytes> a, hn::Vec<Bytes> b) {
    const auto first = join_fours(a), second = join_fours(b);
    return hn::ConcatEven(Words(), second, first) * hn::Set(Words(), 10'000) + hn::ConcatOdd(Words(), second, first);
}

HWY_INLINE hn::Vec<Bytes> decimal_digits(const std::uint8_t* line, const NumberGroup& group, std::size_t i) {
    return pick_digits(hn::LoadU(Block(), line + group.offsets[i]), &group.order[32 * (i % 2) + 16 * (i / 2)]);
}

HWY_INLINE hn::Vec<FourWords> join_naturals(hn::Vec<Block> a, hn::Vec<Block> b, const NumberGroup& group) {
    return join_eights(pick_digits(a, &group.order[0]), pick_digits(b, &group.order[16]));
}

#endif

/// Returns false if a number is forbidden.
HWY_INLINE bool read_naturals(const std::uint8_t* line, const NumberGroup& group, void* to) {
    const auto numbers = join_naturals(load_halves(line + group.offsets[0], line + group.offsets[1]),
                                       load_halves(line + group.offsets[2], line + group.offsets[3]), group);
    hn::StoreU(numbers, FourWords(), static_cast<std::uint32_t*>(to));
    return hn::AllFalse(FourWords(), numbers == hn::Load(FourWords(), group.forbidden.data()));
}

/// Where both of a number's bounds round to one float, that float is the nearest. Returns false where they do not.
HWY_INLINE bool read_decimals(const std::uint8_t* line, const NumberGroup& group, void* to) {
    const hn::Rebind<float, Doubles> floats;
    const auto large = hn::Set(Doubles(), 0x1p52);  // Its last bit counts one, so adding an integer's bits converts it.
    bool sure = true;
    for (std::size_t i = 0; i < 4; i += width / sizeof(double)) {
        const auto eights = join_eights(decimal_digits(line, group, i), decimal_digits(line, group, i + 1));
        const auto sixteens =
            hn::MulEven(eights, hn::Set(Words(), 100'000'000)) + hn::ShiftRight<32>(hn::BitCast(Longs(), eights));
        const auto digits = hn::Or(hn::BitCast(Doubles(), sixteens), large) - large;
        const auto low = hn::DemoteTo(floats, digits * hn::Load(Doubles(), &group.low[i]));
        const auto high =
            hn::DemoteTo(floats, (digits + hn::Load(Doubles(), &group.cut[i])) * hn::Load(Doubles(), &group.high[i]));
        hn::StoreU(low, floats, static_cast<float*>(to) + i);
        sure &= hn::AllTrue(floats, low == high);
    }
    return sure;
}

/// Consecutive lines of one shape.
struct Stretch {
    const LineShape* shape;
    const NumberGroup* groups;
    std::size_t lines;
};

/// Reads one group of each line. Returns the number of lines before the first that is hard.
HWY_INLINE std::size_t read_group(const std::uint8_t* line, std::size_t length, std::size_t lines,
                                  const NumberGroup& HWY_RESTRICT group, std::byte* HWY_RESTRICT to) {
    std::size_t i = 0;
    if (group.is_decimal) {
        for (; i < lines && HWY_LIKELY(read_decimals(line, group, to)); ++i, line += length) to += group.stride;
    } else {
        for (; i < lines && HWY_LIKELY(read_naturals(line, group, to)); ++i, line += length) to += group.stride;
    }
    return i;
}

/// Adds a stretch to the run. Returns false if a hard line cut it short.
HWY_INLINE bool read_stretch(const Stretch& stretch, LineRun& run) {
    const LineShape& shape = *stretch.shape;
    const std::span groups(stretch.groups, shape.group_count);
    std::size_t lines = stretch.lines;
    // Backwards, because a stream's last group spills into the place of the next line's first.
    for (std::size_t i = groups.size(); i-- > 0;) {
        lines = read_group(reinterpret_cast<const std::uint8_t*>(run.next), shape.length, lines, groups[i],
                           static_cast<std::byte*>(run.streams[groups[i].stream]) + groups[i].start);
    }
    if (lines == 0) return false;
    for (const NumberGroup& group : groups)
        run.streams[group.stream] = static_cast<std::byte*>(run.streams[group.stream]) + lines * group.bytes;
    std::fill_n(&run.notes[run.lines], lines, shape.note);
    run.next += lines * shape.length;
    run.lines += lines;
    run.forms &= shape.forms;
    return lines == stretch.lines;
}

HWY_INLINE bool has_shape(const std::uint8_t* line, const LineShape& shape) {
    auto excess = hn::Zero(Bytes());
    const auto check = [&](std::size_t first) HWY_ATTR {
        for (std::size_t i = first; i < first + 64; i += width) {
            const auto above = hn::LoadU(Bytes(), line + i) - hn::Load(Bytes(), &shape.lowest[i]);
            excess = hn::Or(excess, hn::SaturatedSub(above, hn::Load(Bytes(), &shape.range[i])));
        }
    };
    check(0);
    if (shape.length > 64) check(64);
    return hn::AllTrue(Bytes(), excess == hn::Zero(Bytes()));
}

template <class Mask>
HWY_INLINE std::uint64_t bits_of(Mask mask) {
    std::array<std::uint8_t, 8> bytes{};
    hn::StoreMaskBits(hn::RebindToSigned<Bytes>(), mask, bytes.data());
    return std::bit_cast<std::uint64_t>(bytes);
}

struct Outline {
    std::size_t length;  ///< 0 for a line that is too long.
    std::uint64_t key;   ///< Of where the line's digits are.
};

HWY_INLINE Outline outline_of(const std::uint8_t* line) {
    const hn::RebindToSigned<Bytes> chars;
    std::uint64_t key = std::uint64_t{line[1]} << 32;  // "v -1" and "vn 1" have their digits in the same places.
    for (std::size_t first = 0; first < longest_shaped_line; first += 64) {
        std::uint64_t ends = 0, others = 0;
        for (std::size_t i = 0; i < 64; i += width) {
            const auto text = hn::BitCast(chars, hn::LoadU(Bytes(), line + first + i));
            ends |= bits_of(text == hn::Set(chars, '\n')) << i;
            others |= bits_of(text + hn::Set(chars, 128 - '0') > hn::Set(chars, -128 + 9)) << i;
        }
        key = (key + (others & (ends ^ (ends - 1)))) * 0x9E3779B97F4A7C15;
        if (ends != 0) return {first + static_cast<std::size_t>(std::countr_zero(ends)) + 1, key};
        key ^= key >> 32;
    }
    return {0, 0};
}

/// Returns null, and says why, if the line has no shape in the table.
HWY_INLINE const LineShape* find_shape(const ShapeTable& table, const std::uint8_t* line, Outline outline,
                                       ShapeStop& stop) {
    const std::size_t home = outline.key >> (64 - ShapeTable::slot_bits);
    for (std::size_t slot = home; outline.length != 0 && slot < home + ShapeTable::probes; ++slot) {
        if (HWY_UNLIKELY(table.slots[slot] == 0)) {
            stop = {Reason::unknown_shape, outline.length, slot};
            return nullptr;
        }
        const LineShape& shape = table.shapes[table.slots[slot] - 1U];
        if (HWY_LIKELY(has_shape(line, shape))) return &shape;
    }
    stop = {Reason::hard_line};
    return nullptr;
}

/// Finds the shapes of up to `most` lines after the run, and returns the end of their stretches. `stop` is set if the
/// run can go no further.
HWY_INLINE Stretch* find_stretches(const ShapeTable& table, const LineRun& run, const char* end, std::size_t most,
                                   Stretch* stretch, std::optional<ShapeStop>& stop) {
    constexpr std::size_t repeats_to_expect = 3;
    const auto* line = reinterpret_cast<const std::uint8_t*>(run.next);
    const auto* const last = reinterpret_cast<const std::uint8_t*>(end - shape_reach);
    std::uint32_t forms = run.forms;
    const LineShape* previous = nullptr;
    ShapeStop why{Reason::run_ended};
    for (std::size_t repeats = 0; most > 0 && line <= last; ++stretch) {
        // The outline's length, not the shape's, lets the processor start on the next line while it looks this one up.
        const Outline outline = outline_of(line);
        const LineShape* const shape = find_shape(table, line, outline, why);
        if (shape == nullptr || (forms & shape->forms) == 0) break;
        forms &= shape->forms;
        repeats = (repeats + 1) * static_cast<std::size_t>(shape == std::exchange(previous, shape));
        std::size_t lines = 1;
        line += outline.length;
        if (repeats >= repeats_to_expect) {
            for (; lines < most && line <= last && has_shape(line, *shape); ++lines) line += outline.length;
        }
        *stretch = {shape, table.groups.data() + shape->first_group, lines};
        most -= lines;
    }
    if (most > 0) stop = why;
    return stretch;
}

// Finding and reading are loops apart, so that neither waits for the other. The batches grow from a small one, since a
// hard line wastes what was found after it.
ShapeStop read_lines(const ShapeTable& table, LineRun& run, const char* end) {
    std::array<Stretch, LineRun::max_lines> stretches;
    std::optional<ShapeStop> stop;
    for (std::size_t batch = 32; !stop && run.lines < run.most; batch = LineRun::max_lines) {
        const Stretch* const found =
            find_stretches(table, run, end, std::min(batch, run.most - run.lines), stretches.data(), stop);
        for (const Stretch* stretch = stretches.data(); stretch != found; ++stretch) {
            if (!read_stretch(*stretch, run)) return {Reason::hard_line};
        }
    }
    return stop.value_or(ShapeStop{Reason::run_ended});
}

#else

[[maybe_unused]] ShapeStop read_lines(const ShapeTable&, LineRun&, const char*) {
    return {Reason::hard_line};
}

#endif

}  // namespace
}  // namespace kiln::offline::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::offline {

ShapeStop read_known_shapes(const ShapeTable& table, LineRun& run, const char* end) {
    if (static_cast<std::size_t>(end - run.next) < shape_reach) return {ShapeStop::Reason::run_ended};
#if HWY_TARGETS & HWY_AVX2
    if (runs_avx2(Instructions::best)) return N_AVX2::read_lines(table, run, end);
#endif
    return HWY_STATIC_DISPATCH(read_lines)(table, run, end);
}

}  // namespace kiln::offline
#endif
