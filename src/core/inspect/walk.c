#include "core/inspect/walk.h"

#include "core/heap/waiting.h"
#include "core/vm/vm.h"

typedef struct Walker {
    const Vm *vm;
    Walk *walk;
    Waiting waiting; /* visits to ephemerons */
    size_t scanned;
} Walker;

static bool is_at_goal(const Walk *walk) {
    return walk->goal != NIL && walk_has_seen(walk, walk->goal);
}

static Status reach(Walker *walker, Ref object, size_t parent, size_t slot) {
    Walk *walk = walker->walk;
    if (object == NIL || object == walk->avoided || walk_has_seen(walk, object)) return STATUS_OK;
    if (!buffer_reserve(&walk->visits, (walk->count + 1) * sizeof(Visit))) return STATUS_NO_MEMORY;
    ((Visit *)walk->visits.data)[walk->count++] = (Visit){object, (uint32_t)parent, (uint32_t)slot};
    set_bit(walk->seen.data, cell_of(object));
    waiting_wake(&walker->waiting, object);
    return STATUS_OK;
}

/* A marker may ask while it has pointers reversed. The program's graph is the one before. */
static Ref target_of(const Vm *vm, Ref object, Slots slots, uint32_t index) {
    uint64_t original = vm->overwritten ? map_get(vm->overwritten, slot_key(object, index)) : 0;
    return original ? (Ref)(original - 1) : slots.at[index];
}

static Status scan(Walker *walker, size_t index) {
    Ref object = walk_visit(walker->walk, index)->object;
    const Vm *vm = walker->vm;
    Slots slots = heap_strong_slots(&vm->heap, object);
    for (uint32_t i = 0; i < slots.count; i++)
        TRY(reach(walker, target_of(vm, object, slots, i), index, i));

    if (kind_of(object) != KIND_EPHEMERON || walker->walk->strong_only) return STATUS_OK;
    Ref key = slots.at[KEY];
    if (key == NIL) return STATUS_OK;
    if (walk_has_seen(walker->walk, key)) return reach(walker, slots.at[VALUE], index, VALUE);
    return waiting_add(&walker->waiting, key, (uint32_t)index) ? STATUS_OK : STATUS_NO_MEMORY;
}

static Status spread(Walker *walker) {
    while (!is_at_goal(walker->walk)) {
        if (walker->waiting.ready)
            TRY(scan(walker, waiting_take_ready(&walker->waiting)));
        else if (walker->scanned < walker->walk->count)
            TRY(scan(walker, walker->scanned++));
        else
            break;
    }
    return STATUS_OK;
}

static Status walk_from_roots(const Vm *vm, Walker *walker) {
    const Walk *walk = walker->walk;
    Root root;
    size_t index = 0;
    for (; vm_root_at(vm, index, &root); index++) {
        if (root.kind == ROOT_FINALIZER && walk->skip_finalizers) continue;
        TRY(reach(walker, root.ref, NO_PARENT, index));
    }
    TRY(spread(walker));
    for (size_t i = 0; i < walk->remembered.count; i++)
        TRY(reach(walker, walk->remembered.refs[i], NO_PARENT, index));
    return spread(walker);
}

Status walk_run(const Vm *vm, Walk *walk) {
    if (!buffer_resize(&walk->seen, vm->heap.top * sizeof(uint64_t))) return STATUS_NO_MEMORY;
    Walker walker = {.vm = vm, .walk = walk};
    Status status = walk_from_roots(vm, &walker);
    waiting_free(&walker.waiting);
    return status;
}

void walk_free(Walk *walk) {
    buffer_free(&walk->visits);
    buffer_free(&walk->seen);
}

Status walk_keep_chain(Vm *vm, const Walk *walk, size_t index) {
    Chain *chain = &vm->chain;
    size_t length = 0;
    for (size_t at = index; at != NO_PARENT; at = walk_visit(walk, at)->parent) length++;
    if (!buffer_resize(&chain->links, length * sizeof(Link))) return STATUS_NO_MEMORY;
    chain->length = length;

    const Visit *visit = walk_visit(walk, index);
    for (;; visit = walk_visit(walk, visit->parent)) {
        handles_track(&vm->heap, visit->object);
        ((Link *)chain->links.data)[--length] =
            (Link){vm_id(vm, visit->object), kind_of(visit->object), visit->slot};
        if (length == 0) break;
    }
    if (!vm_root_at(vm, visit->slot, &chain->root)) chain->root = (Root){.kind = ROOT_REMEMBERED};
    return STATUS_OK;
}

Chain vm_take_chain(Vm *vm) {
    Chain chain = vm->chain;
    vm->chain = (Chain){0};
    return chain;
}

Status vm_are_reachable(const Vm *vm, const Ref *objects, size_t count, bool *answers) {
    Walk walk = {.goal = count == 1 ? objects[0] : NIL};
    Status status = walk_run(vm, &walk);
    for (size_t i = 0; status == STATUS_OK && i < count; i++)
        answers[i] = walk_has_seen(&walk, objects[i]);
    walk_free(&walk);
    return status;
}

Status vm_why(Vm *vm, Ref object) {
    Walk walk = {.goal = object};
    Status status = walk_run(vm, &walk);
    vm->chain.length = 0;
    if (status == STATUS_OK && is_at_goal(&walk)) {
        size_t index = walk.count - 1;
        while (walk_visit(&walk, index)->object != object) index--;
        status = walk_keep_chain(vm, &walk, index);
    }
    walk_free(&walk);
    return status;
}

static Status measure(const Vm *vm, Ref avoided, Tally *size) {
    Walk walk = {.avoided = avoided};
    Status status = walk_run(vm, &walk);
    *size = (Tally){.objects = walk.count};
    for (size_t i = 0; i < walk.count; i++)
        size->bytes += heap_bytes(&vm->heap, walk_visit(&walk, i)->object);
    walk_free(&walk);
    return status;
}

Status vm_retained(const Vm *vm, Ref object, uint64_t *objects, uint64_t *bytes) {
    Tally with, without;
    TRY(measure(vm, NIL, &with));
    TRY(measure(vm, object, &without));
    *objects = with.objects - without.objects;
    *bytes = with.bytes - without.bytes;
    return STATUS_OK;
}
