/* Short cuts past place.c, for objects that fit while no pause is due. Each gets the block that it
 * would get there. */
#include "core/vm/addresses/state.h"

/* Takes at most `count` blocks side by side. False if it takes none. */
HOT_INLINE bool take_blocks(Vm *vm, uint64_t count, uint64_t cells, Run *run) {
    Addresses *addresses = vm->addresses;
    Space *space = &addresses->space;
    if (stays_put(vm, run->block) || prepare(vm, addresses, count, cells) != STATUS_OK)
        return false;
    addresses->rover_before = space->rover;
    if (space->allocator->place(space, count, run) != STATUS_OK || run->size == 0) return false;
    addresses->wanted = 0;
    return true;
}

/* Undoes the taking of the blocks from this address on. */
static void give_back(Addresses *addresses, Run run, uint64_t from) {
    uint64_t end = run.start + run.size;
    append_run(&addresses->released, (Run){from, end - from, run.block});
    if (addresses->space.rover == end)
        addresses->space.rover = from > run.start ? from : addresses->rover_before;
    (void)settle(addresses);
}

/* ---- One object ---- */

/* Counts often free the latest object before the next is made. To hand its block back would leave
 * the allocator as it was before, unless it has a rover, so it would choose that block again. */
static bool retake_latest(Vm *vm, uint64_t cells, Run *run) {
    Addresses *addresses = vm->addresses;
    const Run *freed = addresses->released.runs.data, *latest = &addresses->latest;
    if (addresses->released.count != 1 || latest->size != run->block || freed->size != run->block ||
        freed->start != latest->start || addresses->space.rover != 0 || !reserve_table(vm, cells))
        return false;
    addresses->released.count = 0;
    *run = *latest;
    return true;
}

Cell addresses_take_one(Vm *vm, Kind kind, uint32_t cells, uint64_t bytes) {
    Addresses *addresses = vm->addresses;
    watch_occupancy(vm, addresses);
    Run run = {.block = kind == KIND_RECORD ? block_size(&addresses->space, bytes)
                                            : addresses->block_of_kind[kind]};
    if (may_pause(vm, (Tally){1, bytes})) return 0;
    if (!retake_latest(vm, cells, &run) && !take_blocks(vm, 1, cells, &run)) return 0;
    Cell first = heap_find_cells(&vm->heap, cells);
    if (UNLIKELY(first == 0)) {
        give_back(addresses, run, run.start);
        return 0;
    }
    *address_of(addresses, make_ref(first, kind)) = run.start;
    addresses->occupied += run.size;
    if (vm->collector.traits.counts) addresses->latest = run;
    return first;
}

/* ---- A group of cells at a time ---- */

uint64_t addresses_take_alike(Vm *vm, Kind kind, uint64_t count) {
    Addresses *addresses = vm->addresses;
    Run *run = &addresses->offered;
    *run = (Run){.block = addresses->block_of_kind[kind]};
    if (vm->collector.traits.slices) { /* it begins a cycle once so much is occupied */
        uint64_t room = addresses->cycle_due - least(addresses->occupied, addresses->cycle_due);
        count = least(count, room / run->block);
    }
    if (count == 0 || !take_blocks(vm, count, 0, run)) return 0;
    return run->size == count * run->block ? count : run->size / run->block;
}

void addresses_hand_out(Vm *vm, uint64_t cells) {
    Addresses *addresses = vm->addresses;
    Run run = addresses->offered;
    uint64_t next = address_in_turn(addresses, vm->heap.cursor, cells, run.start, run.block);
    addresses->occupied += next - run.start;
    if (next < run.start + run.size) give_back(addresses, run, next);
}

uint64_t addresses_place_ints(Vm *vm, uint64_t count, uint64_t first_value, uint64_t first_id) {
    Heap *heap = &vm->heap;
    uint64_t made = 0;
    while (made < count && (heap->free_at_cursor || heap_advance_cursor(heap))) {
        uint64_t cells = heap->free_at_cursor;
        uint64_t taken = addresses_take_alike(vm, KIND_INT, least(count - made, count_bits(cells)));
        if (taken == 0) break;
        made += heap_place_ints(heap, taken, first_value + made, first_id + made);
        addresses_hand_out(vm, cells & ~heap->free_at_cursor);
    }
    return made;
}
