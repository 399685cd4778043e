/* Barriers and observers: all who hear of what a VM does.
 *
 * A barrier hears of the program's allocations and writes. A collector adds its own, and removes it
 * while it has no need of it. An observer hears of pauses as well, and takes no part in collecting.
 * Any function may be NULL, and what nobody listens for costs one test. */
#ifndef GCSIM_OBSERVERS_H
#define GCSIM_OBSERVERS_H

#include "core/gcsim.h"

/* What lets the tape make pairs in bursts, past a barrier that would hear of each. */
typedef struct Shortcut {
    /* How many pairs may be made unheard. With any, the barrier must have nothing to do for a write
     * to a root or a strong slot, unless it sets `*minds_white` and the value is white. */
    uint64_t (*pairs_allowed)(const Vm *vm, bool *minds_white);

    /* Some cells of the group at the heap's cursor are about to be used, and then some have been.
     */
    void (*before_pairs)(Vm *vm, uint64_t cells);
    void (*after_pairs)(Vm *vm, uint64_t unused_cells, uint64_t count);
} Shortcut;

typedef struct Barrier {
    Status (*before_allocation)(Vm *vm);
    void (*after_allocation)(Vm *vm, Ref object); /* its slots are filled, past the barrier */
    void (*before_slot_write)(Vm *vm, Ref object, Ref *slot, Ref value);
    void (*before_root_write)(Vm *vm, const Ref *root, Ref value);
    void (*before_weak_read)(Vm *vm, Ref object, uint32_t slot);
    bool ignores_young_objects; /* so it need not hear of a write to one */
    const Shortcut *shortcut;
} Barrier;

static inline bool hears_only_slot_writes(const Barrier *barrier) {
    return !barrier->before_allocation && !barrier->after_allocation && !barrier->before_root_write;
}

typedef struct Observer {
    const Barrier *barrier;
    Status (*before_pause)(Vm *vm, PauseKind kind); /* outside its time and figures */
    Status (*after_pause)(Vm *vm);                  /* one that has succeeded */
    bool (*is_abandoned)(const Vm *vm, Ref object);
} Observer;

enum { MOST_LISTENERS = 8 }; /* of each sort. Each is added once, and there are fewer. */

typedef struct Listeners {
    Barrier active; /* the only barrier, or one that calls them all */
    const Barrier *barriers[MOST_LISTENERS];
    const Observer *observers[MOST_LISTENERS];
    size_t barrier_count, observer_count;
} Listeners;

void vm_add_barrier(Vm *vm, const Barrier *barrier);
void vm_remove_barrier(Vm *vm, const Barrier *barrier);
void vm_add_observer(Vm *vm, const Observer *observer);
void vm_remove_observer(Vm *vm, const Observer *observer);

/* The latest observer hears first. */
Status observe_before_pause(Vm *vm, PauseKind kind);
Status observe_after_pause(Vm *vm);

#endif
