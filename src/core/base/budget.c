#define _GNU_SOURCE
#include "core/base/budget.h"

#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };
enum { SMALLEST_PIECE = 256 << 10 }; /* for less, the system calls would cost more than the pages */

bool block_grow_in_small_pages(Block *block, size_t size) {
    if (!block_grow(block, size)) return false;
#ifdef MADV_NOHUGEPAGE
    if (block->size >= HUGE_PAGE) madvise(block->data, block->size, MADV_NOHUGEPAGE);
#endif
    return true;
}

bool block_trim_within(Block *block, size_t needed, Budget *budget) {
    if (block->size < SMALLEST_PIECE || block->size / 4 <= needed) return true;
    if (*budget == 0) return false;
    size_t excess = block->size - (2 * needed + 64);
    size_t piece = least(excess, most(least(*budget, excess) * BYTES_A_UNIT, SMALLEST_PIECE));
    spend(budget, piece / BYTES_A_UNIT);
    return !block_resize(block, block->size - piece) || piece == excess;
}
