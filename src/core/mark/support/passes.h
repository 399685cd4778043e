/* The parts of `elevator` that `adaptive` and `parallel` use too. elevator.c explains them. */
#ifndef GCSIM_PASSES_H
#define GCSIM_PASSES_H

#include "core/mark/support/marker.h"

/* An object is grey while its bit is set in `marks` and clear in `taken`. */
typedef struct Elevator {
    Job *job;
    uint64_t *marks, *taken;
    size_t first, end; /* the groups in which it may find something */

    uint64_t found, edges; /* so far: the objects taken, and their slots */
    uint64_t words_read;
    size_t most_held, scratch_bytes;
} Elevator;

static inline Elevator elevator_for(Job *job) {
    size_t first = job->first_unmarked / GROUP_CELLS;
    return (Elevator){.job = job,
                      .marks = heap_marks(job->heap),
                      .first = first,
                      .end = most(first, job->heap->top)};
}

/* The objects that a pass must find to be worth reading the bitmap: none, in a small heap. */
static inline uint64_t price_of_a_pass(const Elevator *e) {
    enum { FREE_WORDS = 64, WORDS_AN_OBJECT = 4 };
    return (most(e->end - e->first, FREE_WORDS) - FREE_WORDS) / WORDS_AN_OBJECT;
}

/* One of several bitmaps as large as the marks, or NULL for lack of memory. It holds anything. */
static inline uint64_t *spare_bitmap(const Job *job, size_t index) {
    if (!buffer_reserve(job->thread_scratch, (index + 1) * sizeof(Buffer))) return NULL;
    Buffer *buffer = (Buffer *)job->thread_scratch->data + index;
    return buffer_reserve(buffer, job->heap->top * sizeof(uint64_t)) ? buffer->data : NULL;
}

/* Makes at least one pass, and returns how many objects the last found. */
typedef uint64_t Passes(Elevator *e, uint64_t found_by_last);

/* Scans the objects that are grey as it goes by, in the groups [from, to). */
void VARIANT(pass_over)(Elevator *e, size_t from, size_t to);
Passes VARIANT(pass_once);

/* Moves the marker's stack into the bitmap, and makes passes for as long as they pay. Whatever is
 * still grey then goes back on the stack. NIL must be marked. */
Status VARIANT(ride_elevator)(Marker *m, Elevator *e, Passes *passes);

/* All of `adaptive`. `passes` may be NULL, for a heap in which they would lose. */
Status VARIANT(mark_adaptively)(Job *job, Passes *passes);
Passes *VARIANT(passes_for)(const Heap *heap); /* those that it uses by itself */

#endif
