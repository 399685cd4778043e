/* A VM's life, its settings, and plain questions about its objects. */
#include "core/vm/vm.h"

Vm *vm_create(const Config *config, Host host, const Collector *collector) {
    Buffer self = {0};
    if (!buffer_resize(&self, sizeof(Vm))) return NULL;
    Vm *vm = self.data;
    vm->self = self;
    vm->config = *config;
    vm->host = host;
    vm->collector = collector;
    vm->step_due = vm->step_due_bytes = NO_LIMIT;
    vm->frees_at_once = collector->traits.counts;
    return vm;
}

Status vm_start(Vm *vm) {
    const Collector *collector = vm->collector;
    if (!leases_open(&vm->leases) || !buffer_resize(&vm->collector_state, collector->state_size))
        return STATUS_NO_MEMORY;
    if (collector->open) TRY(collector->open(vm));
    Extras extras = {collector->side_size, has_spaces(vm), vm->generations != NULL};
    if (!heap_open(&vm->heap, extras)) return STATUS_NO_MEMORY;
    vm_set_threshold(vm, vm->config.threshold);
    /* The first time, these questions are slow, and no pause should pay for that. */
    c_stack_is_short();
    memory_limit();
    ledger_open(&vm->ledger);
    return STATUS_OK;
}

void *vm_part(const Vm *vm, const PartKind *kind) {
    for (const VmPart *part = vm->parts; part->kind; part++)
        if (part->kind == kind) return part->memory.data;
    return NULL;
}

void *vm_add_part(Vm *vm, const PartKind *kind) {
    VmPart *part = vm->parts;
    while (part->kind && part->kind != kind) part++;
    if (!buffer_resize(&part->memory, kind->size)) return NULL;
    part->kind = kind;
    return part->memory.data;
}

void vm_close(Vm *vm) {
    if (vm->collector->close && vm->collector_state.data) vm->collector->close(vm);
    buffer_free(&vm->collector_state);
    for (VmPart *part = vm->parts; part->kind; part++) {
        if (part->kind->close) part->kind->close(part->memory.data);
        buffer_free(&part->memory);
    }
    spaces_close(vm);
    heap_close(&vm->heap);
    roots_close(&vm->roots);
    ledger_close(&vm->ledger);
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
    const Placement *placement = vm->collector->placement;
    return placement ? placement->address(vm, object) : heap_reported_address(&vm->heap, object);
}

Ref vm_next_object(const Vm *vm, Ref after) {
    return heap_next_object(&vm->heap, cell_of(after) + 1);
}
