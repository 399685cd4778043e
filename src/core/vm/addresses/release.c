/* Giving the blocks of dead objects back, and moving those of the survivors. */
#include "core/vm/addresses/state.h"

/* Where survivors are about to take a block's place, the allocator need not hear of it. */
static bool leaves_a_hole(const Vm *vm, uint64_t block) {
    return !vm->collector.traits.moves || stays_put(vm, block);
}

HOT_INLINE void release(Vm *vm, Addresses *addresses, Ref object) {
    uint64_t block = block_of(addresses, &vm->heap, object);
    addresses->occupied -= block;
    if (!leaves_a_hole(vm, block)) return;
    if (UNLIKELY(stays_put(vm, block))) map_take(&addresses->large, vm_id(vm, object));
    append_run(&addresses->released, (Run){*address_of(addresses, object), block, block});
}

/* Without a branch, so that the compiler can test several at a time. */
static bool is_one_run(const uint64_t table[GROUP_CELLS], uint64_t block) {
    uint64_t expected = table[0], differing = 0;
#pragma GCC unroll 8
    for (int i = 0; i < GROUP_CELLS; i++, expected += block) differing |= table[i] ^ expected;
    return differing == 0;
}

/* The same for some objects of a group that are all of one small size, without reading them. */
static void release_alike(const Vm *vm, size_t group, uint64_t objects, uint64_t block) {
    Addresses *addresses = vm->addresses;
    addresses->occupied -= count_bits(objects) * block;
    if (!leaves_a_hole(vm, block)) return;
    const uint64_t *table = address_of(addresses, make_ref(group * GROUP_CELLS, 0));
    if (objects == UINT64_MAX && is_one_run(table, block)) {
        append_run(&addresses->released, (Run){table[0], GROUP_CELLS * block, block});
        return;
    }
    while (objects) {
        uint64_t start = table[take_lowest_bit(&objects)], end = start + block;
        for (; objects && table[lowest_bit(objects)] == end; end += block)
            take_lowest_bit(&objects);
        append_run(&addresses->released, (Run){start, end - start, block});
    }
}

void addresses_release(Vm *vm, Ref object) {
    if (vm->addresses) release(vm, vm->addresses, object);
}

void addresses_release_unmarked(Vm *vm, Cell from) {
    Addresses *addresses = vm->addresses;
    if (!addresses) return;
    const Heap *heap = &vm->heap;
    Clock clock = pause_switch(vm, CLOCK_STOPPED);
    FOR_EACH_GROUP(group, heap, from / GROUP_CELLS) {
        const uint64_t *starts = heap_group(heap, group)->starts,
                       unmarked = ~heap_marks(heap)[group];
        for (Kind kind = 0; kind < KINDS; kind++) {
            uint64_t dead = starts[kind] & unmarked;
            if (dead && kind != KIND_RECORD)
                release_alike(vm, group, dead, addresses->block_of_kind[kind]);
            while (dead && kind == KIND_RECORD)
                release(vm, addresses,
                        make_ref(group * GROUP_CELLS + take_lowest_bit(&dead), kind));
        }
    }
    if (vm->collector.traits.moves) addresses->first_moved = from;
    pause_switch(vm, clock);
}

/* ---- Around a pause ---- */

/* Gives each survivor from `first_moved` on the next address in turn. */
static void lay_end_to_end(Vm *vm, Addresses *addresses) {
    Space *space = &addresses->space;
    const Heap *heap = &vm->heap;
    PauseRecord *record = &vm->pause.record;
    if (vm->collector.traits.two_spaces) space->base = space->base == 0 ? second_half(space) : 0;
    uint64_t next = record->kind == PAUSE_MINOR ? addresses->survivors_end : space->base;
    Tally unmoved = {0};
    FOR_EACH_GROUP(group, heap, addresses->first_moved / GROUP_CELLS) {
        uint64_t objects = group_objects(heap_group(heap, group));
        if (group == addresses->first_moved / GROUP_CELLS)
            objects &= bits_from(addresses->first_moved);
        uint64_t pair_block = addresses->block_of_kind[KIND_PAIR];
        if (objects == (objects & heap_group(heap, group)->starts[KIND_PAIR]) &&
            !stays_put(vm, pair_block)) {
            next = address_in_turn(addresses, group, objects, next, pair_block);
            continue;
        }
        while (objects) {
            Ref object = heap_take_object(heap, group, &objects);
            uint64_t block = block_of(addresses, heap, object);
            if (UNLIKELY(stays_put(vm, block))) {
                *address_of(addresses, object) = map_get(&addresses->large, vm_id(vm, object));
                unmoved = (Tally){unmoved.objects + 1, unmoved.bytes + heap_bytes(heap, object)};
            } else {
                *address_of(addresses, object) = next;
                next += block;
            }
        }
    }
    if (vm->collector.traits.two_spaces) {
        record->moved = heap->live.objects - unmoved.objects;
        record->moved_bytes = heap->live.bytes - unmoved.bytes;
    }
    space->top = addresses->survivors_end = next;
    addresses->first_moved = 0;
}

static uint64_t half_way(const Addresses *addresses) {
    return addresses->occupied + (addresses->space.size - addresses->occupied + 1) / 2;
}

void addresses_before_pause(Vm *vm) {
    if (vm->addresses) space_map_keep_if_fuller(vm);
}

void addresses_after_pause(Vm *vm) {
    Addresses *addresses = vm->addresses;
    if (!addresses) return;
    if (addresses->first_moved != 0) lay_end_to_end(vm, addresses);
    vm->pause.record.space = vm_space_figures(vm);
    if (!vm->pause.record.ends_cycle) return;
    addresses->cycle_due = half_way(addresses);
    buffer_trim(&addresses->table, vm->heap.top * GROUP_CELLS * sizeof(uint64_t));
    buffer_trim(&addresses->released.runs,
                (vm->heap.live.objects + addresses->released.count) * sizeof(Run));
}
