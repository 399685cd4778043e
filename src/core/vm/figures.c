/* The figures of a run: what the ledger has kept, and how the VM stands now. */
#include "core/vm/vm.h"

Stats vm_stats(const Vm *vm) {
    const Ledger *ledger = &vm->ledger;
    Stats stats = ledger_totals(ledger);
    stats.objects = vm->heap.live.objects;
    stats.bytes = vm->heap.live.bytes;
    stats.peak_objects = most(stats.peak_objects, stats.objects);
    stats.peak_bytes = most(stats.peak_bytes, stats.bytes);
    stats.allocated = vm->last_id - ledger->allocated_at_start;
    stats.allocated_bytes = vm->allocated_bytes - ledger->bytes_at_start;
    stats.freed = vm->last_id - stats.objects - ledger->freed_at_start;
    stats.height = vm->roots.height;
    return stats;
}

void vm_reset_stats(Vm *vm) {
    ledger_close(&vm->ledger);
    vm->ledger = (Ledger){
        .totals = {.peak_height = vm->roots.height},
        .created_ns = vm->ledger.created_ns,
        .bytes_marked_when_full = vm->ledger.bytes_marked_when_full,
        .started_ns = now_ns(),
        .allocated_at_start = vm->last_id,
        .bytes_at_start = vm->allocated_bytes,
        .freed_at_start = vm->last_id - vm->heap.live.objects,
    };
}

const PauseRecord *vm_history(const Vm *vm, size_t index) {
    return ledger_record(&vm->ledger, index);
}

const Bucket *vm_timeline(const Vm *vm, size_t index) {
    return index < vm->ledger.buckets ? (Bucket *)vm->ledger.timeline.data + index : NULL;
}

Status vm_mmu(const Vm *vm, double window_ns, double *utilisation, bool *exact) {
    return ledger_mmu(&vm->ledger, window_ns, utilisation, exact);
}

SpaceFigures vm_space_figures(const Vm *vm) {
    const Placement *placement = vm->collector->placement;
    if (placement) return placement->figures(vm);
    SpaceFigures figures = {.is_simulated = vm->spaces.count > 0};
    FOR_EACH_SPACE(space, vm) {
        space_settle(space);
        Room room = space->kind->room(space);
        figures.has_holes |= space->kind->has_holes;
        figures.occupied_bytes += space->occupied;
        figures.free_bytes += room.free_bytes;
        figures.largest_block = most(figures.largest_block, room.largest_block);
    }
    figures.has_holes &= vm->config.heap_size > 0; /* or else the largest has no end */
    return figures;
}
