#include "core/mark/support/filters.h"

static size_t copy_unmarked_plainly(const uint64_t *marks, const Ref *refs, size_t count, Ref *to) {
    size_t kept = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        Ref ref = to[kept] = refs[i];
        kept += !test_bit(marks, cell_of(ref));
    }
    return kept;
}

static void deal_plainly(const Ref *refs, size_t count, const Shares *shares, Ref *ends[]) {
    for (size_t i = 0; i < count; i++) {
        Ref ref = refs[i], **end = &ends[owner_of(shares, ref)];
        **end = ref;
        *end += ref != NIL;
    }
}

/* With only two ends in memory, most steps would wait to read back what the last one stored. */
static void deal_to_two(const Ref *refs, size_t count, const Shares *shares, Ref *ends[]) {
    Ref *first = ends[0], *second = ends[1];
    for (size_t i = 0; i < count; i++) {
        Ref ref = *first = *second = refs[i];
        size_t owner = owner_of(shares, ref);
        first += (ref != NIL) & (owner ^ 1);
        second += (ref != NIL) & owner;
    }
    ends[0] = first;
    ends[1] = second;
}

/* AddressSanitizer cannot see into the vector loops, so its builds test the plain ones. Older
 * compilers may not know the processor's features by name. */
#if defined(__x86_64__) && defined(__linux__) && (__GNUC__ >= 12 || __clang_major__ >= 14) && \
    !POISONING
#include <immintrin.h>

#define AVX512 __attribute__((target("avx512f,avx512bw,avx512vbmi,popcnt")))
enum { LANES = 16 };

/* VBMI implies F and BW. BF16 is not used, but only the processors that gather quickly have it. */
static bool has_fast_vectors(void) {
    return __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512bf16");
}

static __mmask16 first_lanes(size_t count) {
    return (__mmask16)(bit_at(least(count, LANES)) - 1);
}

AVX512 static inline Ref *append_lanes(Ref *end, __mmask16 lanes, __m512i refs) {
    unsigned count = (unsigned)__builtin_popcount(lanes);
    _mm512_mask_storeu_epi32(end, first_lanes(count), _mm512_maskz_compress_epi32(lanes, refs));
    return end + count;
}

AVX512 static size_t copy_unmarked_16(const uint64_t *marks, const Ref *refs, size_t count,
                                      Ref *to) {
    Ref *end = to;
    for (size_t i = 0; i < count; i += LANES) {
        __mmask16 lanes = first_lanes(count - i);
        __m512i ref = _mm512_maskz_loadu_epi32(lanes, refs + i), cell = _mm512_srli_epi32(ref, 3);
        __m512i word =
            _mm512_mask_i32gather_epi32(ref, lanes, _mm512_srli_epi32(cell, 5), marks, 4);
        __m512i bit = _mm512_rolv_epi32(_mm512_set1_epi32(1), cell);
        end = append_lanes(end, _mm512_mask_testn_epi32_mask(lanes, word, bit), ref);
    }
    return (size_t)(end - to);
}

/* `owner_of` for each lane. One permutation looks a lane's low byte up in half of the table. */
AVX512 static inline __m512i owners_of_lanes(const Shares *shares, __m512i refs) {
    _Static_assert(STRIPE_SETS == 4 * sizeof(__m512i),
                   "a set is a byte, and the table is four vectors");
    const __m512i_u *table = (const __m512i_u *)shares->owner_of_set;
    __m512i set = _mm512_srli_epi32(refs, STRIPE_SHIFT);
    __m512i owner = _mm512_mask_blend_epi8(_mm512_movepi8_mask(set),
                                           _mm512_permutex2var_epi8(table[0], set, table[1]),
                                           _mm512_permutex2var_epi8(table[2], set, table[3]));
    return _mm512_and_epi32(owner, _mm512_set1_epi32(UINT8_MAX));
}

AVX512 static void deal_16(const Ref *refs, size_t count, const Shares *shares, Ref *ends[]) {
    enum { WRITE_AHEAD = 128 }; /* another core has last read the lines that a list grows into */
    size_t owners = shares->owners;
    for (size_t i = 0; i < count; i += LANES) {
        __m512i ref = _mm512_maskz_loadu_epi32(first_lanes(count - i), refs + i);
        __m512i owner = owners_of_lanes(shares, ref);
        __mmask16 objects = _mm512_test_epi32_mask(ref, ref);
        for (size_t to = 0; to < owners; to++) {
            __builtin_prefetch(ends[to] + WRITE_AHEAD, 1);
            __mmask16 lanes =
                _mm512_mask_cmpeq_epi32_mask(objects, owner, _mm512_set1_epi32((int)to));
            ends[to] = append_lanes(ends[to], lanes, ref);
        }
    }
}
#else
#define has_fast_vectors() false
#define copy_unmarked_16 copy_unmarked_plainly
#define deal_16 deal_plainly
#endif

size_t copy_unmarked(const uint64_t *marks, const Ref *refs, size_t count, Ref *to) {
    return (has_fast_vectors() ? copy_unmarked_16 : copy_unmarked_plainly)(marks, refs, count, to);
}

/* The vector loop takes a step for each owner, so with many the plain one is faster. */
void deal_to_owners(const Ref *refs, size_t count, const Shares *shares, Ref *ends[]) {
    bool vectors = has_fast_vectors() && shares->owners <= 16, two = shares->owners == 2;
    (vectors ? deal_16 : two ? deal_to_two : deal_plainly)(refs, count, shares, ends);
}
