#include "core/inspect/verify.h"

#include <inttypes.h>

#include "core/vm/vm.h"

static Status compare_marks(Vm *vm, const Walk *walk, Cell exact_from, const char *culprit) {
    const Heap *heap = &vm->heap;
    for (size_t i = 0; i < walk->count; i++) {
        Ref object = walk_visit(walk, i)->object;
        if (heap_is_marked(heap, object)) continue;
        TRY(walk_keep_chain(vm, walk, i));
        set_error(&vm->error, ERROR_LOST, vm_id(vm, object),
                  "%s left %s %" PRIu64 " unmarked, but it is reachable", culprit,
                  kind_names[kind_of(object)], vm_id(vm, object));
        return STATUS_LOST;
    }
    if (exact_from == 0) return STATUS_OK;
    FOR_EACH_OBJECT(object, heap, exact_from) {
        if (heap_is_marked(heap, object) && !walk_has_seen(walk, object))
            return set_error(&vm->error, ERROR_GARBAGE, vm_id(vm, object),
                             "%s marked garbage: no root leads to %s %" PRIu64, culprit,
                             kind_names[kind_of(object)], vm_id(vm, object));
    }
    return STATUS_OK;
}

Status verify_marks(Vm *vm, Walk walk, Cell exact_from, const char *culprit) {
    Clock clock = pause_switch(vm, CLOCK_STOPPED);
    Status status = walk_run(vm, &walk);
    if (status == STATUS_OK) status = compare_marks(vm, &walk, exact_from, culprit);
    walk_free(&walk);
    pause_switch(vm, clock);
    return status;
}

static bool is_nil_or_object(const Heap *heap, Ref ref) {
    if (ref == NIL) return true;
    return cell_of(ref) / GROUP_CELLS < heap->top && kind_of(ref) < KINDS &&
           (heap_group_of(heap, ref)->starts[kind_of(ref)] & bit_at(cell_of(ref)));
}

static const char *fault_of(const Heap *heap, Ref object) {
    Slots slots = heap_slots(heap, object);
    for (uint32_t i = 0; i < slots.count; i++)
        if (!is_nil_or_object(heap, slots.at[i])) return "points at a freed cell";
    for (uint32_t i = 0; i < heap_cell_count(heap, object); i++) {
        const Group *group = heap_group(heap, (cell_of(object) + i) / GROUP_CELLS);
        uint64_t bit = bit_at(cell_of(object) + i);
        if (!(group->used & bit)) return "lies in a free cell";
        if (i > 0 && (group_objects(group) & bit)) return "overlaps another object";
    }
    if (is_tracked(heap, object) && handles_find(heap, *heap_id(heap, object)) != object)
        return "is not where its handle leads";
    return NULL;
}

Status verify_heap(Vm *vm) {
    const Heap *heap = &vm->heap;
    Tally found = {0};
    uint64_t cells = 0, used = 0, tracked = 0, weak = 0, finalizable = 0;
    FOR_EACH_OBJECT(object, heap, 0) {
        const char *fault = fault_of(heap, object);
        if (fault)
            return set_error(&vm->error, ERROR_VERIFY, vm_id(vm, object),
                             "verify: object %" PRIu64 " %s", vm_id(vm, object), fault);
        found.objects++;
        found.bytes += heap_bytes(heap, object);
        cells += heap_cell_count(heap, object);
        tracked += is_tracked(heap, object);
        weak += is_weak(object);
        finalizable += is_finalizable(heap, object);
    }
    FOR_EACH_GROUP(group, heap, 0) used += count_bits(heap_group(heap, group)->used);
    if (found.objects != heap->live.objects || found.bytes != heap->live.bytes ||
        cells != heap_used_cells(heap) || cells + 1 != used || tracked != heap->tracked_objects ||
        weak != heap->weak_objects || finalizable != heap->finalizable_objects)
        return set_error(&vm->error, ERROR_VERIFY, NO_OBJECT,
                         "verify: the heap's totals disagree with its objects");

    Root root;
    for (size_t i = 0; vm_root_at(vm, i, &root); i++)
        if (!is_nil_or_object(heap, root.ref))
            return set_error(&vm->error, ERROR_VERIFY, NO_OBJECT,
                             "verify: a root points at a freed cell");
    return STATUS_OK;
}

static uint64_t mix(uint64_t digest, uint64_t word) {
    digest = scramble(digest ^ word);
    return digest ^ (digest >> 29);
}

static uint64_t digest_of(const Heap *heap, Ref object) {
    uint64_t digest = mix(mix(1, *heap_id(heap, object)), kind_of(object));
    if (kind_of(object) == KIND_INT || kind_of(object) == KIND_RECORD)
        digest = mix(digest, heap_first_cell(heap, object));
    Slots slots = heap_strong_slots(heap, object);
    for (uint32_t i = 0; i < slots.count; i++) digest = mix(digest, id_or_zero(heap, slots.at[i]));
    return digest;
}

/* A collection adds the roots that wait for finalizers, so the census leaves them out. */
Status take_census(const Vm *vm, Census *census) {
    Walk walk = {.skip_finalizers = true};
    Status status = walk_run(vm, &walk);
    *census = (Census){.objects = walk.count};
    for (size_t i = 0; i < walk.count; i++)
        census->digest += digest_of(&vm->heap, walk_visit(&walk, i)->object);
    walk_free(&walk);
    return status;
}

Status verify_survivors(Vm *vm, Census before, bool exact) {
    Census after;
    TRY(take_census(vm, &after));
    if (after.objects != before.objects || after.digest != before.digest)
        return set_error(&vm->error, ERROR_VERIFY, NO_OBJECT,
                         "verify: the collection changed the reachable objects");
    if (!exact || after.objects == vm_count(vm)) return STATUS_OK;

    Walk walk = {0};
    Status status = walk_run(vm, &walk);
    walk_free(&walk);
    if (status != STATUS_OK || walk.count == vm_count(vm)) return status;
    return set_error(&vm->error, ERROR_VERIFY, NO_OBJECT,
                     "verify: %" PRIu64 " objects survived, but only %zu are reachable",
                     vm_count(vm), walk.count);
}
