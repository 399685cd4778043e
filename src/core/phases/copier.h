/* What Cheney's loop needs around it: a second heap of cells, and the change of their roles.
 *
 * A copy cannot be undone, so all memory is reserved before the first. An object of from-space is
 * marked exactly when it has been copied. */
#ifndef GCSIM_COPIER_H
#define GCSIM_COPIER_H

#include "core/heap/waiting.h"
#include "core/phases/phases.h"

enum { SHORT_COPY = SPARE_SLOTS * sizeof(Ref) / CELL_BYTES }; /* cells */

/* Kept in a local variable, so that it lives in registers. */
typedef struct Copier {
    Vm *vm;
    Heap *from, *to;
    size_t scan, free; /* cells of to-space */
    size_t fetched;    /* what the cells below this one hold has been prefetched */
    uint64_t copied, scanned, edges, widest, bytes;
    uint64_t address, alignment; /* of the next block; 0 for the alignment without `heap_size` */
    bool is_plain;               /* nothing is logged, and there is no weak object */
    uint64_t waiting_bytes;
    Waiting *waiting; /* copies of ephemerons */
} Copier;

/* The collector's state is the Heap that is not in use. Open it after any spaces. */
bool open_second_heap(Vm *vm);
void close_second_heap(Vm *vm);

bool begin_copying(Vm *vm, Copier *c, Waiting *waiting); /* false if there is no memory for it */
void flip_heaps(Copier *c);                              /* frees all that was not copied */

static inline bool is_copied(const Copier *c, Ref object) {
    return heap_is_marked(c->from, object);
}

/* It takes the place of the first slot. A weak object's slots are still needed in from-space, where
 * they are cleared, so there it takes a spare word. */
static inline Ref *forwarding_address(const Copier *c, Ref object) {
    return &heap_words(c->from, object)[!c->is_plain && is_weak(object) ? NEXT_LINK : 0];
}

HOT_INLINE void leave_forwarding_address(const Copier *c, Ref object, Ref copy) {
    set_bit(heap_marks(c->from), cell_of(object));
    *forwarding_address(c, object) = copy;
}

void log_copy(Copier c, Ref object, Via via); /* the parent of `via` is a copy */

uint64_t keep_large_block(Vm *vm, uint64_t address, uint64_t bytes); /* returns the address */

/* Returns how many there are. A pair enters the bitmaps only in the flip, as all the cells below
 * `free` that nothing else has claimed. */
HOT_INLINE uint32_t copy_cells(const Copier *c, Ref object, Ref copy) {
    uint32_t cells = heap_cell_count(c->from, object);
    UNPOISON(heap_words(c->to, copy), (size_t)cells * CELL_BYTES);
    if (kind_of(object) == KIND_PAIR || kind_of(object) == KIND_INT)
        heap_set_first_cell(c->to, copy, heap_first_cell(c->from, object));
    else if (cells <= SHORT_COPY && !POISONING) /* what it writes beyond them is still free */
        memcpy(heap_words(c->to, copy), heap_words(c->from, object),
               (size_t)SHORT_COPY * CELL_BYTES);
    else
        memcpy(heap_words(c->to, copy), heap_words(c->from, object), (size_t)cells * CELL_BYTES);
    if (kind_of(object) != KIND_PAIR) {
        heap_group_of(c->to, copy)->starts[kind_of(object)] |= bit_at(cell_of(copy));
        heap_flip_used(c->to, cell_of(copy), cells);
    }
    *heap_id(c->to, copy) = *heap_id(c->from, object);
    return cells;
}

/* The other half always has room. */
HOT_INLINE void give_next_block(Copier *c, Ref copy, uint64_t bytes) {
    *heap_address(c->to, copy) = c->address;
    c->address += align_up(most(bytes, 1), c->alignment);
}

/* All that follows a copy but is no part of the algorithm. */
HOT_INLINE void note_copy(Copier *c, Ref object, Ref copy, Via via) {
    uint64_t bytes = heap_bytes(c->to, copy);
    c->copied++;
    c->bytes += bytes;
    if (c->alignment && LIKELY(bytes <= LARGEST_COPIED))
        give_next_block(c, copy, bytes);
    else if (c->alignment)
        *heap_address(c->to, copy) = keep_large_block(c->vm, *heap_address(c->from, object), bytes);
    if (c->is_plain) return;
    waiting_wake(c->waiting, object);
    if (c->vm->log.watched) log_copy(*c, object, via);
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

HOT_INLINE void prefetch_within(const Copier *c, Slots slots, uint32_t index) {
    if (index + PREFETCH_AHEAD >= slots.count) return;
    __builtin_prefetch(heap_words(c->from, slots.at[index + PREFETCH_AHEAD]));
    __builtin_prefetch(heap_id(c->from, slots.at[index + PREFETCH_AHEAD]));
}

HOT_INLINE bool is_pair_at_scan(const Copier *c) {
    return !(heap_group(c->to, c->scan / GROUP_CELLS)->used & bit_at(c->scan));
}

/* Pairs that hold only pairs have a loop of their own. It does just what copying.c would, in about
 * two thirds of the time. */
typedef struct PairsScanned {
    size_t scan, free, most_cells; /* the last: between those two, at any moment */
} PairsScanned;

PairsScanned scan_only_pairs(const Heap *from, const Heap *to, size_t scan, size_t free);

/* False if the next copy is no such pair. */
HOT_INLINE bool scan_pairs_of_pairs(Copier *c) {
    const Ref *slots = heap_words(c->to, make_ref(c->scan, KIND_PAIR));
    if (!is_pair_at_scan(c) || kind_of(slots[0] | slots[1]) != KIND_PAIR) return false;
    uint64_t tail_cells =
        c->free - c->scan - (c->copied - c->scanned); /* in the queue, all along */
    PairsScanned done = scan_only_pairs(c->from, c->to, c->scan, c->free);
    c->widest = most(c->widest, done.most_cells - tail_cells);
    c->scanned += done.scan - c->scan;
    c->edges += 2 * (done.scan - c->scan);
    c->copied += done.free - c->free;
    c->bytes += (done.free - c->free) * PAIR_BYTES;
    for (size_t cell = c->free; c->alignment && cell < done.free; cell++)
        give_next_block(c, make_ref(cell, KIND_PAIR), PAIR_BYTES);
    c->scan = done.scan;
    c->free = done.free;
    return true;
}

/* The copy at `scan`. These two keep the figures and the log. */
HOT_INLINE Ref begin_scan(Copier *c) {
    const uint64_t *to_cells = c->to->cells.data;
    size_t horizon = least(c->scan + 2 * PREFETCH_AHEAD, c->free);
    for (c->fetched = most(c->fetched, c->scan + 1); c->fetched < horizon; c->fetched++)
        prefetch_children(c->from->cells.data, heap_id(c->from, NIL),
                          (const Ref *)&to_cells[c->fetched]);
    c->widest = most(c->widest, c->copied - c->scanned++);
    Ref copy = is_pair_at_scan(c) ? make_ref(c->scan, KIND_PAIR) : heap_object_at(c->to, c->scan);
    if (!c->is_plain) log_event(&c->vm->log, c->to, EVENT_POP, copy);
    return copy;
}

HOT_INLINE void end_scan(Copier *c, Ref copy, Slots slots) {
    c->edges += slots.count;
    if (!c->is_plain) log_event(&c->vm->log, c->to, EVENT_SCANNED, copy);
}

#endif
