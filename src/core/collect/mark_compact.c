/* mark-compact: mark and sweep, then slide the survivors together, keeping their order.
 *
 * Afterwards the heap has no gaps, so objects allocated together stay together. The price is a
 * second visit to each live object, whenever any has to move. */
#include "core/phases/phases.h"

static Status collect(Vm *vm) {
    TRY(reserve_for_sliding(vm, FIRST_CELL));
    TRY(mark_phase(vm, FIRST_CELL, (Span){0}));
    sweep_phase(vm, FIRST_CELL);
    slide_phase(vm, FIRST_CELL, NULL, 0);
    return STATUS_OK;
}

const Collector mark_compact_collector = {
    .choice = {"mark-compact", "Marks, then slides the survivors together in order"},
    .traits = {.moves = true},
    .collect = collect,
};
