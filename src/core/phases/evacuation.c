/* Giving survivors new addresses. Their cells stay where they are, so no slot needs an update. */
#include "core/phases/phases.h"
#include "core/space/immix.h"
#include "core/space/spaces.h"

/* Each run stands for an object: it starts at its address, and has its Ref for a size. */
static bool list_chosen_survivors(const Heap *heap, const Space *blocks, Runs *list) {
    FOR_EACH_GROUP(group, heap, 0) {
        for (uint64_t marked = heap_marks(heap)[group]; marked;) {
            size_t cell = group * GROUP_CELLS + take_lowest_bit(&marked);
            uint64_t address = *heap_address(heap, make_ref(cell, 0));
            if (!immix_is_chosen(blocks, address)) continue;
            if (!buffer_reserve(&list->runs, 2 * (list->count + 1) * sizeof(Run))) return false;
            ((Run *)list->runs.data)[list->count++] = (Run){address, heap_object_at(heap, cell), 0};
        }
    }
    return true;
}

/* It is opportunistic: if the clean blocks or the machine's memory run out, the rest stay. */
void evacuate_sparse_blocks(Vm *vm, Space *blocks) {
    pause_switch(vm, CLOCK_SWEEP);
    log_phase(&vm->log, PHASE_EVACUATE);
    tell_of_survivors(vm, blocks, immix_count_live_bytes);
    Runs list = {0};
    if (immix_choose_sparse_blocks(blocks) && list_chosen_survivors(&vm->heap, blocks, &list) &&
        list.count > 0) {
        Run *runs = list.runs.data;
        const Run *sorted = sort_runs(runs, runs + list.count, list.count, BY_START);
        for (size_t i = 0; i < list.count && evacuate(vm, (Ref)sorted[i].size, blocks);) i++;
    }
    buffer_free(&list.runs);
}

Status defragment_for(Vm *vm, Shortage *shortage, Space *blocks) {
    Status status = STATUS_OK;
    immix_insist_on_evacuation(blocks, true);
    for (int64_t clean = -1; status == STATUS_OK && shortage->space &&
                             immix_is_fragmented(blocks) && immix_clean_blocks(blocks) > clean;) {
        clean = immix_clean_blocks(blocks);
        status = collect_for(vm, shortage, PAUSE_FULL);
    }
    immix_insist_on_evacuation(blocks, false);
    return status;
}

void evacuate_to_other_half(Vm *vm, Space *halves) {
    const Heap *heap = &vm->heap;
    log_phase(&vm->log, PHASE_EVACUATE);
    semispace_flip(halves);
    Range from = semispace_idle_half(halves);
    FOR_EACH_GROUP(group, heap, 0) {
        for (uint64_t objects = group_objects(heap_group(heap, group)); objects;) {
            Ref object = heap_take_object(heap, group, &objects);
            if (lies_in(from, *heap_address(heap, object))) evacuate(vm, object, halves);
        }
    }
}
