/* The phases from which the collectors that stop the world are put together. */
#ifndef GCSIM_PHASES_H
#define GCSIM_PHASES_H

#include "core/vm/vm.h"

enum { FIRST_CELL = 1 };

/* What a pause judges: every object, or in a minor collection the young, in whatever spaces they
 * lie. The old keep their marks then, so any strategy stops when it meets one. */
typedef struct Scope {
    bool is_minor;
    Cell from; /* to save time: all that it judges starts in these cells */
    size_t end_group;
    uint64_t old_cells, old_bytes; /* of those that it does not */

    const uint32_t *slots; /* the remembered ones, among the heap's words */
    Span targets;          /* what they hold */
} Scope;

#define WHOLE_HEAP ((Scope){.from = FIRST_CELL, .end_group = SIZE_MAX})

#define FOR_EACH_GROUP_IN(group, heap, scope)                              \
    for (size_t group = heap_next_group(heap, (scope).from / GROUP_CELLS); \
         (group) < (heap)->top && (group) < (scope).end_group;             \
         (group) = heap_next_group(heap, (group) + 1))

/* Those of a group's objects that the pause judges. */
static inline uint64_t judged_in(const Heap *heap, Scope scope, size_t group) {
    uint64_t objects = group_objects(heap_group(heap, group));
    return scope.is_minor ? objects & ~heap_old(heap)[group] : objects;
}

/* ---- marking.c. When any of these fails, the marks are as they were before the pause. ---- */

/* The roots that can lead into the scope, but for its remembered slots. */
RootSet roots_into(Vm *vm, Scope scope);
RootSet roots_added_since(Vm *vm, size_t table_size); /* in this pause, for finalizers */

/* Marks the survivors, and clears the weak slots that lead elsewhere. It is the next two in turn.
 */
Status mark_phase(Vm *vm, Scope scope);

/* Marks what the roots lead to through strong slots. */
Status mark_from_roots(Vm *vm, Scope scope);

/* Marks what ephemerons keep, and what is unreachable but has a finalizer to run. */
Status finish_marking(Vm *vm, Scope scope);

/* For marking of another kind: the first returns all its roots, and the second is for `verify`. */
RootSet begin_marking_scope(Vm *vm, Scope scope);
Status check_marking(Vm *vm, Scope scope);

/* ---- breadth_first.c ---- */

/* Objects, in the order in which they were reached. */
typedef struct Order {
    Buffer refs;
    size_t count;
} Order;

/* What a loop that has come to this index should prefetch. */
HOT_INLINE Ref soon_in(Span objects, size_t index) {
    enum { AHEAD = 16 };
    return objects.refs[least(index + AHEAD, objects.count - 1)];
}

/* mark_phase, breadth first. It lists the survivors. */
Status mark_in_order(Vm *vm, Scope scope, Order *order);

/* ---- sweeping.c ---- */

/* Frees what is unmarked, in the spaces and in the cells. Then only the old have marks. */
void sweep_phase(Vm *vm, Scope scope);

/* Its parts, for a collector that sweeps in slices or has marked only some of the survivors. */
void begin_sweep(Vm *vm, Scope scope); /* the marks are final; this sweeps the spaces */
void sweep_cells(Vm *vm, Scope scope);

/* Frees at most `limit` of a group's unmarked objects. True if that finished the group. */
bool sweep_group(Vm *vm, size_t group, uint64_t limit, Tally *freed);

/* ---- verdicts.c: what the spaces hear, once the marks are final ---- */

typedef void Hearer(Space *space, const Run *runs, size_t count);

void sweep_spaces(Vm *vm, Scope scope);
void tell_of_survivors(Vm *vm, Space *space, Hearer *hear); /* all that lie in that space */

/* ---- sliding.c ---- */

/* Call it before marking, so that sliding cannot fail. */
Status reserve_for_sliding(Vm *vm, Scope scope);

/* After a sweep, slides the objects together. `space` is the bump space that they lie in, or NULL
 * if there are no spaces. */
void slide_phase(Vm *vm, Scope scope, Space *space);

/* ---- evacuation.c ---- */

/* Gives the object a new block in that space, and leaves it in its cell. It counts and logs the
 * move. False if there is no room, and then the object stays. */
HOT_INLINE bool evacuate(Vm *vm, Ref object, Space *to) {
    uint64_t bytes = heap_bytes(&vm->heap, object), *address = heap_address(&vm->heap, object);
    Run run = {.block = block_for(to, bytes)};
    if (UNLIKELY(space_place(to, 1, &run) != STATUS_OK || run.size == 0)) return false;
    if (run.start == *address) return true;
    if (UNLIKELY(vm->spaces.has_free_list || vm->log.watched)) leave_block(vm, object, run.start);
    *address = run.start;
    vm->pause.record.moved++;
    vm->pause.record.moved_bytes += bytes;
    return true;
}

/* Between marking and the sweep: empties the sparsest blocks of an Immix space. */
void evacuate_sparse_blocks(Vm *vm, Space *blocks);

/* Collects and evacuates for as long as that gains a clean block, and the shortage lasts. */
Status defragment_for(Vm *vm, Shortage *shortage, Space *blocks);

/* After the sweep: moves all that lies in a semispace to its other half. */
void evacuate_to_other_half(Vm *vm, Space *halves);

#endif
