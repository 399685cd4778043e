/* Finalizers, as far as the core knows them: a flag on an object, and a queue for the host.
 * A flagged object that is found unreachable loses the flag and becomes a root in that queue. */
#ifndef GCSIM_FINALIZERS_H
#define GCSIM_FINALIZERS_H

#include "core/heap/heap.h"

typedef struct Finalizers {
    Block due;
    size_t count;
    bool sorted;
    bool held; /* the cycle that found them has yet to clear weak slots and mark from them */
} Finalizers;

static inline bool is_finalizable(const Heap *heap, Ref object) {
    return (heap_group_of(heap, object)->finalizable & bit_at(cell_of(object))) != 0;
}

void flag_finalizable(Heap *heap, Ref object, bool finalizable);

/* After this, `count` objects can be doomed without fail. */
Status finalizers_reserve(Vm *vm, size_t count);
Status finalizers_doom(Vm *vm, Ref object);

#endif
