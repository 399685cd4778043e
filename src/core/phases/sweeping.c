/* The sweep compares bitmaps, 64 cells at a time. It leaves nothing for later: all that remains
 * for the allocator is to find a 0 in the `used` bitmap. */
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
        if (UNLIKELY(vm->log.watched)) log_objects(&vm->log, heap, EVENT_FREE, group, dead);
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

void sweep_phase(Vm *vm, Cell from) {
    Heap *heap = &vm->heap;
    pause_switch(vm, CLOCK_SWEEP);
    heap_rewind(heap, from - 1);
    Tally freed = {0};
    FOR_EACH_GROUP(group, heap, from / GROUP_CELLS) sweep(vm, group, GROUP_CELLS, &freed);
    heap_subtract(heap, freed);
}
