/* A cycle: a mark and a sweep of the whole heap, in slices of `step` units of work between which
 * the program runs. A barrier keeps the program from hiding an object meanwhile. */
#ifndef GCSIM_CYCLE_H
#define GCSIM_CYCLE_H

#include "core/phases/tracer.h"

/* In order. A cycle passes through either the two stages for finalizers, or CLEAR. */
typedef enum Stage {
    STAGE_IDLE,
    STAGE_MARK,
    STAGE_QUEUE_FINALIZERS,
    STAGE_CLEAR_FOR_FINALIZERS,
    STAGE_MARK_FOR_FINALIZERS,
    STAGE_CLEAR, /* from here on, white objects count as freed */
    STAGE_SWEEP,
} Stage;

typedef struct Cycle {
    const Barrier *barrier;
    Stage stage;
    Tracer tracer;
    uint64_t rescans; /* by the barrier */
    uint64_t debt;    /* units of work that allocation owes, and no slice has done */
} Cycle;

bool open_cycle(Vm *vm, const Barrier *barrier); /* false if memory is short */

Status run_slice(Vm *vm); /* it begins a cycle if none is under way */

/* Before a full collection: gives up the cycle that is under way, or finishes it. */
Status settle_cycle(Vm *vm);

/* Each allocation owes some work, so that a cycle ends before the heap has grown far. */
void add_debt(Vm *vm, uint64_t allocations);
uint64_t allocations_worth(const Vm *vm, Ref object);
uint64_t allocations_until_slice(const Vm *vm);

#endif
