/* What a collector can ask of an Immix space. */
#ifndef GCSIM_IMMIX_H
#define GCSIM_IMMIX_H

#include "core/space/space.h"

extern const SpaceKind immix_space;

/* Before anything is placed. Both sizes are powers of two. */
void immix_configure(Space *space, uint64_t block_size, uint64_t line_size, bool may_defragment);

/* The unfilled bytes, and the clean blocks beyond the headroom. Evacuation can make it negative. */
int64_t immix_free_bytes(const Space *space);
int64_t immix_clean_blocks(const Space *space);

/* Whether the next full collection should evacuate. It never should if it may not. */
bool immix_is_fragmented(const Space *space);
void immix_insist_on_evacuation(Space *space, bool insists);

/* ---- Evacuation, between marking and the sweep ---- */

/* First hear of every survivor, and then choose. False if there is no memory to. */
void immix_count_live_bytes(Space *space, const Run *runs, size_t count);
bool immix_choose_sparse_blocks(Space *space);

/* From then until the sweep, the space places blocks only in clean Immix blocks, headroom and all.
 */
bool immix_is_chosen(const Space *space, uint64_t address);

#endif
