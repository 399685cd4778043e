/* When to collect: the threshold, the heap's limit, and the policies that move the threshold. */
#ifndef GCSIM_POLICY_H
#define GCSIM_POLICY_H

#include "core/space/space.h"
#include "core/vm/request.h"

/* A size in the unit that `max_heap` and `threshold` count. */
uint64_t in_units(const Vm *vm, Tally size);

/* The next threshold after a cycle that marked objects and read slots `work` times. */
uint64_t policy_next_threshold(const Vm *vm, uint64_t work);

/* Sets `vm->pause_limit`. Call it after changing anything that can start a pause. */
void policy_update(Vm *vm);

/* A full collection, because an object found no room. */
Status policy_collect_full_heap(Vm *vm);

bool is_at_threshold(const Vm *vm);

/* Runs the pauses that are due before an allocation, and takes blocks for its objects. */
Status policy_make_room(Vm *vm, const Request *request);

/* An allocation that must wait for a collection. */
typedef struct Shortage {
    const Request *request;
    Cause cause;        /* the threshold, or a full heap */
    const Space *space; /* that is full; NULL if it is the threshold or `max_heap` */
    bool is_over;       /* the objects have their blocks */
} Shortage;

/* Runs a collection and tries again. It does nothing once the shortage is over. */
Status collect_for(Vm *vm, Shortage *shortage, PauseKind kind);

#endif
