/* A VM's life, its settings, and plain questions about its objects. */
#include "core/vm/vm.h"

#include "core/vm/policy.h"

Vm *vm_open(const Config *config, Host host) {
    Buffer self = {0};
    if (!buffer_resize(&self, sizeof(Vm))) return NULL;
    Vm *vm = self.data;
    vm->self = self;
    vm->config = *config;
    vm->host = host;
    vm->collector = *collector_at(config->collector);
    vm->step_due = NO_LIMIT;
    bool has_barrier = vm->collector.traits.barriers != 0;
    if (has_barrier && config->barrier == BARRIER_NONE) vm->config.verify = true;
    if (!leases_open(&vm->leases) || !heap_open(&vm->heap, vm->collector.side_size) ||
        !buffer_resize(&vm->collector_state, vm->collector.state_size) ||
        (vm->collector.open && !vm->collector.open(vm)) ||
        (config->heap_size > 0 && !vm->placement && !addresses_open(vm))) {
        vm_close(vm);
        return NULL;
    }
    vm_set_threshold(vm, config->threshold);
    /* The first time, these questions are slow, and no pause should pay for that. */
    c_stack_is_short();
    memory_limit();
    ledger_open(&vm->ledger);
    return vm;
}

void vm_close(Vm *vm) {
    if (vm->collector.close && vm->collector_state.data) vm->collector.close(vm);
    buffer_free(&vm->collector_state);
    addresses_close(vm);
    heap_close(&vm->heap);
    roots_close(&vm->roots);
    ledger_close(&vm->ledger);
    origins_free(&vm->origins);
    buffer_free(&vm->finalizers.due);
    buffer_free(&vm->scratch);
    for (size_t i = 0; i < vm->thread_scratch.size / sizeof(Buffer); i++)
        buffer_free((Buffer *)vm->thread_scratch.data + i);
    buffer_free(&vm->thread_scratch);
    buffer_free(&vm->log.events);
    buffer_free(&vm->chain.links);
    Buffer self = vm->self;
    buffer_free(&self);
}

const Config *vm_config(const Vm *vm) {
    return &vm->config;
}

void vm_set_strategy(Vm *vm, int strategy) {
    vm->config.strategy = strategy;
}

const Error *vm_error(const Vm *vm) {
    return &vm->error;
}

uint64_t vm_count(const Vm *vm) {
    return vm->heap.live.objects;
}

uint64_t vm_id(const Vm *vm, Ref object) {
    return *heap_id(&vm->heap, object);
}

int64_t vm_value(const Vm *vm, Ref object) {
    return (int64_t)heap_first_cell(&vm->heap, object);
}

uint32_t vm_slot_count(const Vm *vm, Ref object) {
    return heap_slots(&vm->heap, object).count;
}

/* A weak object that an incremental cycle has yet to clear reads as if it had. */
Ref vm_slot(const Vm *vm, Ref object, uint32_t slot) {
    const Heap *heap = &vm->heap;
    const Ref *slots = heap_slots(heap, object).at;
    if (is_weak(object) && slots[KEY] != NIL && heap_is_condemned(heap, slots[KEY])) return NIL;
    return heap_is_condemned(heap, slots[slot]) ? NIL : slots[slot];
}

uint64_t vm_bytes(const Vm *vm, Ref object) {
    return heap_bytes(&vm->heap, object);
}

uint64_t vm_address(const Vm *vm, Ref object) {
    if (vm->placement) return vm->placement->address(vm, object);
    return vm->heap.origin + (uint64_t)cell_of(object) * CELL_BYTES;
}

Ref vm_next_object(const Vm *vm, Ref after) {
    return heap_next_object(&vm->heap, cell_of(after) + 1);
}
