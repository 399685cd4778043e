/* Reference counts, which lie in the heap's side table. refcount.c keeps them, and trial deletion
 * reads them. Between collections, an object's mark bit says that it is a suspect. */
#ifndef GCSIM_COUNTS_H
#define GCSIM_COUNTS_H

#include "core/vm/vm.h"

typedef struct Counts {
    uint32_t count;
    uint32_t internal; /* during a trial: the part of `count` that comes from those on trial */
    Ref next_zero;     /* NIL when it is not in the zero list */
    Ref weak_holders;  /* a list of the weak objects whose key it is */
} Counts;

static inline Counts *counts_of(const Vm *vm, Ref object) {
    return (Counts *)vm->heap.side.data + cell_of(object);
}

/* A weak object's key is not counted, but its value is. */
static inline Slots counted_slots(const Vm *vm, Ref object) {
    if (is_weak(object)) return (Slots){&heap_words(&vm->heap, object)[VALUE], 1};
    return heap_strong_slots(&vm->heap, object);
}

__attribute__((cold)) void log_append_counts(Vm *vm, const Ref *refs, size_t count);
__attribute__((cold)) void log_append_two_counts(Vm *vm, Ref first, Ref second);

/* Logs the present counts of those that are not NIL. */
HOT_INLINE void log_counts(Vm *vm, Slots slots) {
    if (UNLIKELY(vm->log.watched)) log_append_counts(vm, slots.at, slots.count);
}

HOT_INLINE void log_two_counts(Vm *vm, Ref first, Ref second) {
    if (UNLIKELY(vm->log.watched)) log_append_two_counts(vm, first, second);
}

/* The lists of weak holders are doubly linked, through the spare words of the weak objects. */
void link_weak_holder(const Vm *vm, Ref weak, Ref key);
void unlink_weak_holder(const Vm *vm, Ref weak);

bool counts_are_right(Vm *vm); /* by counting every root and slot afresh */

#endif
