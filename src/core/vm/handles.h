/* Handles: names for objects that outlast moves and never come to mean another object.
 *
 * A handle encodes the VM and the object's id. The handle table finds the cell for an id. It
 * holds only the objects that the host has seen, so markers never touch it. */
#ifndef GCSIM_HANDLES_H
#define GCSIM_HANDLES_H

#include "core/heap/heap.h"

enum { LEASES = 31 };

/* The high halves of handles that belong to one VM: lease k has 2^k of them. 0 is not yet taken. */
typedef struct Leases {
    uint32_t first[LEASES];
} Leases;

bool leases_open(Leases *leases); /* false once the process has used up its two billion */

bool handles_open(Heap *heap);
void handles_track(Heap *heap, Ref object);
void handles_forget(Heap *heap, Ref object);
void handles_forget_all(Heap *heap);
Ref handles_find(const Heap *heap, uint64_t id);

/* Shrinks the table if it is far larger than `expected` handles need. */
void handles_trim(Heap *heap, uint64_t expected);

static inline bool is_tracked(const Heap *heap, Ref object) {
    return (heap_group_of(heap, object)->tracked & bit_at(cell_of(object))) != 0;
}

#endif
