/* mark-compact: mark and sweep, then slide the survivors together, keeping their order.
 *
 * Afterwards the heap has no gaps, so objects allocated together stay together. The price is a
 * second visit to each live object, whenever any has to move. */
#include "core/phases/phases.h"

static Status collect(Vm *vm) {
    TRY(reserve_for_sliding(vm, WHOLE_HEAP));
    TRY(mark_phase(vm, WHOLE_HEAP));
    sweep_phase(vm, WHOLE_HEAP);
    slide_phase(vm, WHOLE_HEAP);
    return STATUS_OK;
}

const Collector mark_compact_collector = {
    .choice = {"mark-compact", "Marks, then slides the survivors together in order"},
    .traits = {.moves = true},
    .collect = collect,
};
