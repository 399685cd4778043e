/* mark-sweep: stop the world, mark what is reachable, and free the rest where it lies.
 *
 * Invariant: when marking ends, a marked object has only marked children, so nothing that stays
 *            points at what the sweep frees. It needs no barrier, and moves nothing.
 * Time:      a visit to each live object, and a few instructions for each 64 cells of the heap.
 * Space:     a bit for each cell, and the strategy's worklist. */
#include "core/phases/phases.h"
#include "core/space/spaces.h"

static Status open_free_list(Vm *vm) {
    return vm_add_space_if_sized(vm, allocator_at(vm->config.allocator));
}

static Status collect(Vm *vm) {
    TRY(mark_phase(vm, WHOLE_HEAP));
    sweep_phase(vm, WHOLE_HEAP);
    return STATUS_OK;
}

const Collector mark_sweep_collector = {
    .choice = {"mark-sweep", "Marks what is reachable and frees the rest in place"},
    .traits = {.options = {"allocator"}},
    .open = open_free_list,
    .collect = collect,
};
