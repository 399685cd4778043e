/* Two spaces, for a copying collector: moving one object across, and changing their roles.
 *
 * A copy cannot be undone, so all memory is reserved before the first. An object of from-space is
 * marked exactly when it has been copied. */
#ifndef GCSIM_SEMISPACES_H
#define GCSIM_SEMISPACES_H

#include "core/phases/phases.h"
#include "core/phases/waiting.h"

typedef struct Copier {
    Vm *vm;
    Heap *from, *to;
    Cell scan, free;           /* in to-space */
    uint64_t waiting_for_scan; /* the objects between those two */
    Waiting waiting;           /* copies of ephemerons */
    bool is_watched;           /* the VM's log is */
    Effort effort;
} Copier;

/* The collector's state is the space that is not in use. */
bool open_second_space(Vm *vm);
void close_second_space(Vm *vm);

bool begin_copying(Vm *vm, Copier *c); /* false if there is no memory for it */
void flip_spaces(Copier *c);           /* frees all that was not copied */

static inline bool is_copied(const Copier *c, Ref object) {
    return heap_is_marked(c->from, object);
}

/* It takes the place of the first slot. A weak object's slots are still needed in from-space, where
 * they are cleared, so there it takes a spare word. */
static inline Ref *forwarding_address(const Copier *c, Ref object) {
    return &heap_words(c->from, object)[is_weak(object) ? NEXT_LINK : 0];
}

void log_copy(const Copier *c, Ref object, Via via); /* the parent of `via` is a copy */

/* For any object but a pair. Returns how many there are. */
HOT_INLINE uint32_t copy_cells(const Copier *c, Ref object, Ref copy) {
    uint32_t cells = heap_cell_count(c->from, object);
    heap_claim(c->to, copy, cells);
    if (cells == 1)
        heap_set_first_cell(c->to, copy, heap_first_cell(c->from, object));
    else
        memcpy(heap_words(c->to, copy), heap_words(c->from, object), (size_t)cells * CELL_BYTES);
    c->to->live.objects++;
    c->to->live.bytes += heap_bytes(c->to, copy);
    return cells;
}

/* Copies an object to `free`, as it is, and leaves the forwarding address behind. A pair enters the
 * bitmaps only in the flip, as all the cells below `free` that nothing else has claimed. */
HOT_INLINE Ref copy_object(Copier *c, Ref object, Via via) {
    Ref copy = make_ref(c->free, kind_of(object));
    if (kind_of(object) == KIND_PAIR) {
        UNPOISON(heap_words(c->to, copy), CELL_BYTES);
        heap_set_first_cell(c->to, copy, heap_first_cell(c->from, object));
        c->free++;
    } else {
        c->free += copy_cells(c, object, copy);
    }
    *heap_id(c->to, copy) = *heap_id(c->from, object);
    set_bit(heap_marks(c->from), cell_of(object));
    *forwarding_address(c, object) = copy;

    c->waiting_for_scan++;
    waiting_wake(&c->waiting, object);
    if (UNLIKELY(c->is_watched)) log_copy(c, object, via);
    return copy;
}

/* The queue says long before which objects will be copied, so they can be fetched meanwhile. If the
 * cell ahead holds no slots, the addresses are wrong, which does no harm. */
enum { PREFETCH_AHEAD = 16 };

HOT_INLINE void prefetch_children(const uint64_t *cells, const uint64_t *ids, const Ref slots[2]) {
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        __builtin_prefetch(&cells[cell_of(slots[i])]);
        __builtin_prefetch(&ids[cell_of(slots[i])]);
    }
}

static inline bool are_pairs_or_nil(Ref left, Ref right) {
    return kind_of(left | right) == KIND_PAIR;
}

static inline bool is_pair_at_scan(const Copier *c) {
    return !(heap_group(c->to, c->scan / GROUP_CELLS)->used & bit_at(c->scan));
}

/* The commonest case has a loop of its own: the next copies are pairs that hold only pairs, nothing
 * is logged and no ephemeron waits. It scans one or more of them, just as copying.c would. */
void scan_pairs_of_pairs(Copier *c);

HOT_INLINE bool can_scan_pairs_of_pairs(const Copier *c) {
    const Ref *slots = heap_words(c->to, make_ref(c->scan, KIND_PAIR));
    return is_pair_at_scan(c) && are_pairs_or_nil(slots[0], slots[1]) && !c->is_watched &&
           c->waiting.key_count == 0;
}

/* The copy at `scan`. These two keep the figures and the log. */
HOT_INLINE Ref begin_scan(Copier *c) {
    if (c->scan + PREFETCH_AHEAD < c->free)
        prefetch_children(c->from->cells.data, heap_id(c->from, NIL),
                          heap_words(c->to, make_ref(c->scan + PREFETCH_AHEAD, KIND_PAIR)));
    c->effort.worklist_peak = most(c->effort.worklist_peak, c->waiting_for_scan--);
    Ref copy = is_pair_at_scan(c) ? make_ref(c->scan, KIND_PAIR) : heap_object_at(c->to, c->scan);
    if (UNLIKELY(c->is_watched)) log_event(&c->vm->log, c->to, EVENT_POP, copy);
    return copy;
}

HOT_INLINE void end_scan(Copier *c, Ref copy, Slots slots) {
    c->effort.edges += slots.count;
    if (UNLIKELY(c->is_watched)) log_event(&c->vm->log, c->to, EVENT_SCANNED, copy);
}

#endif
