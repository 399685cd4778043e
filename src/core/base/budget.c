#define _GNU_SOURCE
#include "core/base/budget.h"

#include <sys/mman.h>

enum { SMALLEST_PIECE = 256 << 10 }; /* for less, the system calls would cost more than the pages */

bool buffer_grow_in_small_pages(Buffer *buffer, size_t size) {
    if (!buffer_grow(buffer, size)) return false;
#ifdef MADV_NOHUGEPAGE
    if (buffer->size >= HUGE_PAGE) madvise(buffer->data, buffer->size, MADV_NOHUGEPAGE);
#endif
    return true;
}

bool buffer_trim_within(Buffer *buffer, size_t needed, Budget *budget) {
    if (buffer->size < SMALLEST_PIECE || buffer->size / 4 <= needed) return true;
    if (*budget == 0) return false;
    size_t excess = buffer->size - (2 * needed + 64);
    size_t piece = least(excess, most(least(*budget, excess) * BYTES_A_UNIT, SMALLEST_PIECE));
    spend(budget, piece / BYTES_A_UNIT);
    return !buffer_resize(buffer, buffer->size - piece) || piece == excess;
}
