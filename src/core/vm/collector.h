/* What a collector is: the spaces and the barrier that it opens, and its pauses.
 * Every function but `collect` may be NULL, and then costs nothing. */
#ifndef GCSIM_COLLECTOR_H
#define GCSIM_COLLECTOR_H

#include "core/vm/policy.h"
#include "core/vm/traits.h"

/* For a collector that has no spaces, because it places objects by itself. */
typedef struct Placement {
    /* Runs the pauses that are due, and takes room for every object of the request. */
    Status (*make_room)(Vm *vm, const Request *request);

    /* One of these three follows, with no pause in between. `place` says that the one object now
     * exists, with its slots not yet filled. `adopt` is for a reservation, and comes instead of
     * `after_allocation` too, once the slots are filled. It may pause. If it fails, it has disposed
     * of the objects. */
    void (*place)(Vm *vm, Ref object);
    Status (*adopt)(Vm *vm, Cell first, Cell end);
    void (*cancel)(Vm *vm, const Request *request);

    uint64_t (*address)(const Vm *vm, Ref object);
    SpaceFigures (*figures)(const Vm *vm);
} Placement;

typedef struct Collector {
    Choice choice;
    Traits traits;
    const char *only_strategy; /* the one that describes how it marks, if it cannot use others */
    size_t state_size;         /* of vm->collector_state, which starts as zeros */
    size_t side_size; /* bytes of its own for each cell, in heap_side(); they move with an object */
    const Placement *placement;

    /* Adds its spaces, in the order in which objects try them, and its barrier. The heap is opened
     * afterwards, with the side tables that those need. */
    Status (*open)(Vm *vm);
    void (*close)(Vm *vm);

    /* Pauses. One that fails leaves every object as it was. */
    Status (*collect)(Vm *vm); /* leaves exactly the reachable objects */
    Status (*collect_minor)(Vm *vm);
    Status (*slice)(Vm *vm);
    PauseKind (*pause_for)(const Vm *vm, PauseKind wanted); /* if it cannot always run that one */

    /* Calls collect_for until the shortage is over, or nothing more can be done. Without it, that
     * is one full collection. */
    Status (*relieve)(Vm *vm, Shortage *shortage);

    uint64_t (*age)(const Vm *vm, Ref object); /* the collections that a young one has survived */
} Collector;

#endif
