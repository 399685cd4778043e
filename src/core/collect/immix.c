/* immix: mark regions, and move only where that frees a whole one.
 *
 * Mark-sweep frees without moving, but must search for a place. A compactor allocates by bumping a
 * cursor, but moves everything. Immix marks the lines that its survivors lie in, and bumps through
 * the lines between. When too much is wasted, it also empties the sparsest blocks.
 *
 * Invariant: after a collection every survivor lies in marked lines, where nothing is allocated.
 * Time:      a visit to each live object, and a look at each line. Seldom, a copy of a few.
 * Space:     what is left of the marked lines, and a headroom of 2% to evacuate into. */
#include "core/space/immix.h"
#include "core/phases/phases.h"

static Space *blocks_of(const Vm *vm) {
    return vm->spaces.list[0];
}

static Status open_spaces(Vm *vm) {
    Space *blocks = vm_add_immix_space(vm, vm_whole_range(vm));
    return blocks && vm_add_large_object_space(vm, blocks) ? STATUS_OK : STATUS_NO_MEMORY;
}

static Status collect(Vm *vm) {
    TRY(mark_phase(vm, WHOLE_HEAP));
    if (immix_is_fragmented(blocks_of(vm))) evacuate_sparse_blocks(vm, blocks_of(vm));
    sweep_phase(vm, WHOLE_HEAP);
    return STATUS_OK;
}

static Status relieve(Vm *vm, Shortage *shortage) {
    TRY(collect_for(vm, shortage, PAUSE_FULL));
    return defragment_for(vm, shortage, blocks_of(vm));
}

const Collector immix_collector = {
    .choice = {"immix", "Allocates between marked lines, and evacuates sparse blocks"},
    .traits = {.moves = true, .options = {"block_size", "line_size", "defrag"}},
    .open = open_spaces,
    .collect = collect,
    .relieve = relieve,
};
