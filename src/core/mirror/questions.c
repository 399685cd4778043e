/* Looking at the mirror without disturbing it, and the log of its steps. */
#include "core/mirror/state.h"

MirrorState mirror_state(const Vm *vm) {
    const Mirror *mirror = mirror_of(vm);
    return (MirrorState){.size = (uint64_t)mirror->size,
                         .used = mirror->used,
                         .roots = mirror->root_words.count,
                         .wanted = mirror->wanted,
                         .calls = mirror->calls,
                         .running = mirror->running};
}

int64_t mirror_peek(const Vm *vm, int64_t address, uint64_t *owner) {
    const Word *word = word_at(vm, address);
    *owner = id_or_zero(&vm->heap, word->object);
    return word->value;
}

/* vm_root_at() counts the stack from its top. */
int64_t mirror_root_address(const Vm *vm, size_t index) {
    const Roots *roots = &vm->roots;
    if (index < roots->table_size) return address_of_root(vm, (Ref *)roots->table.data + index);
    index -= roots->table_size;
    if (index < roots->height)
        return address_of_root(vm, (Ref *)roots->stack.data + (roots->height - 1 - index));
    return address_of_root(vm, &roots->operands[index - roots->height]);
}

int64_t mirror_temporary_root(const Vm *vm, size_t index) {
    const List *roots = &mirror_of(vm)->temporary_roots;
    return index < roots->count ? addresses_in(roots)[index] : 0;
}

Status mirror_find_leak(const Vm *vm, Ref *leak, bool *held) {
    Walk walk = {0};
    Status status = walk_run(vm, &walk);
    *leak = NIL;
    *held = true;
    if (status == STATUS_OK && walk.count != vm_count(vm)) {
        FOR_EACH_OBJECT(object, &vm->heap, 0) {
            if (walk_has_seen(&walk, object)) continue;
            bool is_held = note_of(vm, object)->holders > 0;
            bool is_older = *leak == NIL || vm_id(vm, object) < vm_id(vm, *leak);
            if (is_held == *held ? !is_older : is_held) continue;
            *leak = object;
            *held = is_held;
        }
    }
    walk_free(&walk);
    return status;
}

void append_step(Vm *vm, Step step) {
    Mirror *mirror = mirror_of(vm);
    List *steps = &mirror->steps;
    if (steps->count < MAX_EVENTS &&
        buffer_reserve(&steps->items, (steps->count + 1) * sizeof step))
        ((Step *)steps->items.data)[steps->count++] = step;
    else
        mirror->dropped_steps = true;
}

bool mirror_take_steps(Vm *vm, Buffer *steps, size_t *count) {
    Mirror *mirror = mirror_of(vm);
    bool complete = !mirror->dropped_steps;
    *steps = mirror->steps.items;
    *count = mirror->steps.count;
    mirror->steps = (List){0};
    mirror->dropped_steps = false;
    return complete;
}
