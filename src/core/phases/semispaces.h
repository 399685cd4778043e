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
    Cell scan, free; /* in to-space */
    Waiting waiting; /* copies of ephemerons */
    uint64_t scanned;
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

/* Copies an object to `free`, as it is, and leaves the forwarding address behind. */
HOT_INLINE Ref copy_object(Copier *c, Ref object, Via via) {
    uint32_t cells = heap_cell_count(c->from, object);
    Ref copy = make_ref(c->free, kind_of(object));
    c->free += cells;
    heap_claim(c->to, copy, cells);
    if (cells == 1)
        heap_set_first_cell(c->to, copy, heap_first_cell(c->from, object));
    else
        memcpy(heap_words(c->to, copy), heap_words(c->from, object), (size_t)cells * CELL_BYTES);
    *heap_id(c->to, copy) = *heap_id(c->from, object);
    c->to->live.objects++;
    c->to->live.bytes += heap_bytes(c->to, copy);

    set_bit(heap_marks(c->from), cell_of(object));
    *forwarding_address(c, object) = copy;
    waiting_wake(&c->waiting, object);
    if (UNLIKELY(c->vm->log.watched)) log_copy(c, object, via);
    return copy;
}

/* The copy at `scan`. These two keep the figures and the log. */
HOT_INLINE Ref begin_scan(Copier *c) {
    c->effort.worklist_peak = most(c->effort.worklist_peak, c->to->live.objects - c->scanned++);
    Ref copy = heap_object_at(c->to, c->scan);
    log_event(&c->vm->log, c->to, EVENT_POP, copy);
    return copy;
}

HOT_INLINE void end_scan(Copier *c, Ref copy, Slots slots) {
    c->effort.edges += slots.count;
    log_event(&c->vm->log, c->to, EVENT_SCANNED, copy);
}

#endif
