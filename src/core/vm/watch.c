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

uint32_t vm_cell_count(const Vm *vm, Ref object) {
    return heap_cell_count(&vm->heap, object);
}

bool vm_host_is_marking(const Vm *vm) {
    return vm->marking != NULL;
}
