/* Finalizers, as far as the core knows them: a flag on an object, and a queue for the host.
 * A flagged object that is found unreachable loses the flag and becomes a root in that queue. */
#ifndef GCSIM_FINALIZERS_H
#define GCSIM_FINALIZERS_H

#include "core/gcsim.h"

typedef struct Finalizers {
    Buffer due;
    size_t count;
    size_t ordered;     /* so many at the start form a binary heap, with the lowest id first */
    bool are_postponed; /* a cycle has found some, and has yet to mark from them */
} Finalizers;

/* After this, `count` objects can be queued without fail. */
Status finalizers_reserve(Vm *vm, size_t count);
Status finalizers_queue(Vm *vm, Ref object);

#endif
