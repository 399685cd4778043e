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
        if (vm->pause.record.kind == PAUSE_MINOR && heap_is_old(heap, object)) continue;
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

/* The invariants of heap.h hold, and the handle table agrees with the heap. */
static Status verify_heap(Vm *vm) {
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

/* No two blocks overlap. */
static Status verify_blocks(Vm *vm) {
    Buffer memory = {0};
    if (!buffer_resize(&memory, 2 * (vm_count(vm) + 1) * sizeof(Run))) return STATUS_NO_MEMORY;
    Run *blocks = memory.data;
    size_t count = 0;
    FOR_EACH_OBJECT(object, &vm->heap, 0) {
        blocks[count++] = block_of(vm, space_holding(vm, vm_address(vm, object)), object);
    }
    const Run *sorted = sort_runs(blocks, blocks + count, count, BY_START);
    bool overlap = false;
    for (size_t i = 1; i < count; i++)
        overlap |= sorted[i - 1].start + sorted[i - 1].size > sorted[i].start;
    buffer_free(&memory);
    if (!overlap) return STATUS_OK;
    return set_error(&vm->error, ERROR_VERIFY, NO_OBJECT, "verify: two blocks overlap");
}

/* A digest of the reachable graph that does not depend on addresses. */
typedef struct Digest {
    uint64_t objects, hash;
} Digest;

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

/* A collection adds the roots that wait for finalizers, so the digest leaves them out. */
static Status take_digest(const Vm *vm, Digest *sum) {
    Walk walk = {.skip_finalizers = true};
    Status status = walk_run(vm, &walk);
    *sum = (Digest){.objects = walk.count};
    for (size_t i = 0; i < walk.count; i++)
        sum->hash += digest_of(&vm->heap, walk_visit(&walk, i)->object);
    walk_free(&walk);
    return status;
}

/* The reachable graph is as it was. If `exact`, nothing else is left. */
static Status verify_survivors(Vm *vm, Digest before, bool exact) {
    Digest after;
    TRY(take_digest(vm, &after));
    if (after.objects != before.objects || after.hash != before.hash)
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

/* ---- As an observer ---- */

static const PartKind digest_part = {.size = sizeof(Digest)};

/* A walk for each slice would make a cycle quadratic. Its marks are checked when they are final. */
static Status before_pause(Vm *vm, PauseKind kind) {
    return kind == PAUSE_STEP ? STATUS_OK : take_digest(vm, vm_part(vm, &digest_part));
}

static Status after_pause(Vm *vm) {
    const PauseRecord *record = &vm->pause.record;
    if (record->kind == PAUSE_STEP && !record->ends_cycle) return STATUS_OK;
    TRY(verify_heap(vm));
    if (has_spaces(vm)) TRY(verify_blocks(vm));
    if (record->kind == PAUSE_STEP) return STATUS_OK;
    return verify_survivors(vm, *(Digest *)vm_part(vm, &digest_part), record->kind == PAUSE_FULL);
}

Status vm_verify_every_pause(Vm *vm) {
    static const Observer verifier = {.before_pause = before_pause, .after_pause = after_pause};
    if (!vm_add_part(vm, &digest_part)) return STATUS_NO_MEMORY;
    vm_add_observer(vm, &verifier);
    return STATUS_OK;
}
