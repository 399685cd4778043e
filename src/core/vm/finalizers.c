#include "core/vm/finalizers.h"

#include <stdlib.h>

#include "core/vm/vm.h"

typedef struct Due {
    uint64_t id;
    RootId root;
} Due;

void flag_finalizable(Heap *heap, Ref object, bool finalizable) {
    if (is_finalizable(heap, object) == finalizable) return;
    heap_group_of(heap, object)->finalizable ^= bit_at(cell_of(object));
    heap->finalizable_objects += finalizable ? 1 : (uint64_t)-1;
}

/* Holding the object for a moment tells a cycle under way, or a count of zero, to look again. */
void vm_set_finalizable(Vm *vm, Ref object, bool finalizable) {
    store_root(vm, &vm->roots.operands[0], object);
    flag_finalizable(&vm->heap, object, finalizable);
    store_root(vm, &vm->roots.operands[0], NIL);
}

Status finalizers_reserve(Vm *vm, size_t count) {
    Finalizers *finalizers = &vm->finalizers;
    if (!block_reserve(&finalizers->due, (finalizers->count + count) * sizeof(Due)))
        return STATUS_NO_MEMORY;
    return roots_reserve(&vm->roots, count);
}

Status finalizers_doom(Vm *vm, Ref object) {
    Finalizers *finalizers = &vm->finalizers;
    Due due = {.id = vm_id(vm, object)};
    TRY(finalizers_reserve(vm, 1));
    finalizers->held = true;
    TRY(vm_add_root(vm, (Root){.kind = ROOT_FINALIZER, .ref = object}, &due.root));
    ((Due *)finalizers->due.data)[finalizers->count++] = due;
    finalizers->sorted = false;
    flag_finalizable(&vm->heap, object, false);
    vm_log(vm, EVENT_DOOM, object);
    return STATUS_OK;
}

size_t vm_finalizers_due(const Vm *vm) {
    return vm->finalizers.held ? 0 : vm->finalizers.count;
}

static int by_falling_id(const void *a, const void *b) {
    uint64_t first = ((const Due *)a)->id, second = ((const Due *)b)->id;
    return (first < second) - (first > second);
}

RootId vm_next_finalizer(Vm *vm) {
    Finalizers *finalizers = &vm->finalizers;
    Due *due = finalizers->due.data;
    if (!finalizers->sorted) qsort(due, finalizers->count, sizeof *due, by_falling_id);
    finalizers->sorted = true;
    RootId root = due[--finalizers->count].root;
    if (finalizers->count == 0) block_trim(&finalizers->due, 0);
    return root;
}
