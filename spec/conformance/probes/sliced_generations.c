/* A collector with both generations and slices: a full nursery starts a minor collection, and the
 * threshold a cycle. So it has one barrier between cycles, and two within one. */
#include "core/barrier/barriers.h"
#include "core/phases/cycle.h"
#include "core/phases/generations.h"
#include "core/space/spaces.h"

static void promote_survivors(Vm *vm, Scope scope) {
    promote_all(vm, scope);
    end_generation(vm, scope);
    vm->step_due = vm->heap.live.objects + (vm->config.nursery ? vm->config.nursery : 100);
}

static Status collect_scope(Vm *vm, Scope scope) {
    TRY(mark_phase(vm, scope));
    sweep_phase(vm, scope);
    promote_survivors(vm, scope);
    return STATUS_OK;
}

static Status collect_minor(Vm *vm) {
    Scope young;
    TRY(begin_minor(vm, &young));
    return collect_scope(vm, young);
}

static Status collect(Vm *vm) {
    TRY(settle_cycle(vm));
    return collect_scope(vm, WHOLE_HEAP);
}

static Status slice(Vm *vm) {
    TRY(run_slice(vm));
    if (!vm->in_cycle) promote_survivors(vm, WHOLE_HEAP);
    return STATUS_OK;
}

/* A cycle needs the marks, so no minor collection can run within one. */
static PauseKind pause_for(const Vm *vm, PauseKind wanted) {
    if (vm->in_cycle) return wanted == PAUSE_FULL ? PAUSE_FULL : PAUSE_STEP;
    bool is_nursery_full = vm->heap.live.objects >= vm->step_due && !is_at_threshold(vm);
    return wanted == PAUSE_STEP && is_nursery_full ? PAUSE_MINOR : wanted;
}

static Status open_parts(Vm *vm) {
    TRY(vm_add_space_if_sized(vm, allocator_at(vm->config.allocator)));
    if (vm->config.nursery) vm->step_due = vm->config.nursery;
    bool opened = add_remembering_barrier(vm) && open_cycle(vm, &shading_barrier);
    return opened ? STATUS_OK : STATUS_NO_MEMORY;
}

const Collector sliced_generations_collector = {
    .choice = {"probe-sliced", "Minor collections, and full ones in slices"},
    .traits = {.generations = true,
               .slices = true,
               .barriers = SHADING_CHOICES,
               .options = {"nursery", "step", "barrier", "allocator"}},
    .only_strategy = "stack",
    .side_size = sizeof(bool), /* for the tracer */
    .open = open_parts,
    .collect = collect,
    .collect_minor = collect_minor,
    .slice = slice,
    .pause_for = pause_for,
};
