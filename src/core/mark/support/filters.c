#include "core/mark/support/filters.h"

HOT_INLINE ptrdiff_t mark_bit(const uint64_t *marks, size_t ref) {
    return (ptrdiff_t)(marks[ref / CELL_BYTES / 64] >> ref / CELL_BYTES % 64 & 1);
}

/* Every Ref is written, and a marked one is overwritten by the next. */
BIT_LOOP static size_t copy_unmarked_plainly(const uint64_t *marks, const Ref *refs, size_t count,
                                             Ref *to) {
    enum { BLOCK = 8 };
    const Ref *end = refs + count;
    ptrdiff_t lag = 0; /* minus the number dropped */
    for (; end - refs >= BLOCK; refs += BLOCK, to += BLOCK) {
#pragma GCC unroll 8
        for (int i = 0; i < BLOCK; i++) {
            Ref ref = to[lag + i] = refs[i];
            lag -= mark_bit(marks, ref);
        }
    }
    for (; refs < end; refs++, to++) {
        Ref ref = to[lag] = *refs;
        lag -= mark_bit(marks, ref);
    }
    return count + (size_t)lag;
}

/* AddressSanitizer cannot see into the vector loop, so its builds test the plain one. Older
 * compilers may not know the processor's features by name. */
#if defined(__x86_64__) && defined(__linux__) && (__GNUC__ >= 12 || __clang_major__ >= 14) && \
    !POISONING
#include <immintrin.h>

#define AVX512 __attribute__((target("avx512f,popcnt")))
enum { LANES = 16 };

/* Neither feature is used, but only the processors that gather quickly have both. To test the
 * vector loop on the others, build with CPPFLAGS=-DGCSIM_ANY_AVX512. */
static bool has_fast_vectors(void) {
#ifdef GCSIM_ANY_AVX512
    return __builtin_cpu_supports("avx512f");
#else
    return __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512bf16");
#endif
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
#else
#define has_fast_vectors() false
#define copy_unmarked_16 copy_unmarked_plainly
#endif

size_t copy_unmarked(const uint64_t *marks, const Ref *refs, size_t count, Ref *to) {
    return (has_fast_vectors() ? copy_unmarked_16 : copy_unmarked_plainly)(marks, refs, count, to);
}
