/* mark-compact: mark and sweep, then slide the survivors together, keeping their order.
 *
 * Invariant: after a collection the heap has no gaps, and objects lie in the order of their births.
 * Time:      that of mark-sweep, and a second visit to each live object whenever any has to move.
 * Space:     that of mark-sweep, and 16 bytes for each 64 cells while it slides. */
#include "core/phases/phases.h"
#include "core/space/spaces.h"

static Status open_space(Vm *vm) {
    return vm_add_space_if_sized(vm, &bump_space);
}

static Status collect(Vm *vm) {
    TRY(reserve_for_sliding(vm, WHOLE_HEAP));
    TRY(mark_phase(vm, WHOLE_HEAP));
    sweep_phase(vm, WHOLE_HEAP);
    slide_phase(vm, WHOLE_HEAP, vm->spaces.list[0]);
    return STATUS_OK;
}

const Collector mark_compact_collector = {
    .choice = {"mark-compact", "Marks, then slides the survivors together in order"},
    .traits = {.moves = true, .compacts = true},
    .open = open_space,
    .collect = collect,
};
