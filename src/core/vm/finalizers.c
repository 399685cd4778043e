#include "core/vm/finalizers.h"

#include "core/vm/vm.h"

typedef struct Due {
    uint64_t id;
    RootId root;
} Due;

/* The object is made a root for a moment, so that the barriers see it. A cycle under way may have
 * passed it already, and a reference count must make it a suspect. */
void vm_set_finalizable(Vm *vm, Ref object, bool finalizable) {
    store_root(vm, &vm->roots.operands[0], object);
    flag_finalizable(&vm->heap, object, finalizable);
    store_root(vm, &vm->roots.operands[0], NIL);
}

Status finalizers_reserve(Vm *vm, size_t count) {
    Finalizers *finalizers = &vm->finalizers;
    if (!buffer_reserve_in_small_pages(&finalizers->due, (finalizers->count + count) * sizeof(Due)))
        return STATUS_NO_MEMORY;
    return roots_reserve(&vm->roots, count);
}

Status finalizers_queue(Vm *vm, Ref object) {
    Finalizers *finalizers = &vm->finalizers;
    Due due = {.id = vm_id(vm, object)};
    TRY(finalizers_reserve(vm, 1));
    finalizers->are_postponed = true;
    TRY(vm_add_root(vm, (Root){.kind = ROOT_FINALIZER, .ref = object}, &due.root));
    ((Due *)finalizers->due.data)[finalizers->count++] = due;
    flag_finalizable(&vm->heap, object, false);
    vm_log(vm, EVENT_FINALIZE, object);
    return STATUS_OK;
}

size_t vm_finalizers_due(const Vm *vm) {
    return vm->finalizers.are_postponed ? 0 : vm->finalizers.count;
}

/* ---- Their order ----
 *
 * The oldest object goes first. A finalizer may make more due, so the queue is a binary heap: to
 * sort it again each time would be quadratic. */

static void sift_up(Due *heap, size_t at) {
    Due rising = heap[at];
    for (; at > 0 && heap[(at - 1) / 2].id > rising.id; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = rising;
}

/* Puts `sinking` in place of the first entry. */
static void sift_down(Due *heap, size_t count, Due sinking) {
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1].id < heap[child].id;
        if (heap[child].id >= sinking.id) break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

RootId vm_next_finalizer(Vm *vm) {
    Finalizers *finalizers = &vm->finalizers;
    Due *due = finalizers->due.data;
    while (finalizers->ordered < finalizers->count) sift_up(due, finalizers->ordered++);
    RootId root = due[0].root;
    finalizers->ordered = --finalizers->count;
    sift_down(due, finalizers->count, due[finalizers->count]);
    if (finalizers->count == 0) buffer_trim(&finalizers->due, 0);
    return root;
}
