/* What Cheney's loop needs around it: a second heap of cells, and the change of their roles.
 *
 * A copy cannot be undone, so all memory is reserved before the first. An object of from-space is
 * marked exactly when it has been copied. */
#ifndef GCSIM_COPIER_H
#define GCSIM_COPIER_H

#include "core/heap/waiting.h"
#include "core/phases/phases.h"

typedef struct Copier {
    Vm *vm;
    Heap *from, *to;
    Cell scan, free;           /* in to-space */
    uint64_t waiting_for_scan; /* the objects between those two */
    Waiting waiting;           /* copies of ephemerons */
    bool is_watched;           /* the VM's log is */
    Space *halves, *large;     /* NULL without `heap_size` */
    Tally unmoved;             /* the large objects, whose blocks stay */
    Effort effort;
} Copier;

/* The collector's state is the Heap that is not in use. Open it after any spaces. */
bool open_second_heap(Vm *vm);
void close_second_heap(Vm *vm);

bool begin_copying(Vm *vm, Copier *c); /* false if there is no memory for it */
void flip_heaps(Copier *c);            /* frees all that was not copied */

static inline bool is_copied(const Copier *c, Ref object) {
    return heap_is_marked(c->from, object);
}

/* It takes the place of the first slot. A weak object's slots are still needed in from-space, where
 * they are cleared, so there it takes a spare word. */
static inline Ref *forwarding_address(const Copier *c, Ref object) {
    return &heap_words(c->from, object)[is_weak(object) ? NEXT_LINK : 0];
}

HOT_INLINE void leave_forwarding_address(const Copier *c, Ref object, Ref copy) {
    set_bit(heap_marks(c->from), cell_of(object));
    *forwarding_address(c, object) = copy;
}

void log_copy(const Copier *c, Ref object, Via via); /* the parent of `via` is a copy */

/* Returns how many there are. A pair enters the bitmaps only in the flip, as all the cells below
 * `free` that nothing else has claimed. */
HOT_INLINE uint32_t copy_cells(const Copier *c, Ref object, Ref copy) {
    uint32_t cells = heap_cell_count(c->from, object);
    if (kind_of(object) == KIND_PAIR) {
        UNPOISON(heap_words(c->to, copy), CELL_BYTES);
    } else {
        heap_claim(c->to, copy, cells);
        c->to->live.objects++;
        c->to->live.bytes += heap_bytes(c->from, object);
    }
    heap_set_first_cell(c->to, copy, heap_first_cell(c->from, object));
    if (cells == 2)
        heap_set_first_cell(c->to, copy + CELL_BYTES,
                            heap_first_cell(c->from, object + CELL_BYTES));
    if (cells > 2)
        memcpy(heap_words(c->to, copy), heap_words(c->from, object), (size_t)cells * CELL_BYTES);
    *heap_id(c->to, copy) = *heap_id(c->from, object);
    return cells;
}

void keep_large_block(Copier *c, Ref object, Ref copy);

/* All that follows a copy but is no part of the algorithm. The other half always has room. */
HOT_INLINE void note_copy(Copier *c, Ref object, Ref copy, Via via) {
    if (c->halves) {
        uint64_t bytes = heap_bytes(c->to, copy);
        Run run = {.block = align_up(most(bytes, 1), c->halves->alignment)};
        if (LIKELY(bytes <= LARGEST_COPIED)) {
            (void)space_place(c->halves, 1, &run);
            *heap_address(c->to, copy) = run.start;
        } else {
            keep_large_block(c, object, copy);
        }
    }
    c->waiting_for_scan++;
    waiting_wake(&c->waiting, object);
    if (UNLIKELY(c->is_watched)) log_copy(c, object, via);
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
           !c->halves && c->waiting.key_count == 0;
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
