#include "core/mark/support/filters.h"

HOT_INLINE ptrdiff_t mark_bit(const uint64_t *marks, size_t ref) {
    return (ptrdiff_t)(marks[ref / CELL_BYTES / 64] >> ref / CELL_BYTES % 64 & 1);
}

/* Every Ref is written, and a marked one is overwritten by the next. */
BIT_LOOP static size_t copy_without_branches(const uint64_t *marks, const Ref *refs, size_t count,
                                             Ref *to) {
    enum { STRIDE = 8 };
    const Ref *end = refs + count;
    ptrdiff_t lag = 0; /* minus the number dropped */
    for (; end - refs >= STRIDE; refs += STRIDE, to += STRIDE) {
#pragma GCC unroll 8
        for (int i = 0; i < STRIDE; i++) {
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

size_t copy_unmarked(const uint64_t *marks, const Ref *refs, size_t count, Ref *to) {
    return copy_without_branches(marks, refs, count, to);
}
