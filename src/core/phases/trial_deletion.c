/* Trial deletion, after Bacon and Rajan: finding the garbage that reference counts cannot.
 *
 * Only an object that lost a reference and kept another can be the way into a dead cycle. Call it a
 * suspect. Then:
 *
 *   1. Put on trial all that the suspects lead to, and count the references within that part.
 *   2. An object with more references than those is held from outside, so mark from it.
 *   3. What stays unmarked is garbage.
 *
 * Objects that are not on trial are marked from the start, so marking stays within the trial. */
#include "core/phases/trial_deletion.h"

#include "core/phases/counts.h"
#include "core/phases/phases.h"
#include "core/phases/tracer.h"

typedef struct Trial {
    Vm *vm;
    Ref *objects; /* those on trial */
    size_t count;
    uint64_t edges;
} Trial;

Status reserve_for_trial(Vm *vm) {
    size_t bytes = vm->heap.live.objects * sizeof(Ref);
    return buffer_reserve(&vm->scratch, bytes) ? STATUS_OK : STATUS_NO_MEMORY;
}

HOT_INLINE void put_on_trial(Trial *trial, Ref object, Via via) {
    Vm *vm = trial->vm;
    if (!heap_is_marked(&vm->heap, object)) return;
    clear_bit(heap_marks(&vm->heap), cell_of(object));
    trial->objects[trial->count++] = object;
    log_via(&vm->log, &vm->heap, EVENT_TRIAL, object, via);
}

HOT_INLINE void count_internal_reference(Trial *trial, Ref target, Via via) {
    trial->edges++;
    if (target == NIL) return;
    put_on_trial(trial, target, via);
    counts_of(trial->vm, target)->internal++;
}

/* From here on, the mark bits are marks. */
static void try_suspects(Trial *trial) {
    const Heap *heap = &trial->vm->heap;
    FOR_EACH_GROUP(group, heap, 0) {
        uint64_t suspects = heap_marks(heap)[group];
        heap_marks(heap)[group] = group_objects(heap_group(heap, group));
        while (suspects)
            put_on_trial(trial, heap_take_object(heap, group, &suspects), because(REASON_SUSPECT));
    }
}

/* A reference from an ephemeron is no proof that its value lives, so every value is tried. */
static void try_ephemeron_values(Trial *trial) {
    const Heap *heap = &trial->vm->heap;
    if (heap->weak_objects == 0) return;
    FOR_EACH_GROUP(group, heap, 0) {
        for (uint64_t rest = heap_group(heap, group)->starts[KIND_EPHEMERON]; rest;) {
            Ref ephemeron = heap_take_object(heap, group, &rest);
            count_internal_reference(trial, heap_words(heap, ephemeron)[VALUE],
                                     because_of_slot(REASON_EPHEMERON, ephemeron, VALUE));
        }
    }
}

static void try_descendants(Trial *trial) {
    for (size_t i = 0; i < trial->count; i++) {
        Ref object = trial->objects[i];
        Slots slots = heap_strong_slots(&trial->vm->heap, object);
        for (uint32_t slot = 0; slot < slots.count; slot++)
            count_internal_reference(trial, slots.at[slot], via_slot(object, slot));
    }
}

/* The mark is the first event that shading logs. */
static void shade_held_object(Tracer *tracer, Ref object, const Counts *counts) {
    Log *log = &tracer->vm->log;
    size_t at = log->count;
    tracer_shade(tracer, object, because(REASON_COUNT));
    if (LIKELY(log->count == at)) return;
    Event *mark = (Event *)log->events.data + at;
    mark->other = counts->count;
    mark->detail = counts->internal;
}

static Status mark_what_is_held(const Trial *trial) {
    Tracer tracer = tracer_open(trial->vm, FIRST_CELL);
    for (size_t i = 0; i < trial->count; i++) {
        Counts *counts = counts_of(trial->vm, trial->objects[i]);
        if (counts->count > counts->internal) shade_held_object(&tracer, trial->objects[i], counts);
        counts->internal = 0;
    }
    bool done = tracer_drain(&tracer);
    tracer_report(&tracer);
    tracer_close(&tracer);
    return done ? STATUS_OK : STATUS_NO_MEMORY;
}

/* Garbage gives up its references to the living. That makes no suspects: they were just judged. */
static void detach(Vm *vm, Ref garbage) {
    if (is_weak(garbage)) unlink_weak_holder(vm, garbage);
    Slots slots = counted_slots(vm, garbage);
    for (uint32_t i = 0; i < slots.count; i++) {
        if (!heap_is_marked(&vm->heap, slots.at[i])) continue;
        counts_of(vm, slots.at[i])->count--;
        vm->ledger.totals.count_changes++;
        log_counts(vm, (Slots){&slots.at[i], 1});
    }
    *counts_of(vm, garbage) = (Counts){0};
}

static void free_garbage(const Trial *trial) {
    Vm *vm = trial->vm;
    pause_switch(vm, CLOCK_SWEEP);
    begin_sweep(vm, WHOLE_HEAP);
    for (size_t i = 0; i < trial->count; i++) {
        if (heap_is_marked(&vm->heap, trial->objects[i]))
            vm->pause.record.marked_bytes += heap_bytes(&vm->heap, trial->objects[i]);
        else
            detach(vm, trial->objects[i]);
    }
    sweep_cells(vm, WHOLE_HEAP);
}

/* The trial borrows the scratch buffer, so a strategy that finishes the marking gets another. */
Status collect_cycles(Vm *vm) {
    Buffer list = vm->scratch;
    vm->scratch = (Buffer){0};
    Trial trial = {.vm = vm, .objects = list.data};

    log_phase(&vm->log, PHASE_TRIAL);
    try_suspects(&trial);
    try_ephemeron_values(&trial);
    try_descendants(&trial);
    pause_add_effort(vm, (Effort){.edges = trial.edges,
                                  .worklist_peak = trial.count,
                                  .scratch_bytes = trial.count * sizeof(Ref)});

    vm->pause.record.revisited += trial.count;

    Status status = mark_what_is_held(&trial);
    if (status == STATUS_OK) status = finish_marking(vm, WHOLE_HEAP);
    if (status == STATUS_OK)
        free_garbage(&trial);
    else
        heap_mark_all(&vm->heap); /* all are suspects for the next trial */

    buffer_free(&vm->scratch);
    vm->scratch = list;
    return status;
}
