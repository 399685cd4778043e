/* Checks on a collector's work. None of them counts towards a pause's time. */
#ifndef GCSIM_VERIFY_H
#define GCSIM_VERIFY_H

#include "core/inspect/walk.h"

/* Before the sweep: all that the walk reaches is marked. With `exact_from`, a cell that is not 0,
 * nothing else from there on is. `culprit` names what did the marking. */
Status verify_marks(Vm *vm, Walk walk, Cell exact_from, const char *culprit);

/* The invariants of heap.h hold, and the handle table agrees with the heap. */
Status verify_heap(Vm *vm);

/* A digest of the reachable graph that does not depend on addresses. */
typedef struct Census {
    uint64_t objects, digest;
} Census;

Status take_census(const Vm *vm, Census *census);

/* The reachable graph is as it was. If `exact`, nothing else is left. */
Status verify_survivors(Vm *vm, Census before, bool exact);

#endif
