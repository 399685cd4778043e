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
    uint64_t *marks = &heap_marks(heap)[group];
    *marks = heap->extras.generations ? heap_old(heap)[group] &= *marks : 0;
    if (group % PAGE_GROUPS == PAGE_GROUPS - 1) heap_retire_if_empty(heap, group / PAGE_GROUPS);
    return true;
}

bool sweep_group(Vm *vm, size_t group, uint64_t limit, Tally *freed) {
    return sweep(vm, group, limit, freed);
}

void begin_sweep(Vm *vm, Scope scope) {
    log_phase(&vm->log, PHASE_SWEEP);
    if (has_spaces(vm)) sweep_spaces(vm, scope);
}

/* After a minor collection, the gaps below its first garbage are those that the last objects could
 * not use. The search skips them, so that the next young objects lie close together. */
static Cell start_of_search(const Heap *heap, Scope scope) {
    size_t start = scope.from / GROUP_CELLS;
    if (!scope.is_minor) return 0;
    FOR_EACH_GROUP_IN(group, heap, scope) {
        start = group;
        if (judged_in(heap, scope, group) & ~heap_marks(heap)[group]) break;
    }
    return (Cell)(start * GROUP_CELLS);
}

void sweep_cells(Vm *vm, Scope scope) {
    Heap *heap = &vm->heap;
    heap_rewind(heap, start_of_search(heap, scope));
    Tally freed = {0};
    FOR_EACH_GROUP_IN(group, heap, scope) sweep(vm, group, GROUP_CELLS, &freed);
    heap_subtract(heap, freed);
}

/* What is left is what was marked, so the marker need not add up bytes. */
void sweep_phase(Vm *vm, Scope scope) {
    const Heap *heap = &vm->heap;
    INVARIANT(!heap_is_small(heap) || heap_has_no_black_to_white(heap));
    pause_switch(vm, CLOCK_SWEEP);
    begin_sweep(vm, scope);
    sweep_cells(vm, scope);
    vm->pause.record.marked_bytes += heap->live.bytes - scope.old_bytes;
}
