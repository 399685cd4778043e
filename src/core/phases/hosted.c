/* Marking by the host. Nothing that it does is trusted: its writes are undone, whatever happens,
 * and its marks are checked before anything is swept. */
#include "core/phases/hosted.h"

#include <inttypes.h>

#include "core/base/map.h"
#include "core/inspect/verify.h"
#include "core/vm/vm.h"

typedef struct Marking {
    Job *job;
    Map originals;    /* from an object and a slot to what that held at first, plus one */
    Buffer sightings; /* while watched, for each cell: the Via by which the marker last saw it */
} Marking;

/* The host does not say why it marks an object, so the log tells where it last saw it. */
static void note_sighting(Vm *vm, Ref object, Via via) {
    Buffer *sightings = &vm->marking->sightings;
    if (!vm->log.watched) return;
    if (buffer_reserve(sightings, (cell_of(object) + 1) * sizeof via))
        ((Via *)sightings->data)[cell_of(object)] = via;
    else
        vm->log.dropped = true;
}

static Via last_sighting(const Vm *vm, Ref object) {
    const Buffer *sightings = &vm->marking->sightings;
    const Via *vias = sightings->data;
    bool seen = cell_of(object) < sightings->size / sizeof(Via) &&
                vias[cell_of(object)].reason != REASON_NONE;
    return seen ? vias[cell_of(object)] : because(REASON_UNREAD);
}

Ref hosted_next_root(Vm *vm, size_t *position) {
    const RootSet *roots = &vm->marking->job->roots;
    for (size_t span = 0, first = 0; span < SPANS; first += roots->spans[span++].count) {
        while (*position < first + roots->spans[span].count) {
            size_t index = (*position)++ - first;
            Ref root = roots->spans[span].refs[index];
            if (root == NIL) continue;
            note_sighting(vm, root, via_root(&vm->log, &vm->heap, roots, span, index));
            return root;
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
    log_via(&vm->log, &vm->heap, EVENT_MARK, object, last_sighting(vm, object));
    return true;
}

uint32_t hosted_slot_count(const Vm *vm, Ref object) {
    return heap_strong_slots(&vm->heap, object).count;
}

Ref hosted_get(Vm *vm, Ref object, uint32_t slot) {
    vm->marking->job->effort.edges++;
    Ref target = heap_strong_slots(&vm->heap, object).at[slot];
    if (UNLIKELY(vm->log.watched)) {
        log_slot(&vm->log, &vm->heap, EVENT_READ, object, slot, target);
        note_sighting(vm, target, via_slot(object, slot));
    }
    return target;
}

Status hosted_set(Vm *vm, Ref object, uint32_t slot, Ref value) {
    Map *originals = &vm->marking->originals;
    Ref *at = &heap_strong_slots(&vm->heap, object).at[slot];
    uint64_t key = slot_key(object, slot), kept = map_get(originals, key);
    bool restores = kept ? kept - 1 == value : *at == value;
    if (restores)
        map_take(originals, key);
    else if (!kept && !map_put(originals, key, (uint64_t)*at + 1))
        return STATUS_NO_MEMORY;
    *at = value;
    log_slot(&vm->log, &vm->heap, restores ? EVENT_RESTORE : EVENT_REVERSE, object, slot, value);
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

Status hosted_run(Vm *vm, Job *job) {
    Marking marking = {.job = job};
    vm->marking = &marking;
    vm->overwritten = &marking.originals;
    Status status = vm->host.mark(vm->host.context);
    vm->marking = NULL;
    vm->overwritten = NULL;

    uint64_t changed = restore_slots(&vm->heap, &marking.originals);
    map_free(&marking.originals);
    buffer_free(&marking.sightings);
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
