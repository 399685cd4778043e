/* A loop over many Refs at once, for the markers that work in batches.
 * It has no branch to guess. */
#ifndef GCSIM_FILTERS_H
#define GCSIM_FILTERS_H

#include "core/base/processor.h"
#include "core/heap/heap.h"

/* Copies the Refs whose mark bits are clear, in order, and returns how many. `to` may be `refs`. */
size_t copy_unmarked(const uint64_t *marks, const Ref *refs, size_t count, Ref *to);

#endif
