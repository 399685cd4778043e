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

/* buffer_reserve, for a buffer that grows in slices. It never gets huge pages, because the first
 * touch of one takes as long as fifty slices. */
bool buffer_grow_in_small_pages(Buffer *buffer, size_t size);

static inline bool buffer_reserve_in_small_pages(Buffer *buffer, size_t size) {
    return size <= buffer->size || buffer_grow_in_small_pages(buffer, size);
}

/* buffer_trim, a piece at a time. True when nothing is left to do. */
bool buffer_trim_within(Buffer *buffer, size_t needed, Budget *budget);

#endif
