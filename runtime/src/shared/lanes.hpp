// A SIMD vector of four floats: SSE2 on x86-64, NEON on 64-bit Arm, or else scalar code. All give the same bits.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

#if (defined(__SSE2__) || defined(_M_X64)) && !defined(KILN_PLAIN_LANES)
#define KILN_SSE2_LANES
#include <emmintrin.h>
#elif defined(__aarch64__) && (defined(__clang__) || __GNUC__ >= 12) && !defined(KILN_PLAIN_LANES)
#define KILN_NEON_LANES
#include <arm_neon.h>
#endif

// For the steps of an inner loop, whose vectors would go through memory if a compiler made a call of one.
#ifdef _MSC_VER
#define KILN_INLINE __forceinline
#else
#define KILN_INLINE [[gnu::always_inline]] inline
#endif

namespace kiln::format {

#ifdef KILN_SSE2_LANES

struct Lanes {
    __m128 v;

    static Lanes all(float value) { return {_mm_set1_ps(value)}; }
    static Lanes of(float a, float b, float c, float d) { return {_mm_setr_ps(a, b, c, d)}; }
    static Lanes load(const void* from) { return {_mm_loadu_ps(static_cast<const float*>(from))}; }
    void store(void* to) const { _mm_storeu_ps(static_cast<float*>(to), v); }

    /// Gathers four 32-bit words, masks them to integers below 2^31, and converts them to floats.
    static Lanes fetch(const std::byte* from, const std::uint32_t* offsets, const std::uint32_t* masks) {
        const auto word = [&](int i) {
            int value = 0;
            std::memcpy(&value, from + offsets[i], sizeof value);
            return _mm_cvtsi32_si128(value);
        };
        const __m128i words =
            _mm_unpacklo_epi64(_mm_unpacklo_epi32(word(0), word(1)), _mm_unpacklo_epi32(word(2), word(3)));
        return {_mm_cvtepi32_ps(_mm_and_si128(words, _mm_loadu_si128(reinterpret_cast<const __m128i*>(masks))))};
    }

    /// Returns lanes A and B of this vector, then C and D of `other`.
    template <int A, int B, int C, int D>
    Lanes pick(Lanes other) const {
        return {_mm_shuffle_ps(v, other.v, _MM_SHUFFLE(D, C, B, A))};
    }
    float first() const { return _mm_cvtss_f32(v); }
    Lanes last_only() const { return {_mm_and_ps(v, _mm_castsi128_ps(_mm_set_epi32(-1, 0, 0, 0)))}; }

    Lanes operator+(Lanes other) const { return {_mm_add_ps(v, other.v)}; }
    Lanes operator-(Lanes other) const { return {_mm_sub_ps(v, other.v)}; }
    Lanes operator*(Lanes other) const { return {_mm_mul_ps(v, other.v)}; }
    Lanes operator/(Lanes other) const { return {_mm_div_ps(v, other.v)}; }
    /// Where `other` is no number, this and lesser() return this vector's lane.
    Lanes greater(Lanes other) const { return {_mm_max_ps(other.v, v)}; }
    Lanes lesser(Lanes other) const { return {_mm_min_ps(other.v, v)}; }
    Lanes root() const { return {_mm_sqrt_ps(v)}; }
    /// Rounds towards zero. The lanes must fit in 32-bit integers.
    Lanes truncated() const { return {_mm_cvtepi32_ps(_mm_cvttps_epi32(v))}; }
    /// Negates the lanes in which `other` has its sign bit set.
    Lanes times_sign(Lanes other) const {
        return {_mm_xor_ps(v, _mm_and_ps(other.v, _mm_castsi128_ps(_mm_set1_epi32(INT32_MIN))))};
    }
    /// Returns `a` in the lanes where this vector is above 0, and `b` in the others.
    Lanes choose(Lanes a, Lanes b) const {
        const __m128 above = _mm_cmpgt_ps(v, _mm_setzero_ps());
        return {_mm_or_ps(_mm_and_ps(above, a.v), _mm_andnot_ps(above, b.v))};
    }
    bool any_positive() const { return _mm_movemask_ps(_mm_cmpgt_ps(v, _mm_setzero_ps())) != 0; }
};

#elif defined(KILN_NEON_LANES)

struct Lanes {
    float32x4_t v;

    static Lanes all(float value) { return {vdupq_n_f32(value)}; }
    static Lanes of(float a, float b, float c, float d) { return {float32x4_t{a, b, c, d}}; }
    static Lanes load(const void* from) {
        Lanes lanes{};
        std::memcpy(&lanes.v, from, sizeof lanes.v);
        return lanes;
    }
    void store(void* to) const { std::memcpy(to, &v, sizeof v); }

    static Lanes fetch(const std::byte* from, const std::uint32_t* offsets, const std::uint32_t* masks) {
        const auto word = [&](int i) {
            std::uint32_t value = 0;
            std::memcpy(&value, from + offsets[i], sizeof value);
            return value;
        };
        return {vcvtq_f32_u32(uint32x4_t{word(0), word(1), word(2), word(3)} & vld1q_u32(masks))};
    }

    template <int A, int B, int C, int D>
    Lanes pick(Lanes other) const {
        return {__builtin_shufflevector(v, other.v, A, B, C + 4, D + 4)};
    }
    float first() const { return vgetq_lane_f32(v, 0); }
    Lanes last_only() const { return {vcopyq_laneq_f32(vdupq_n_f32(0), 3, v, 3)}; }

    Lanes operator+(Lanes other) const { return {vaddq_f32(v, other.v)}; }
    Lanes operator-(Lanes other) const { return {vsubq_f32(v, other.v)}; }
    Lanes operator*(Lanes other) const { return {vmulq_f32(v, other.v)}; }
    Lanes operator/(Lanes other) const { return {vdivq_f32(v, other.v)}; }
    // NEON's own maximum and minimum differ from SSE2's for NaN and for -0.
    Lanes greater(Lanes other) const { return {vbslq_f32(vcgtq_f32(other.v, v), other.v, v)}; }
    Lanes lesser(Lanes other) const { return {vbslq_f32(vcltq_f32(other.v, v), other.v, v)}; }
    Lanes root() const { return {vsqrtq_f32(v)}; }
    Lanes truncated() const { return {vcvtq_f32_s32(vcvtq_s32_f32(v))}; }
    Lanes times_sign(Lanes other) const {
        const uint32x4_t signs = vreinterpretq_u32_f32(other.v) & vdupq_n_u32(0x80000000);
        return {vreinterpretq_f32_u32(vreinterpretq_u32_f32(v) ^ signs)};
    }
    Lanes choose(Lanes a, Lanes b) const { return {vbslq_f32(vcgtzq_f32(v), a.v, b.v)}; }
    bool any_positive() const { return vmaxvq_u32(vcgtzq_f32(v)) != 0; }
};

#else

struct Lanes {
    std::array<float, 4> v;

    static Lanes all(float value) { return {{value, value, value, value}}; }
    static Lanes of(float a, float b, float c, float d) { return {{a, b, c, d}}; }
    static Lanes load(const void* from) {
        Lanes lanes{};
        std::memcpy(&lanes, from, sizeof lanes);
        return lanes;
    }
    void store(void* to) const { std::memcpy(to, this, sizeof *this); }

    static Lanes fetch(const std::byte* from, const std::uint32_t* offsets, const std::uint32_t* masks) {
        const auto word = [&](int i) {
            std::uint32_t value = 0;
            std::memcpy(&value, from + offsets[i], sizeof value);
            return static_cast<float>(value & masks[i]);
        };
        return {{word(0), word(1), word(2), word(3)}};
    }

    template <int A, int B, int C, int D>
    Lanes pick(Lanes other) const {
        return {{v[A], v[B], other.v[C], other.v[D]}};
    }
    float first() const { return v[0]; }
    Lanes last_only() const { return {{0, 0, 0, v[3]}}; }

    Lanes operator+(Lanes b) const { return {{v[0] + b.v[0], v[1] + b.v[1], v[2] + b.v[2], v[3] + b.v[3]}}; }
    Lanes operator-(Lanes b) const { return {{v[0] - b.v[0], v[1] - b.v[1], v[2] - b.v[2], v[3] - b.v[3]}}; }
    Lanes operator*(Lanes b) const { return {{v[0] * b.v[0], v[1] * b.v[1], v[2] * b.v[2], v[3] * b.v[3]}}; }
    Lanes operator/(Lanes b) const { return {{v[0] / b.v[0], v[1] / b.v[1], v[2] / b.v[2], v[3] / b.v[3]}}; }
    Lanes greater(Lanes b) const {
        return each([&](std::size_t i) { return b.v[i] > v[i] ? b.v[i] : v[i]; });
    }
    Lanes lesser(Lanes b) const {
        return each([&](std::size_t i) { return b.v[i] < v[i] ? b.v[i] : v[i]; });
    }
    Lanes root() const {
        return each([&](std::size_t i) { return std::sqrt(v[i]); });
    }
    Lanes truncated() const {
        return each([&](std::size_t i) { return static_cast<float>(static_cast<std::int32_t>(v[i])); });
    }
    Lanes times_sign(Lanes b) const {
        return each([&](std::size_t i) { return std::signbit(b.v[i]) ? -v[i] : v[i]; });
    }
    Lanes choose(Lanes a, Lanes b) const {
        return each([&](std::size_t i) { return v[i] > 0 ? a.v[i] : b.v[i]; });
    }
    bool any_positive() const { return v[0] > 0 || v[1] > 0 || v[2] > 0 || v[3] > 0; }

    template <class Function>
    static Lanes each(Function lane) {
        return {{lane(0), lane(1), lane(2), lane(3)}};
    }
};

#endif

template <int A, int B, int C, int D>
Lanes swizzle(Lanes lanes) {
    return lanes.pick<A, B, C, D>(lanes);
}

inline float dot(Lanes a, Lanes b) {
    const Lanes products = a * b;
    const Lanes pairs = products + swizzle<1, 0, 3, 2>(products);
    return (pairs + swizzle<2, 3, 0, 1>(pairs)).first();
}

inline void transpose(Lanes& a, Lanes& b, Lanes& c, Lanes& d) {
    const Lanes ab_low = a.pick<0, 1, 0, 1>(b), ab_high = a.pick<2, 3, 2, 3>(b);
    const Lanes cd_low = c.pick<0, 1, 0, 1>(d), cd_high = c.pick<2, 3, 2, 3>(d);
    a = ab_low.pick<0, 2, 0, 2>(cd_low);
    b = ab_low.pick<1, 3, 1, 3>(cd_low);
    c = ab_high.pick<0, 2, 0, 2>(cd_high);
    d = ab_high.pick<1, 3, 1, 3>(cd_high);
}

}  // namespace kiln::format
