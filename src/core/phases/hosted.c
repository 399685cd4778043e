/* Marking by the host. Nothing that it does is trusted: its writes are undone, whatever happens,
 * and its marks are checked before anything is swept. */
#include <inttypes.h>

#include "core/base/map.h"
#include "core/inspect/verify.h"
#include "core/mark/strategies.h"
#include "core/vm/vm.h"

typedef struct Marking {
    Job *job;
    Map originals; /* from an object and a slot to what that held at first, plus one */
} Marking;

Ref hosted_next_root(Vm *vm, size_t *position) {
    const Span *spans = vm->marking->job->roots.spans;
    for (size_t span = 0, first = 0; span < SPANS; first += spans[span++].count) {
        while (*position < first + spans[span].count) {
            Ref root = spans[span].refs[(*position)++ - first];
            if (root != NIL) return root;
        }
    }
    return NIL;
}

bool hosted_is_marked(const Vm *vm, Ref object) {
    return heap_is_marked(&vm->heap, object);
}

bool hosted_mark(Vm *vm, Ref object) {
    if (heap_is_marked(&vm->heap, object)) return false;
    set_bit(heap_marks(&vm->heap), cell_of(object));
    vm->marking->job->effort.marked++;
    vm_log(vm, EVENT_MARK, object);
    return true;
}

uint32_t hosted_slot_count(const Vm *vm, Ref object) {
    return heap_strong_slots(&vm->heap, object).count;
}

static void log_slot(Vm *vm, EventType type, Ref object, uint32_t slot) {
    if (!vm->log.watched) return;
    Ref target = heap_strong_slots(&vm->heap, object).at[slot];
    log_append(&vm->log, (Event){type, slot, vm_id(vm, object), id_or_zero(&vm->heap, target)});
}

Ref hosted_get(Vm *vm, Ref object, uint32_t slot) {
    vm->marking->job->effort.edges++;
    log_slot(vm, EVENT_READ, object, slot);
    return heap_strong_slots(&vm->heap, object).at[slot];
}

Status hosted_set(Vm *vm, Ref object, uint32_t slot, Ref value) {
    Map *originals = &vm->marking->originals;
    Ref *at = &heap_strong_slots(&vm->heap, object).at[slot];
    uint64_t key = (uint64_t)object << 32 | slot, kept = map_get(originals, key);
    bool restores = kept ? kept - 1 == value : *at == value;
    if (restores)
        map_take(originals, key);
    else if (!kept && !map_put(originals, key, (uint64_t)*at + 1))
        return STATUS_NO_MEMORY;
    *at = value;
    log_slot(vm, restores ? EVENT_RESTORE : EVENT_REVERSE, object, slot);
    return STATUS_OK;
}

/* Returns the lowest key among the slots that it had to restore. */
static uint64_t restore_slots(const Heap *heap, const Map *originals) {
    const MapEntry *entries = originals->entries.data;
    uint64_t lowest = UINT64_MAX;
    for (size_t i = 0; i < map_capacity(originals); i++) {
        if (!entries[i].value) continue;
        Slots slots = heap_strong_slots(heap, (Ref)(entries[i].key >> 32));
        slots.at[(uint32_t)entries[i].key] = (Ref)(entries[i].value - 1);
        lowest = least(lowest, entries[i].key);
    }
    return lowest;
}

static Status mark(Job *job) {
    Vm *vm = job->vm;
    Marking marking = {.job = job};
    vm->marking = &marking;
    Status status = vm->host.mark(vm->host.context);
    vm->marking = NULL;

    uint64_t changed = restore_slots(&vm->heap, &marking.originals);
    map_free(&marking.originals);
    TRY(status);
    if (changed != UINT64_MAX) {
        Ref object = (Ref)(changed >> 32);
        return set_error(&vm->error, ERROR_UNRESTORED, vm_id(vm, object),
                         "the strategy changed slot %" PRIu32 " of %s %" PRIu64
                         ", and it was not restored",
                         (uint32_t)changed + 1, kind_names[kind_of(object)], vm_id(vm, object));
    }
    Walk walk = {.strong_only = true, .remembered = job->roots.spans[SPAN_REMEMBERED]};
    return verify_marks(vm, walk, job->first_unmarked, "the strategy");
}

const Strategy hosted_strategy = {.mark = mark};
