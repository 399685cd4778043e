/* A breadth-first walk from the roots. It answers questions about the heap and checks the
 * collectors, so it uses neither their code nor their mark bits, and changes nothing. */
#ifndef GCSIM_WALK_H
#define GCSIM_WALK_H

#include "core/heap/heap.h"
#include "core/vm/roots.h"

typedef struct Visit {
    Ref object;
    uint32_t parent; /* an earlier visit, or NO_PARENT */
    uint32_t slot;   /* of the parent; without one, the index for vm_root_at */
} Visit;

#define NO_PARENT UINT32_MAX

typedef struct Walk {
    /* Set by the caller. */
    Ref goal;             /* stop on reaching it */
    Ref avoided;          /* walk as if it were gone */
    bool strong_only;     /* do not pass through ephemerons */
    bool skip_finalizers; /* what waits for a finalizer is no root */
    Span remembered;      /* more roots, tried last */

    Buffer visits; /* in the order reached, so nearest first */
    size_t count;
    Buffer seen;
} Walk;

/* Free the walk afterwards, whatever this returns. */
Status walk_run(const Vm *vm, Walk *walk);
void walk_free(Walk *walk);

static inline const Visit *walk_visit(const Walk *walk, size_t index) {
    return (Visit *)walk->visits.data + index;
}

static inline bool walk_has_seen(const Walk *walk, Ref object) {
    return test_bit(walk->seen.data, cell_of(object));
}

/* Keeps the way to this visit for vm_take_chain. */
Status walk_keep_chain(Vm *vm, const Walk *walk, size_t index);

#endif
