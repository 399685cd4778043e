#include "core/vm/observers.h"

#include "core/vm/vm.h"

/* ---- One barrier that stands for several ---- */

#define FOR_EACH_WITH(hook, barrier, vm)                                      \
    for (const Barrier *const *at = (vm)->listeners.barriers, *(barrier);     \
         at < (vm)->listeners.barriers + (vm)->listeners.barrier_count; at++) \
        if (((barrier) = *at)->hook)

static Status before_allocation(Vm *vm) {
    FOR_EACH_WITH(before_allocation, barrier, vm) TRY(barrier->before_allocation(vm));
    return STATUS_OK;
}

static void after_allocation(Vm *vm, Ref object) {
    FOR_EACH_WITH(after_allocation, barrier, vm) barrier->after_allocation(vm, object);
}

static void before_slot_write(Vm *vm, Ref object, Ref *slot, Ref value) {
    FOR_EACH_WITH(before_slot_write, barrier, vm)
    barrier->before_slot_write(vm, object, slot, value);
}

static void before_root_write(Vm *vm, const Ref *root, Ref value) {
    FOR_EACH_WITH(before_root_write, barrier, vm) barrier->before_root_write(vm, root, value);
}

static void before_weak_read(Vm *vm, Ref object, uint32_t slot) {
    FOR_EACH_WITH(before_weak_read, barrier, vm) barrier->before_weak_read(vm, object, slot);
}

static void publish(Listeners *listeners) {
    static const Barrier none = {0};
    static const Barrier all = {before_allocation,
                                after_allocation,
                                before_slot_write,
                                before_root_write,
                                before_weak_read,
                                false,
                                NULL};
    size_t count = listeners->barrier_count;
    listeners->active = count == 0 ? none : count == 1 ? *listeners->barriers[0] : all;
}

/* ---- Coming and going ---- */

void vm_add_barrier(Vm *vm, const Barrier *barrier) {
    vm->listeners.barriers[vm->listeners.barrier_count++] = barrier;
    publish(&vm->listeners);
}

void vm_remove_barrier(Vm *vm, const Barrier *barrier) {
    Listeners *listeners = &vm->listeners;
    size_t kept = 0;
    for (size_t i = 0; i < listeners->barrier_count; i++)
        if (listeners->barriers[i] != barrier) listeners->barriers[kept++] = listeners->barriers[i];
    listeners->barrier_count = kept;
    publish(listeners);
}

void vm_add_observer(Vm *vm, const Observer *observer) {
    vm_remove_observer(vm, observer);
    vm->listeners.observers[vm->listeners.observer_count++] = observer;
    if (observer->barrier) vm_add_barrier(vm, observer->barrier);
}

void vm_remove_observer(Vm *vm, const Observer *observer) {
    Listeners *listeners = &vm->listeners;
    size_t kept = 0;
    for (size_t i = 0; i < listeners->observer_count; i++)
        if (listeners->observers[i] != observer)
            listeners->observers[kept++] = listeners->observers[i];
    listeners->observer_count = kept;
    vm_remove_barrier(vm, observer->barrier);
}

/* ---- Pauses ---- */

Status observe_before_pause(Vm *vm, PauseKind kind) {
    const Observer *const *observers = vm->listeners.observers;
    for (size_t i = vm->listeners.observer_count; i-- > 0;)
        if (observers[i]->before_pause) TRY(observers[i]->before_pause(vm, kind));
    return STATUS_OK;
}

Status observe_after_pause(Vm *vm) {
    const Observer *const *observers = vm->listeners.observers;
    for (size_t i = vm->listeners.observer_count; i-- > 0;)
        if (observers[i]->after_pause) TRY(observers[i]->after_pause(vm));
    return STATUS_OK;
}

bool vm_is_abandoned(const Vm *vm, Ref object) {
    const Observer *const *observers = vm->listeners.observers;
    for (size_t i = 0; i < vm->listeners.observer_count; i++)
        if (observers[i]->is_abandoned && observers[i]->is_abandoned(vm, object)) return true;
    return false;
}
