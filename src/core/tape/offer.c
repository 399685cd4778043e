#include "core/tape/offer.h"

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
uint64_t offer_pairs(Vm *vm, uint64_t most_pairs) {
    Heap *heap = &vm->heap;
    uint64_t count = least(pairs_before_pause(vm), most_pairs);
    if (has_spaces(vm)) count = spaces_take_alike(vm, KIND_PAIR, count);
    if (count == 0) return 0;
    if (heap->free_at_cursor || heap_advance_cursor(heap))
        return lowest_bits(heap->free_at_cursor, count);
    if (has_spaces(vm)) spaces_hand_out(vm, 0);
    return 0;
}

void offer_close(Vm *vm, uint64_t taken, uint64_t count) {
    Heap *heap = &vm->heap;
    Group *group = heap_group(heap, heap->cursor);
    group->used |= taken;
    group->starts[KIND_PAIR] |= taken;
    heap->free_at_cursor &= ~taken;
    heap->live.objects += count;
    heap->live.bytes += count * PAIR_BYTES;
    vm->allocated_bytes += count * PAIR_BYTES;
    vm->last_id += count;
    if (has_spaces(vm)) spaces_hand_out(vm, taken);
}
