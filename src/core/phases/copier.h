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
    uint64_t *from_cells, *from_ids, *marks, *to_cells, *to_ids, *to_addresses; /* their tables */
    Group *to_groups;
    size_t scan, free; /* cells of to-space */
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
    return test_bit(c->marks, cell_of(object));
}

/* It takes the place of the first slot. A weak object's slots are still needed in from-space, where
 * they are cleared, so there it takes a spare word. */
static inline Ref *forwarding_address(const Copier *c, Ref object) {
    return (Ref *)&c->from_cells[cell_of(object)] +
           (!c->is_plain && is_weak(object) ? NEXT_LINK : 0);
}

HOT_INLINE void leave_forwarding_address(const Copier *c, Ref object, Ref copy) {
    set_bit(c->marks, cell_of(object));
    *forwarding_address(c, object) = copy;
}

void log_copy(Copier c, Ref object, Via via); /* the parent of `via` is a copy */

uint64_t keep_large_block(Vm *vm, uint64_t address, uint64_t bytes); /* returns the address */

/* Returns how many there are. */
HOT_INLINE uint32_t copy_cells(const Copier *c, Ref object, Kind kind) {
    const uint64_t *from = &c->from_cells[cell_of(object)];
    uint64_t *to = &c->to_cells[c->free];
    uint32_t cells = cells_for(kind, header_slot_count(*from));
    UNPOISON(to, (size_t)cells * CELL_BYTES);
    if (cells <= SHORT_COPY && !POISONING) /* what it writes beyond them is still free */
        memcpy(to, from, (size_t)SHORT_COPY * CELL_BYTES);
    else
        memcpy(to, from, (size_t)cells * CELL_BYTES);
    return cells;
}

/* The other half always has room. */
HOT_INLINE void give_next_block(Copier *c, size_t cell, uint64_t bytes) {
    c->to_addresses[cell] = c->address;
    c->address += align_up(most(bytes, 1), c->alignment);
}

/* All that follows a copy but is no part of the algorithm. */
HOT_INLINE void note_copy(Copier *c, Ref object, Kind kind, Via via) {
    size_t cell = c->free;
    uint64_t bytes = kind == KIND_RECORD ? header_bytes(c->to_cells[cell]) : bytes_for(kind);
    c->to_groups[cell / GROUP_CELLS].starts[kind] |= bit_at(cell);
    c->to_ids[cell] = c->from_ids[cell_of(object)];
    c->copied++;
    c->bytes += bytes;
    if (c->alignment && LIKELY(bytes <= LARGEST_COPIED))
        give_next_block(c, cell, bytes);
    else if (c->alignment)
        c->to_addresses[cell] = keep_large_block(c->vm, *heap_address(c->from, object), bytes);
    if (c->is_plain) return;
    waiting_wake(c->waiting, object);
    if (c->vm->log.watched) log_copy(*c, object, via);
}

/* The queue says long before which objects will be copied, so they can be fetched meanwhile. If the
 * word ahead is no slot, the addresses are wrong, which does no harm. */
enum { WORDS_AHEAD = 48 };

HOT_INLINE void prefetch_after(const Copier *c, const Ref *slot) {
    if ((const Ref *)&c->to_cells[c->free] - slot <= WORDS_AHEAD) return;
    __builtin_prefetch(&c->from_cells[cell_of(slot[WORDS_AHEAD])]);
    __builtin_prefetch(&c->from_ids[cell_of(slot[WORDS_AHEAD])]);
}

HOT_INLINE bool is_at_scan(const Copier *c, Kind kind) {
    return c->to_groups[c->scan / GROUP_CELLS].starts[kind] >> c->scan % GROUP_CELLS & 1;
}

HOT_INLINE Slots slots_at_scan(const Copier *c, Kind kind) {
    uint64_t *cell = &c->to_cells[c->scan];
    if (kind == KIND_RECORD) return (Slots){(Ref *)(cell + 1), header_slot_count(*cell)};
    return (Slots){(Ref *)cell, kind == KIND_PAIR ? 2 : 0};
}

/* Pairs that hold only pairs have a loop of their own. It does just what copying.c would, in about
 * two thirds of the time. */
typedef struct PairsScanned {
    size_t scan, free, most_cells; /* the last: between those two, at any moment */
} PairsScanned;

PairsScanned scan_only_pairs(const Heap *from, const Heap *to, size_t scan, size_t free);

/* False if the next copy is no such pair. */
HOT_INLINE bool scan_pairs_of_pairs(Copier *c) {
    const Ref *slots = (Ref *)&c->to_cells[c->scan];
    if (!is_at_scan(c, KIND_PAIR) || kind_of(slots[0] | slots[1]) != KIND_PAIR) return false;
    uint64_t tail_cells =
        c->free - c->scan - (c->copied - c->scanned); /* in the queue, all along */
    PairsScanned done = scan_only_pairs(c->from, c->to, c->scan, c->free);
    c->widest = most(c->widest, done.most_cells - tail_cells);
    c->scanned += done.scan - c->scan;
    c->edges += 2 * (done.scan - c->scan);
    c->copied += done.free - c->free;
    c->bytes += (done.free - c->free) * PAIR_BYTES;
    for (size_t cell = c->free; c->alignment && cell < done.free; cell++)
        give_next_block(c, cell, PAIR_BYTES);
    c->scan = done.scan;
    c->free = done.free;
    return true;
}

/* These two keep the figures and the log. */
HOT_INLINE void begin_scan(Copier *c, Ref copy) {
    c->widest = most(c->widest, c->copied - c->scanned++);
    if (!c->is_plain) log_event(&c->vm->log, c->to, EVENT_POP, copy);
}

HOT_INLINE void end_scan(Copier *c, Ref copy, Slots slots) {
    c->edges += slots.count;
    if (!c->is_plain) log_event(&c->vm->log, c->to, EVENT_SCANNED, copy);
}

#endif
