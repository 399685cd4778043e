/* What a VM keeps about its simulated address space. */
#ifndef GCSIM_ADDRESSES_STATE_H
#define GCSIM_ADDRESSES_STATE_H

#include "core/inspect/space_map.h"
#include "core/space/space.h"
#include "core/vm/policy.h"
#include "core/vm/vm.h"

struct Addresses {
    Space space;
    Buffer table; /* for each cell: the address of the object that starts there */
    Map large;    /* from an id to its address, for blocks that stay when their cells move */
    uint64_t block_of_kind[KINDS];
    uint64_t occupied; /* the sum of the present blocks */
    uint64_t wanted;   /* the block that has found no room, or 0 */

    Runs taken;            /* for the objects that are being made */
    Run offered;           /* or for a group of cells */
    Run latest;            /* one object's block, while the allocator has heard of nothing since */
    uint64_t rover_before; /* as it was before those were taken */
    Runs released;         /* has room for every block, so that a sweep cannot fail */

    Cell first_moved;       /* by the pause under way, or 0 */
    uint64_t survivors_end; /* the address after those of the last collection */
    uint64_t cycle_due;     /* at this many bytes occupied, a collector with slices begins */

    SpaceMap *fullest; /* NULL unless the host has asked for it */
    Buffer self, fullest_block;
};

extern const Placement simulated_placement;

static inline uint64_t *address_of(const Addresses *addresses, Ref object) {
    return (uint64_t *)addresses->table.data + cell_of(object);
}

/* Gives some cells of a group blocks of one size, from `next` on, and returns where those end. */
static inline uint64_t address_in_turn(const Addresses *addresses, size_t group, uint64_t cells,
                                       uint64_t next, uint64_t block) {
    uint64_t *table = address_of(addresses, make_ref(group * GROUP_CELLS, KIND_PAIR));
    if (cells == UINT64_MAX) { /* the usual case, which the compiler can do several at a time */
#pragma GCC unroll 8
        for (int i = 0; i < GROUP_CELLS; i++, next += block) table[i] = next;
    } else {
        for (; cells; next += block) table[take_lowest_bit(&cells)] = next;
    }
    return next;
}

static inline uint64_t block_of(const Addresses *addresses, const Heap *heap, Ref object) {
    if (kind_of(object) != KIND_RECORD) return addresses->block_of_kind[kind_of(object)];
    return block_size(&addresses->space, heap_bytes(heap, object));
}

/* Such a block keeps its address when its object's cells are copied. */
static inline bool stays_put(const Vm *vm, uint64_t block) {
    return vm->collector.traits.two_spaces && block > LARGEST_COPIED;
}

/* Hands the released blocks to the allocator. What it has no memory for waits until next time. */
static inline Status settle(Addresses *addresses) {
    Space *space = &addresses->space;
    Runs *released = &addresses->released;
    const Allocator *allocator = space->allocator;
    addresses->latest.size = 0;
    if (released->count > 1 && join_runs(released, !allocator->round) && allocator->release_all &&
        allocator->release_all(space, released))
        released->count = 0;
    for (; released->count > 0; released->count--)
        TRY(allocator->release(space, (Run *)released->runs.data + released->count - 1));
    return STATUS_OK;
}

/* For so many more cells. */
HOT_INLINE bool reserve_table(Vm *vm, uint64_t cells) {
    cells += (vm->heap.top + 1) * GROUP_CELLS;
    return buffer_reserve(&vm->addresses->table, cells * sizeof(uint64_t));
}

/* So that neither `place` nor freeing these objects can fail. */
HOT_INLINE Status prepare(Vm *vm, Addresses *addresses, uint64_t objects, uint64_t cells) {
    if (addresses->released.count > 0) TRY(settle(addresses));
    addresses->latest.size = 0;
    bool reserved =
        reserve_table(vm, cells) &&
        buffer_reserve(&addresses->released.runs, (vm->heap.live.objects + objects) * sizeof(Run));
    return reserved ? STATUS_OK : STATUS_NO_MEMORY;
}

/* What the collector's own triggers need to know, before each allocation. */
static inline void watch_occupancy(Vm *vm, const Addresses *addresses) {
    if (vm->collector.traits.slices && !vm->in_cycle) {
        uint64_t due = addresses->occupied >= addresses->cycle_due ? AT_ONCE : NO_LIMIT;
        if (vm->step_due != due) {
            vm->step_due = due;
            policy_update(vm);
        }
    }
    /* Counts free objects between pauses, so no pause need see the heap at its fullest. */
    if (vm->collector.traits.counts && addresses->fullest) space_map_keep_if_fuller(vm);
}

#endif
