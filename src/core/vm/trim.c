#include "core/vm/trim.h"

#include "core/vm/policy.h"
#include "core/vm/vm.h"

/* The size that the heap will reach before the next cycle, over its size before this pause. After
 * a collection by hand the threshold says nothing, since the program may never fill the heap.
 * A replay keeps its pages all the same, as the next one can use them. */
static double expected_share(const Vm *vm) {
    double expected = (double)in_units(vm, vm->heap.live) * vm->config.growth;
    if (vm->pause.record.cause != CAUSE_EXPLICIT || vm->player) {
        uint64_t next = least(policy_next_threshold(vm, vm->pause.cycle_work), vm->config.max_heap);
        if ((double)next > expected) expected = (double)next;
    }
    return expected / (double)most(in_units(vm, vm->pause.before), 1);
}

static uint64_t scaled(uint64_t count, double share) {
    double product = (double)most(count, 1) * share;
    return product < (double)MAX_CELLS ? (uint64_t)product : MAX_CELLS;
}

bool trim_heap(const Vm *vm, Heap *heap, Budget *budget) {
    double share = expected_share(vm);
    return heap_trim(heap, scaled(vm->pause.cells_before, share), budget) &&
           handles_trim(heap, scaled(vm->pause.handles_before, share), budget);
}

bool trim_vm(Vm *vm, Budget *budget) {
    size_t used = vm->pause.record.effort.scratch_bytes;
    bool done = trim_heap(vm, &vm->heap, budget) && roots_trim(&vm->roots, budget) &&
                buffer_trim_within(&vm->scratch, used, budget);
    for (size_t i = 0; done && i < vm->thread_scratch.size / sizeof(Buffer); i++)
        done = buffer_trim_within((Buffer *)vm->thread_scratch.data + i, used, budget);
    return done;
}
