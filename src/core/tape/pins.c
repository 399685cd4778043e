#include "core/tape/pins.h"

#include "core/vm/vm.h"

static Status pin(Vm *vm, Map *roots, uint64_t key, Ref object, uint64_t thread) {
    RootId root;
    TRY(vm_add_root(vm, (Root){ROOT_THREAD, object, thread, 0}, &root));
    if (map_put(roots, key, root)) return STATUS_OK;
    vm_remove_root(vm, root);
    return STATUS_NO_MEMORY;
}

static void unpin_all(Vm *vm, Map *roots) {
    const MapEntry *entries = roots->entries.data;
    for (size_t i = 0; i < map_capacity(roots); i++)
        if (entries[i].value != NO_ROOT) vm_remove_root(vm, (RootId)entries[i].value);
    map_free(roots);
}

void pins_close(Pins *pins) {
    unpin_all(pins->vm, &pins->new_objects);
    unpin_all(pins->vm, &pins->locked_objects);
}

/* ---- Locks ---- */

void pins_lock(Pins *pins, uint64_t thread) {
    const Vm *vm = pins->vm;
    bool frees_at_once = vm->frees_at_once || vm->config.stress;
    if (!frees_at_once) return;
    pins->locks++;
    pins->locking_thread = thread;
}

void pins_unlock(Pins *pins) {
    if (pins->locks > 0 && --pins->locks == 0) unpin_all(pins->vm, &pins->locked_objects);
}

Status pins_keep_if_locked(Pins *pins, Ref object) {
    if (pins->locks == 0 || object == NIL) return STATUS_OK;
    uint64_t id = vm_id(pins->vm, object);
    if (map_get(&pins->locked_objects, id) != NO_ROOT) return STATUS_OK;
    return pin(pins->vm, &pins->locked_objects, id, object, pins->locking_thread);
}

/* ---- New objects ---- */

Status pins_see_thread(Pins *pins, uint64_t thread) {
    Ref object = pins->newest;
    if (object != NIL && thread == pins->newest_thread) {
        pins->newest = NIL;
        return pins_keep_if_locked(pins, object);
    }
    RootId root = (RootId)map_take(&pins->new_objects, thread);
    if (root == NO_ROOT) return STATUS_OK;
    object = vm_root(pins->vm, root);
    vm_remove_root(pins->vm, root);
    return pins_keep_if_locked(pins, object);
}

Status pins_allocate(Pins *pins, uint64_t thread, uint32_t slots, uint64_t bytes, Ref *object) {
    Vm *vm = pins->vm;
    if (pins->newest != NIL)
        TRY(pin(vm, &pins->new_objects, pins->newest_thread, pins->newest, pins->newest_thread));
    Status status = vm_push_record(vm, slots, bytes);
    bool is_full = status == STATUS_REFUSED && vm->error.kind == ERROR_OUT_OF_MEMORY;
    if (is_full && pins->locked_objects.count > 0) {
        unpin_all(vm, &pins->locked_objects); /* a full heap is collected, lock or no lock */
        status = vm_push_record(vm, slots, bytes);
    }
    TRY(status);
    *object = pins->newest = vm_peek(vm, 1);
    pins->newest_thread = thread;
    vm_pop(vm, 1);
    return STATUS_OK;
}
