/* When to collect: the threshold, the heap's limit, and the policies that move the threshold. */
#ifndef GCSIM_POLICY_H
#define GCSIM_POLICY_H

#include "core/gcsim.h"
#include "core/heap/heap.h"

/* A size in the unit that `max_heap` and `threshold` count. */
uint64_t in_units(const Vm *vm, Tally size);

/* The next threshold after a cycle that marked objects and read slots `work` times. */
uint64_t policy_next_threshold(const Vm *vm, uint64_t work);

/* Sets `vm->pause_limit`. Call it after changing anything that can start a pause. */
void policy_update(Vm *vm);

/* A full collection, because an object found no room. */
Status policy_collect_full_heap(Vm *vm);

/* Runs the pause that is due before an allocation, if any. `fits` says whether the objects find
 * room in the simulated space as it is. Fails if `max_heap` still leaves none. */
Status policy_make_room(Vm *vm, Tally wanted, bool fits);

#endif
