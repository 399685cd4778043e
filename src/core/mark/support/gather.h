/* Reading the slots of many records, with as few branches to guess as can be. */
#ifndef GCSIM_GATHER_H
#define GCSIM_GATHER_H

#include "core/heap/heap.h"

enum { WIDE = 32 }; /* a record with more slots is a long enough loop by itself */

/* These take the heap's cells, so that a loop can keep them in a register. */
HOT_INLINE Slots record_slots(const char *cells, Ref record) {
    Ref *words = (Ref *)(cells + record - KIND_RECORD);
    uint64_t header;
    memcpy(&header, words, sizeof header);
    return (Slots){words + 2, header_slot_count(header)};
}

/* The header and the first block of slots, which often lie in two cache lines. */
HOT_INLINE void prefetch_record(const char *cells, Ref record) {
    __builtin_prefetch(cells + record);
    __builtin_prefetch(cells + record + SPARE_SLOTS * sizeof(Ref));
}

HOT_INLINE void copy_block(Slots slots, size_t first, Ref *to) {
    size_t count = POISONING ? least(slots.count - first, SPARE_SLOTS) : SPARE_SLOTS;
    memcpy(to + first, slots.at + first, count * sizeof(Ref));
}

/* Copies a record's slots, or returns false if it is WIDE. They go in whole blocks, with whatever
 * lies after them, so that most records take the same path. */
HOT_INLINE bool gather(Slots slots, Ref *to) {
    copy_block(slots, 0, to);
    if (LIKELY(slots.count <= SPARE_SLOTS)) return true;
    if (slots.count > WIDE) return false;
    for (size_t done = SPARE_SLOTS; done < slots.count; done += SPARE_SLOTS)
        copy_block(slots, done, to);
    return true;
}

#endif
