/* A collector that evacuates only some objects: those with an odd id take the lowest hole. */
#include "core/phases/phases.h"
#include "core/space/spaces.h"

extern const SpaceKind first_fit_space;

static Status open_space(Vm *vm) {
    return vm_add_space(vm, &first_fit_space, vm_whole_range(vm)) ? STATUS_OK : STATUS_NO_MEMORY;
}

static Status collect(Vm *vm) {
    TRY(mark_phase(vm, WHOLE_HEAP));
    sweep_phase(vm, WHOLE_HEAP);
    log_phase(&vm->log, PHASE_EVACUATE);
    FOR_EACH_OBJECT(object, &vm->heap, FIRST_CELL) {
        if (vm_id(vm, object) % 2 == 1) evacuate(vm, object, vm->spaces.list[0]);
    }
    return STATUS_OK;
}

const Collector partial_collector = {
    .choice = {"probe-partial", "Marks and sweeps, and moves the objects whose id is odd"},
    .traits = {.moves = true},
    .open = open_space,
    .collect = collect,
};
