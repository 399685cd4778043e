/* Making one object while no pause is due, which is nearly always. It gets
 * the cells and the block that it would get the long way. */
#ifndef GCSIM_ALLOCATE_H
#define GCSIM_ALLOCATE_H

#include "core/vm/vm.h"

HOT_INLINE Ref make_object(Vm *vm, Cell first, Kind kind, uint32_t slots, uint64_t bytes) {
    vm->allocated_bytes += bytes;
    return heap_place(&vm->heap, first, kind, slots, bytes, ++vm->last_id);
}

HOT_INLINE Cell find_cells_and_block(Vm *vm, Kind kind, uint32_t cells, uint64_t bytes) {
    Space *space = vm->spaces.list[0];
    if (UNLIKELY(bytes > space->largest_object || space->occupied >= space->alarm)) return 0;
    Run run = {.block = block_for(space, bytes)};
    if (UNLIKELY(space_place(space, 1, &run) != STATUS_OK || run.size == 0)) return 0;
    Cell first = heap_find_cells(&vm->heap, kind, cells);
    if (LIKELY(first != 0))
        *heap_address(&vm->heap, make_ref(first, 0)) = run.start;
    else
        space_take_back(space, run);
    return first;
}

/* NIL if it needs more than that. It tells no barrier. */
HOT_INLINE Ref allocate_quickly(Vm *vm, Kind kind, uint32_t slots, uint64_t bytes) {
    if (UNLIKELY(may_pause(vm, (Tally){1, bytes}))) return NIL;
    uint32_t cells = cells_for(kind, slots);
    Cell first = has_spaces(vm) ? find_cells_and_block(vm, kind, cells, bytes)
                                : heap_find_cells(&vm->heap, kind, cells);
    return LIKELY(first != 0) ? make_object(vm, first, kind, slots, bytes) : NIL;
}

#endif
