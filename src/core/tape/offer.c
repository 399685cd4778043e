#include "core/tape/offer.h"

#include "core/vm/addresses/state.h"

/* ---- Simulated blocks ---- */

/* A collector with slices begins a cycle once so much is occupied. */
static uint64_t blocks_before_cycle(const Vm *vm, uint64_t block) {
    const Addresses *addresses = vm->addresses;
    if (!vm->collector.traits.slices) return NO_LIMIT;
    return (addresses->cycle_due - least(addresses->occupied, addresses->cycle_due)) / block;
}

/* Takes at most `count` that lie side by side, and returns how many. */
static uint64_t take_blocks(Vm *vm, uint64_t count, Run *run) {
    Addresses *addresses = vm->addresses;
    Space *space = &addresses->space;
    *run = (Run){.block = addresses->block_of_kind[KIND_PAIR]};
    count = least(count, blocks_before_cycle(vm, run->block));
    if (count == 0 || stays_put(vm, run->block) || prepare(vm, addresses, count, 0) != STATUS_OK)
        return 0;
    addresses->rover_before = space->rover;
    return space->allocator->place(space, count, run) == STATUS_OK ? run->size / run->block : 0;
}

static void close_blocks(Vm *vm, Run run, uint64_t cells) {
    Addresses *addresses = vm->addresses;
    uint64_t *table = address_of(addresses, make_ref(vm->heap.cursor * GROUP_CELLS, KIND_PAIR));
    uint64_t next = run.start, end = run.start + run.size;
    for (; cells; next += run.block) table[take_lowest_bit(&cells)] = next;
    addresses->occupied += next - run.start;
    addresses->wanted = 0;
    if (next == end) return;

    append_run(&addresses->released, (Run){next, end - next, run.block});
    if (addresses->space.rover == end)
        addresses->space.rover = next > run.start ? next : addresses->rover_before;
    (void)settle(addresses);
}

/* ---- Cells ---- */

static uint64_t pairs_before_pause(const Vm *vm) {
    if (!may_pause(vm, (Tally){GROUP_CELLS, (uint64_t)GROUP_CELLS * PAIR_BYTES}))
        return GROUP_CELLS;
    if (may_pause(vm, (Tally){1, PAIR_BYTES})) return 0;
    Tally live = vm->heap.live, limit = vm->pause_limit;
    return least(limit.objects - live.objects, (limit.bytes - live.bytes - 1) / PAIR_BYTES);
}

static uint64_t lowest_bits(uint64_t word, uint64_t count) {
    if (count == GROUP_CELLS) return word;
    uint64_t rest = word;
    for (; rest && count > 0; count--) take_lowest_bit(&rest);
    return word & ~rest;
}

/* The cursor moves, and the heap may grow, only once it is sure that no pause comes first. */
void offer_pairs(Vm *vm, Offer *offer) {
    Heap *heap = &vm->heap;
    uint64_t count = pairs_before_pause(vm);
    if (vm->addresses) count = take_blocks(vm, count, &offer->blocks);
    if (count == 0) return;
    if (heap->free_at_cursor || heap_advance_cursor(heap))
        offer->cells = lowest_bits(heap->free_at_cursor, count);
    else if (vm->addresses)
        close_blocks(vm, offer->blocks, 0);
}

void offer_close(Vm *vm, const Offer *offer, uint64_t taken, uint64_t count) {
    Heap *heap = &vm->heap;
    Group *group = heap_group(heap, heap->cursor);
    group->used |= taken;
    group->starts[KIND_PAIR] |= taken;
    heap->free_at_cursor &= ~taken;
    heap->live.objects += count;
    heap->live.bytes += count * PAIR_BYTES;
    vm->allocated_bytes += count * PAIR_BYTES;
    vm->last_id += count;
    if (vm->addresses) close_blocks(vm, offer->blocks, taken);
}
