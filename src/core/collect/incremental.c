/* incremental: mark and sweep in slices of `step` units of work, between which the program runs.
 *
 * phases/cycle.c has the slices, and barrier/shading.c keeps the program from hiding an object from
 * them. A cycle begins at the threshold, or once half of the free bytes are taken. If the heap runs
 * full before it ends, the collector falls back on stopping the world.
 *
 * Invariant: while marking, no black object or scanned root points at a white object.
 * Time:      that of mark-sweep, in slices whose length does not depend on the heap.
 * Space:     the heap grows while a cycle runs, and what dies during one is left for the next. */
#include "core/barrier/barriers.h"
#include "core/phases/cycle.h"
#include "core/phases/phases.h"
#include "core/space/spaces.h"

static void schedule_cycle(Vm *vm) {
    Space *space = vm->spaces.list[0];
    if (!space) return;
    uint64_t half_of_the_rest = (size_of(space->range) - space->occupied + 1) / 2;
    space->alarm = vm->in_cycle ? NO_LIMIT : space->occupied + half_of_the_rest;
}

static Status slice(Vm *vm) {
    Status status = run_slice(vm);
    schedule_cycle(vm);
    return status;
}

static Status collect(Vm *vm) {
    TRY(settle_cycle(vm));
    TRY(mark_phase(vm, WHOLE_HEAP));
    sweep_phase(vm, WHOLE_HEAP);
    schedule_cycle(vm);
    return STATUS_OK;
}

static Status open_parts(Vm *vm) {
    TRY(vm_add_space_if_sized(vm, allocator_at(vm->config.allocator)));
    if (has_spaces(vm)) vm->spaces.list[0]->alarm = (vm->config.heap_size + 1) / 2;
    return open_cycle(vm, &shading_barrier) ? STATUS_OK : STATUS_NO_MEMORY;
}

const Collector incremental_collector = {
    .choice = {"incremental", "Marks and sweeps in short slices, behind a write barrier"},
    .traits = {.slices = true,
               .barriers = SHADING_CHOICES,
               .options = {"step", "barrier", "allocator"}},
    .only_strategy = "stack",
    .side_size = sizeof(bool), /* for the tracer */
    .open = open_parts,
    .collect = collect,
    .slice = slice,
};
