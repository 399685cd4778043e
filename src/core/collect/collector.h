/* What a collector is. Every function but `collect` may be NULL, and then costs nothing. */
#ifndef GCSIM_COLLECTOR_H
#define GCSIM_COLLECTOR_H

#include "core/collect/traits.h"
#include "core/gcsim.h"
#include "core/heap/heap.h"

typedef struct Collector {
    Choice choice;
    Traits traits;
    const char *only_strategy; /* the one that describes how it marks, if it cannot use others */
    size_t state_size;         /* of vm->collector_state, which starts as zeros */
    size_t side_size; /* bytes of its own for each cell, in heap_side(); zeros if it is free */

    bool (*open)(Vm *vm);
    void (*close)(Vm *vm);

    Status (*before_pause)(Vm *vm); /* outside the pause's time and figures */

    /* Pauses. One that fails leaves every object as it was. */
    Status (*collect)(Vm *vm); /* leaves exactly the reachable objects */
    Status (*collect_minor)(Vm *vm);
    Status (*slice)(Vm *vm);

    /* The mutator's side. Barriers cannot fail. */
    Status (*before_allocation)(Vm *vm);
    void (*after_allocation)(Vm *vm, Ref object); /* its slots are filled, past the barrier */
    void (*before_slot_write)(Vm *vm, Ref object, Ref *slot, Ref value);
    void (*before_root_write)(Vm *vm, const Ref *root, Ref value);
    void (*before_weak_read)(Vm *vm, Ref object, uint32_t slot);
} Collector;

const Collector *collector_at(int index); /* NULL past the end */

extern const Collector mark_sweep_collector; /* which others fall back on */

#endif
