#include "core/inspect/holders.h"

#include "core/inspect/walk.h"
#include "core/vm/vm.h"

static Status append(Buffer *holders, size_t *count, Holder holder) {
    if (!buffer_reserve(holders, (*count + 1) * sizeof holder)) return STATUS_NO_MEMORY;
    ((Holder *)holders->data)[(*count)++] = holder;
    return STATUS_OK;
}

static Status search(Vm *vm, const Walk *walk, Ref object, Buffer *holders, size_t *count) {
    Root root;
    for (size_t i = 0; vm_root_at(vm, i, &root); i++)
        if (root.ref == object) TRY(append(holders, count, (Holder){.root = root}));
    for (size_t i = 0; i < walk->count; i++) {
        Ref owner = walk_visit(walk, i)->object;
        Slots slots = heap_strong_slots(&vm->heap, owner);
        for (uint32_t slot = 0; slot < slots.count; slot++) {
            if (slots.at[slot] != object) continue;
            TRY(append(holders, count, (Holder){.id = vm_id(vm, owner), .slot = slot}));
            handles_track(&vm->heap, owner);
        }
    }
    return STATUS_OK;
}

Status vm_holders(Vm *vm, Ref object, Buffer *holders, size_t *count) {
    Walk walk = {0};
    *count = 0;
    Status status = walk_run(vm, &walk);
    if (status == STATUS_OK) status = search(vm, &walk, object, holders, count);
    walk_free(&walk);
    return status;
}
