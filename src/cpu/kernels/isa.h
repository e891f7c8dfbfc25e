/* The vectors of the instruction set that this build of the kernels is for, and the few operations
 * on them that C has no operator for. The generic forms serve SSE2 and NEON. */
#ifndef HALO_CPU_KERNELS_ISA_H
#define HALO_CPU_KERNELS_ISA_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "core/sampling.h"

#if defined(__AVX512F__)
#include <immintrin.h>
#define LANES 16
#define FOR_THIS_ISA(name) name##_avx512
#define X86(name) _mm512_##name
#define EACH_LANE(f, n)                                                                            \
    f(0, n), f(1, n), f(2, n), f(3, n), f(4, n), f(5, n), f(6, n), f(7, n), f(8, n), f(9, n),      \
        f(10, n), f(11, n), f(12, n), f(13, n), f(14, n), f(15, n)
typedef __m512i x86_vector;
#elif defined(__AVX2__)
#include <immintrin.h>
#define LANES 8
#define FOR_THIS_ISA(name) name##_avx2
#define X86(name) _mm256_##name
#define EACH_LANE(f, n) f(0, n), f(1, n), f(2, n), f(3, n), f(4, n), f(5, n), f(6, n), f(7, n)
typedef __m256i x86_vector;
#else
#ifdef __ARM_NEON
#include <arm_neon.h>
#endif
#define LANES 4
#define FOR_THIS_ISA(name) name##_baseline
#define EACH_LANE(f, n) f(0, n), f(1, n), f(2, n), f(3, n)
#endif

/* Whether long unrolled kernels repay the time that they take to build. */
#if defined(X86) || defined(__ARM_NEON)
constexpr bool FAST_ISA = true;
#else
constexpr bool FAST_ISA = false;
#endif

/* UNROLL is for loops whose count is a constant once their function is inlined, and UNROLL_BY_16
 * for those where it may be. Clang would unroll by a number too early, before it inlines. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#define UNROLL _Pragma("clang loop unroll(full)")
#define UNROLL_BY_16 UNROLL
#else
#define UNROLL _Pragma("GCC unroll 64")
#define UNROLL_BY_16 _Pragma("GCC unroll 16")
#endif
#define NO_UNROLL _Pragma("GCC unroll 1")

typedef float quad __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(4 * LANES)));
typedef int32_t ints __attribute__((vector_size(4 * LANES)));
typedef uint32_t unsigneds __attribute__((vector_size(4 * LANES)));
typedef uint16_t words __attribute__((vector_size(4 * LANES)));
typedef uint8_t bytes __attribute__((vector_size(4 * LANES)));

/* ---- Arithmetic ---- */

#ifdef X86
#define quad_fma _mm_fmadd_ps
#define floats_fma X86(fmadd_ps)
#define floats_negated_fma X86(fnmadd_ps)
#else
INLINE quad quad_fma(quad a, quad b, quad c)
{
    return (quad){ fmaf(a[0], b[0], c[0]), fmaf(a[1], b[1], c[1]), fmaf(a[2], b[2], c[2]),
                   fmaf(a[3], b[3], c[3]) };
}
#define floats_fma quad_fma
#define floats_negated_fma(a, b, c) quad_fma(-(a), b, c)
#endif

/* GCC would load a value again for each use, and unaligned loads are scarce. */
INLINE floats floats_in_register(floats value)
{
#ifdef X86
    __asm__("" : "+v"(value));
#endif
    return value;
}

/* Each lane is two signed words. Adds up their products. */
INLINE ints ints_dot_pairs(ints a, ints b)
{
#ifdef X86
    return (ints)X86(madd_epi16)((x86_vector)a, (x86_vector)b);
#else
    ints low_a = ((a & UINT16_MAX) ^ 0x8000) - 0x8000, low_b = ((b & UINT16_MAX) ^ 0x8000) - 0x8000;
    return low_a * low_b + (a >> 16) * (b >> 16);
#endif
}

/* Where either float is NaN, the result is b. */
#ifdef X86
#define floats_min X86(min_ps)
#define floats_max X86(max_ps)
#define words_min(a, b) ((words)X86(min_epu16)((x86_vector)(a), (x86_vector)(b)))
#define words_max(a, b) ((words)X86(max_epu16)((x86_vector)(a), (x86_vector)(b)))
#define bytes_min(a, b) ((bytes)X86(min_epu8)((x86_vector)(a), (x86_vector)(b)))
#define bytes_max(a, b) ((bytes)X86(max_epu8)((x86_vector)(a), (x86_vector)(b)))
#else
#define CHOOSE(mask, a, b) (((ints)(mask) & (ints)(a)) | (~(ints)(mask) & (ints)(b)))
#define floats_min(a, b) ((floats)CHOOSE((a) < (b), a, b))
#define floats_max(a, b) ((floats)CHOOSE((a) > (b), a, b))
#endif

#ifdef __ARM_NEON
#define words_min vminq_u16
#define words_max vmaxq_u16
#define bytes_min vminq_u8
#define bytes_max vmaxq_u8
#elif !defined(X86)
#define words_min(a, b) ((words)CHOOSE((a) < (b), a, b))
#define words_max(a, b) ((words)CHOOSE((a) > (b), a, b))
#define bytes_min(a, b) ((bytes)CHOOSE((a) < (b), a, b))
#define bytes_max(a, b) ((bytes)CHOOSE((a) > (b), a, b))
#endif

/* A bit for each lane, set also where either float is NaN. */
INLINE unsigned lanes_not_less(floats a, floats b)
{
#if LANES == 16
    return _mm512_cmp_ps_mask(a, b, _CMP_NLT_UQ);
#elif LANES == 8
    return _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_NLT_UQ));
#else
    ints bits = ~(a < b) & (ints){ 1, 2, 4, 8 };
    return bits[0] | bits[1] | bits[2] | bits[3];
#endif
}

/* ---- Moving lanes ---- */

#define LANE_FROM(i, first) ((i) + (first))
#define LANE_UNZIPPED(i, odd) (2 * (i) + (odd))
#define LANE_ZIPPED(i, half) ((i) / 2 + (i) % 2 * LANES + (half) * (LANES / 2))
#define QUAD_ZIPPED(i, half) ((i) / 4 * 4 + (i) % 4 / 2 + (i) % 2 * LANES + 2 * (half))
#define QUAD_HALVES(i, half) ((i) / 4 * 4 + (i) % 2 + (i) % 4 / 2 * LANES + 2 * (half))

/* LANES lanes of a followed by b, from the constant `first` on. */
INLINE floats floats_from(floats a, floats b, int first)
{
#ifdef __clang__
    floats lanes = a;
    UNROLL
    for (int i = 0; i < LANES; i++)
        lanes[i] = first + i < LANES ? a[first + i] : b[first + i - LANES];
    return lanes;
#else
    return (floats)__builtin_shuffle((ints)a, (ints)b, (ints){ EACH_LANE(LANE_FROM, first) });
#endif
}

/* Transposes each quad of lanes with those in the same place in the other vectors. AVX2 shuffles
 * cheaply only within a quad. */
INLINE void transpose_quads(floats v[4])
{
    floats low01 = __builtin_shufflevector(v[0], v[1], EACH_LANE(QUAD_ZIPPED, 0));
    floats high01 = __builtin_shufflevector(v[0], v[1], EACH_LANE(QUAD_ZIPPED, 1));
    floats low23 = __builtin_shufflevector(v[2], v[3], EACH_LANE(QUAD_ZIPPED, 0));
    floats high23 = __builtin_shufflevector(v[2], v[3], EACH_LANE(QUAD_ZIPPED, 1));
    v[0] = __builtin_shufflevector(low01, low23, EACH_LANE(QUAD_HALVES, 0));
    v[1] = __builtin_shufflevector(low01, low23, EACH_LANE(QUAD_HALVES, 1));
    v[2] = __builtin_shufflevector(high01, high23, EACH_LANE(QUAD_HALVES, 0));
    v[3] = __builtin_shufflevector(high01, high23, EACH_LANE(QUAD_HALVES, 1));
}

INLINE quad quad_load(const float *from)
{
    quad value;
    memcpy(&value, from, sizeof value);
    return value;
}

/* Lane i of vector p gets from[offsets[i] + p]. */
INLINE void floats_gather_fours(floats v[4], const float *from, const int *offsets)
{
    UNROLL
    for (int i = 0; i < 4; i++) {
        quad first = quad_load(from + offsets[i]);
#if LANES == 16
        v[i] =
            _mm512_insertf32x4(_mm512_castps128_ps512(first), quad_load(from + offsets[i + 4]), 1);
        v[i] = _mm512_insertf32x4(v[i], quad_load(from + offsets[i + 8]), 2);
        v[i] = _mm512_insertf32x4(v[i], quad_load(from + offsets[i + 12]), 3);
#elif LANES == 8
        v[i] = _mm256_set_m128(quad_load(from + offsets[i + 4]), first);
#else
        v[i] = first;
#endif
    }
    transpose_quads(v);
}

/* Deals consecutive values out like cards, so that lane i of vector p holds value 4i + p. */
INLINE void floats_deal(floats v[4])
{
#if LANES == 8
    floats a = v[0], b = v[1], c = v[2], d = v[3];
    v[0] = _mm256_permute2f128_ps(a, c, 0x20);
    v[1] = _mm256_permute2f128_ps(a, c, 0x31);
    v[2] = _mm256_permute2f128_ps(b, d, 0x20);
    v[3] = _mm256_permute2f128_ps(b, d, 0x31);
    transpose_quads(v);
#else
    for (int round = 0; round < 2; round++) {
        floats a = v[0], b = v[1], c = v[2], d = v[3];
        v[0] = __builtin_shufflevector(a, b, EACH_LANE(LANE_UNZIPPED, 0));
        v[1] = __builtin_shufflevector(c, d, EACH_LANE(LANE_UNZIPPED, 0));
        v[2] = __builtin_shufflevector(a, b, EACH_LANE(LANE_UNZIPPED, 1));
        v[3] = __builtin_shufflevector(c, d, EACH_LANE(LANE_UNZIPPED, 1));
    }
#endif
}

/* Undoes floats_deal. */
INLINE void floats_collect(floats v[4])
{
#if LANES == 8
    transpose_quads(v);
    floats a = v[0], b = v[1], c = v[2], d = v[3];
    v[0] = _mm256_permute2f128_ps(a, b, 0x20);
    v[1] = _mm256_permute2f128_ps(c, d, 0x20);
    v[2] = _mm256_permute2f128_ps(a, b, 0x31);
    v[3] = _mm256_permute2f128_ps(c, d, 0x31);
#else
    for (int round = 0; round < 2; round++) {
        floats a = v[0], b = v[1], c = v[2], d = v[3];
        v[0] = __builtin_shufflevector(a, c, EACH_LANE(LANE_ZIPPED, 0));
        v[1] = __builtin_shufflevector(a, c, EACH_LANE(LANE_ZIPPED, 1));
        v[2] = __builtin_shufflevector(b, d, EACH_LANE(LANE_ZIPPED, 0));
        v[3] = __builtin_shufflevector(b, d, EACH_LANE(LANE_ZIPPED, 1));
    }
#endif
}

/* ---- Between integer samples and lanes ---- */

#define ELEMENT(i, array) (array)[i]

INLINE ints ints_from_bytes(const uint8_t *from)
{
#if LANES == 16
    return (ints)_mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)from));
#elif LANES == 8
    return (ints)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)from));
#else
    return (ints){ EACH_LANE(ELEMENT, from) };
#endif
}

/* They need no alignment. */
INLINE ints ints_from_words(const void *from)
{
#if LANES == 16
    return (ints)_mm512_cvtepu16_epi32(_mm256_loadu_si256(from));
#elif LANES == 8
    return (ints)_mm256_cvtepu16_epi32(_mm_loadu_si128(from));
#else
    uint16_t codes[LANES];
    memcpy(codes, from, sizeof codes);
    return (ints){ EACH_LANE(ELEMENT, codes) };
#endif
}

/* Within each 16 bytes. `pattern` gives a lane's four sources, and a high bit there gives zero. */
#define SHUFFLE_BYTES(v, pattern, n)                                                               \
    ((bytes)X86(shuffle_epi8)((x86_vector)(v), (x86_vector)(ints){ EACH_LANE(pattern, n) }))

#define BYTE_PICKER(i, n) ((int32_t)0x80808000 + (i) % 4 * 4 + (n))

/* Byte n of each lane, in the order of memory. */
INLINE ints byte_of_lanes(bytes v, int n)
{
#ifdef X86
    return (ints)SHUFFLE_BYTES(v, BYTE_PICKER, n);
#else
    return (ints)v >> 8 * (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 3 - n : n) & UINT8_MAX;
#endif
}

/* Rounds half to even, and clamps to `high`. A value under `low`, or NaN, gives `low` or less. */
INLINE ints round_within(floats value, [[maybe_unused]] floats low, floats high)
{
#ifdef X86
    return (ints)X86(cvtps_epi32)(floats_min(high, value));
#else
    value = floats_max(value, low);
    return (ints)(floats_min(value, high) + ROUNDING_OFFSET) - ROUNDING_OFFSET_BITS;
#endif
}

/* Where lane i lies after a pack of `parts` vectors, which takes 16 bytes of each in turn. */
#define LANE_PACKED(i, parts)                                                                      \
    ((i) % (LANES / (parts)) / (4 / (parts)) * 4 + (i) / (LANES / (parts)) * (4 / (parts)) +       \
     (i) % (4 / (parts)))
#define BYTE_TRANSPOSER(i, unused) (0x0C080400 + (i) % 4 * 0x01010101)

/* The codes of four vectors from round_within, which may be dealt, in the order of memory. */
INLINE bytes bytes_from_ints(const ints v[4], int zero, bool dealt)
{
#ifdef X86
    x86_vector low = X86(packs_epi32)((x86_vector)v[0], (x86_vector)v[1]);
    x86_vector high = X86(packs_epi32)((x86_vector)v[2], (x86_vector)v[3]);
    x86_vector codes = X86(packus_epi16)((x86_vector)((words)low + (uint16_t)zero),
                                         (x86_vector)((words)high + (uint16_t)zero));
    if (dealt)
        return SHUFFLE_BYTES(codes, BYTE_TRANSPOSER, 0);
    return (bytes)__builtin_shufflevector((ints)codes, (ints)codes, EACH_LANE(LANE_PACKED, 4));
#else
    uint8_t codes[4 * LANES];
    for (int i = 0; i < 4 * LANES; i++)
        codes[i] = (dealt ? v[i % 4][i / 4] : v[i / LANES][i % LANES]) + zero;
    bytes result;
    memcpy(&result, codes, sizeof result);
    return result;
#endif
}

/* The codes of two vectors from round_within. */
INLINE words words_from_ints(ints a, ints b, int zero)
{
#ifdef X86
    ints codes = (ints)X86(packus_epi32)((x86_vector)(a + zero), (x86_vector)(b + zero));
    return (words)__builtin_shufflevector(codes, codes, EACH_LANE(LANE_PACKED, 2));
#else
    return (words){ EACH_LANE(ELEMENT, a + zero), EACH_LANE(ELEMENT, b + zero) };
#endif
}

/* ---- Sixteen counts, whatever the width of a vector ---- */

typedef int8_t byte_counts __attribute__((vector_size(16)));
typedef int16_t word_counts __attribute__((vector_size(32)));

INLINE void counts_add(word_counts *counts, byte_counts more)
{
#ifdef X86
    *counts += (word_counts)_mm256_cvtepi8_epi16((__m128i)more);
#else
    *counts += __builtin_convertvector(more, word_counts);
#endif
}

/* How many are `limit` or less. */
INLINE int counts_up_to(const word_counts *counts, int16_t limit)
{
#ifdef X86
    return __builtin_popcount(_mm256_movemask_epi8((__m256i)(*counts <= limit))) / 2;
#else
    byte_counts within = __builtin_convertvector((*counts - limit - 1) >> 15, byte_counts) & 1;
    uint64_t halves[2];
    memcpy(halves, &within, sizeof halves);
    return (halves[0] + halves[1]) * 0x0101010101010101 >> 56;
#endif
}

/* ---- Pixels of three bytes ---- */

/* Three lanes go to each 16 bytes, and are spread within those. */
#define LANE_SPREAD(i, unused) ((i) - (i) / 4)
#define LANE_SQUEEZED(i, unused) (((i) + (i) / 3) % LANES)
#define BYTE_SPREADER(i, unused) (0x03020100 + (i) % 4 * 0x03030303)
#define BYTE_SQUEEZER(i, unused)                                                                   \
    ((i) % 4 == 0 ? 0x04020100 : (i) % 4 == 1 ? 0x09080605 : 0x0E0D0C0A)

/* Puts the first LANES triples at the start of a lane each. */
INLINE bytes bytes_spread_triples(bytes v)
{
#ifdef X86
    ints lanes = __builtin_shufflevector((ints)v, (ints)v, EACH_LANE(LANE_SPREAD, 0));
    return SHUFFLE_BYTES(lanes, BYTE_SPREADER, 0);
#else
    return __builtin_shufflevector(v, v, 0, 1, 2, 3, 3, 4, 5, 6, 6, 7, 8, 9, 9, 10, 11, 12);
#endif
}

/* Undoes bytes_spread_triples. */
INLINE bytes bytes_squeeze_triples(bytes v)
{
#ifdef X86
    ints lanes = (ints)SHUFFLE_BYTES(v, BYTE_SQUEEZER, 0);
    return (bytes)__builtin_shufflevector(lanes, lanes, EACH_LANE(LANE_SQUEEZED, 0));
#else
    return __builtin_shufflevector(v, v, 0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
#endif
}

#endif
