/* mark-sweep: stop the world, mark what is reachable, and free the rest where it lies.
 *
 * It needs no barrier and moves nothing. A pause costs a visit to each live object and a few
 * instructions for each 64 cells of the heap. */
#include "core/phases/phases.h"

static Status collect(Vm *vm) {
    TRY(mark_phase(vm, WHOLE_HEAP));
    sweep_phase(vm, WHOLE_HEAP);
    return STATUS_OK;
}

const Collector mark_sweep_collector = {
    .choice = {"mark-sweep", "Marks what is reachable and frees the rest in place"},
    .collect = collect,
};
