#include "core/phases/counts.h"

void log_append_counts(Vm *vm, const Ref *refs, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (refs[i] != NIL)
            log_append_number(&vm->log, &vm->heap, EVENT_COUNT, refs[i],
                              counts_of(vm, refs[i])->count);
}

void log_append_two_counts(Vm *vm, Ref first, Ref second) {
    log_append_counts(vm, (Ref[]){first, second}, 2);
}

void link_weak_holder(const Vm *vm, Ref weak, Ref key) {
    if (key == NIL) return;
    Ref *links = heap_words(&vm->heap, weak), next = counts_of(vm, key)->weak_holders;
    links[NEXT_LINK] = next;
    links[PREVIOUS_LINK] = NIL;
    if (next != NIL) heap_words(&vm->heap, next)[PREVIOUS_LINK] = weak;
    counts_of(vm, key)->weak_holders = weak;
}

void unlink_weak_holder(const Vm *vm, Ref weak) {
    const Ref *words = heap_words(&vm->heap, weak);
    Ref next = words[NEXT_LINK], previous = words[PREVIOUS_LINK];
    if (words[KEY] == NIL) return;
    if (next != NIL) heap_words(&vm->heap, next)[PREVIOUS_LINK] = previous;
    if (previous != NIL)
        heap_words(&vm->heap, previous)[NEXT_LINK] = next;
    else
        counts_of(vm, words[KEY])->weak_holders = next;
}

static void recount(const Vm *vm, const Ref *refs, size_t count) {
    for (size_t i = 0; i < count; i++) counts_of(vm, refs[i])->internal += refs[i] != NIL;
}

bool counts_are_right(Vm *vm) {
    RootSet roots = root_set(&vm->roots);
    for (size_t i = 0; i < SPANS; i++) recount(vm, roots.spans[i].refs, roots.spans[i].count);
    FOR_EACH_OBJECT(object, &vm->heap, 0) {
        Slots slots = counted_slots(vm, object);
        recount(vm, slots.at, slots.count);
    }
    bool right = true;
    FOR_EACH_OBJECT(object, &vm->heap, 0) {
        Counts *counts = counts_of(vm, object);
        right &= counts->internal == counts->count;
        counts->internal = 0;
    }
    return right;
}
