/* Budgets of work, for a task that may have to stop and go on in a later slice. */
#ifndef GCSIM_BUDGET_H
#define GCSIM_BUDGET_H

#include "core/base/bits.h"
#include "core/base/memory.h"

/* The units of work that are left. A task takes a step as long as there are any. */
typedef uint64_t Budget;

#define UNLIMITED_BUDGET (&(Budget){UINT64_MAX})

enum { BYTES_A_UNIT = 1024 }; /* of memory that is given back to the system */

static inline void spend(Budget *budget, uint64_t units) {
    *budget -= least(units, *budget);
}

/* block_reserve, for a block that grows in slices. It never gets huge pages, because the first
 * touch of one takes as long as fifty slices. */
bool block_grow_in_small_pages(Block *block, size_t size);

static inline bool block_reserve_in_small_pages(Block *block, size_t size) {
    return size <= block->size || block_grow_in_small_pages(block, size);
}

/* block_trim, a piece at a time. True when nothing is left to do. */
bool block_trim_within(Block *block, size_t needed, Budget *budget);

#endif
