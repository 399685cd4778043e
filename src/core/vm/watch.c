#include "core/vm/watch.h"

#include "core/vm/vm.h"

void vm_watch(Vm *vm) {
    vm->log.watched = true;
}

bool vm_take_events(Vm *vm, Buffer *events, size_t *count) {
    Log log = vm->log;
    vm->log = (Log){.watched = log.watched};
    *events = log.events;
    *count = log.count;
    return !log.dropped;
}

Range vm_cell_range(const Vm *vm) {
    const Heap *heap = &vm->heap;
    return (Range){heap->origin, heap->origin + (uint64_t)heap->top * GROUP_CELLS * CELL_BYTES};
}

bool vm_is_old(const Vm *vm, Ref object) {
    return vm->generations && heap_is_old(&vm->heap, object);
}

uint64_t vm_age(const Vm *vm, Ref object) {
    return vm->collector->age ? vm->collector->age(vm, object) : 0;
}

uint32_t vm_cell_count(const Vm *vm, Ref object) {
    return heap_cell_count(&vm->heap, object);
}

uint64_t vm_block_size(const Vm *vm, Ref object) {
    return has_spaces(vm) ? block_of(vm, space_holding(vm, vm_address(vm, object)), object).size
                          : 0;
}

uint64_t vm_wanted_block(const Vm *vm) {
    return vm->spaces.wanted;
}

bool vm_host_is_marking(const Vm *vm) {
    return vm->marking != NULL;
}
