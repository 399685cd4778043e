/* Two loops over many Refs at once, for the markers that work in batches.
 * Neither has a branch to guess, and each uses vector instructions where they are fast. */
#ifndef GCSIM_FILTERS_H
#define GCSIM_FILTERS_H

#include "core/mark/support/stripes.h"

/* Copies the Refs whose mark bits are clear, in order, and returns how many. */
size_t copy_unmarked(const uint64_t *marks, const Ref *refs, size_t count, Ref *to);

/* Appends each Ref but NIL to its owner's list, and moves that list's end. Every list must have
 * room for all of them. */
void deal_to_owners(const Ref *refs, size_t count, const Shares *shares, Ref *ends[]);

#endif
