/* The sweep compares bitmaps, 64 cells at a time. It leaves nothing for later: all that remains
 * for the allocator is to find a 0 in the `used` bitmap. */
#include "core/base/invariant.h"
#include "core/phases/phases.h"

HOT_INLINE bool sweep(Vm *vm, size_t group, uint64_t limit, Tally *freed) {
    Heap *heap = &vm->heap;
    uint64_t dead = group_objects(heap_group(heap, group)) & ~heap_marks(heap)[group], later = 0;
    if (limit < GROUP_CELLS) {
        later = dead;
        for (uint64_t i = 0; i < limit && later; i++) take_lowest_bit(&later);
        dead &= ~later;
    }
    if (dead) {
        if (UNLIKELY(vm->log.watched)) log_freed(&vm->log, heap, REASON_UNMARKED, group, dead);
        heap_free(heap, group, dead, freed);
    }
    if (later) return false;
    heap_marks(heap)[group] = 0;
    if (group % PAGE_GROUPS == PAGE_GROUPS - 1) heap_retire_if_empty(heap, group / PAGE_GROUPS);
    return true;
}

bool sweep_group(Vm *vm, size_t group, uint64_t limit, Tally *freed) {
    return sweep(vm, group, limit, freed);
}

void begin_sweep(Vm *vm, Cell from) {
    addresses_release_unmarked(vm, from);
    log_phase(&vm->log, PHASE_SWEEP);
}

void sweep_from(Vm *vm, Cell from) {
    Heap *heap = &vm->heap;
    heap_rewind(heap, from - 1);
    Tally freed = {0};
    FOR_EACH_GROUP(group, heap, from / GROUP_CELLS) sweep(vm, group, GROUP_CELLS, &freed);
    heap_subtract(heap, freed);
}

/* What is left is what was marked, so the marker need not add up bytes. */
void sweep_phase(Vm *vm, Region region) {
    const Heap *heap = &vm->heap;
    INVARIANT(!heap_is_small(heap) || heap_has_no_black_to_white(heap));
    pause_switch(vm, CLOCK_SWEEP);
    begin_sweep(vm, region.from);
    sweep_from(vm, region.from);
    vm->pause.record.marked_bytes +=
        region.from == FIRST_CELL ? heap->live.bytes : heap_bytes_from(heap, region.from);
}
