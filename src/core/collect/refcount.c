/* refcount: count the references to each object, and free it when none is left.
 *
 * Invariant: an object's count is the number of roots, strong slots and ephemeron values that
 *            hold it. One whose count has been 0 since the last allocation is in the zero list.
 *
 * Counts never fall to 0 in a cycle. A collection finds cycles by trial deletion, after Bacon and
 * Rajan. Only an object that lost a reference and kept another can be the way into a dead cycle:
 * call it a suspect. Take all that the suspects lead to, and count the references within that
 * part. An object with more references than those is held from outside, so mark from it. What
 * stays unmarked is garbage.
 *
 * Between collections, the mark bit says that an object is a suspect. */
#include "core/phases/phases.h"
#include "core/phases/tracer.h"

enum {
    END_OF_LIST = 1,   /* no object, as cell 0 holds none */
    UNTIMED_WORK = 256 /* reading the clock for less would cost more than the freeing does */
};

typedef struct Note {
    uint32_t count;
    uint32_t internal; /* during a trial */
    Ref next_zero;     /* NIL when it is not in the zero list */
    Ref watchers;      /* a list of the weak objects whose key it is */
} Note;

typedef struct Counts {
    Ref zeros;
    uint64_t cells_freed; /* since the allocator last went back for them */
    bool on_trial;        /* mark bits are marks */
} Counts;

static Counts *state_of(const Vm *vm) {
    return vm->collector_state.data;
}

static Note *note_of(const Vm *vm, Ref object) {
    return (Note *)vm->heap.side.data + cell_of(object);
}

/* ---- Counting ---- */

static void suspect(const Vm *vm, Ref object) {
    if (has_strong_slots(object) || is_finalizable(&vm->heap, object))
        set_bit(heap_marks(&vm->heap), cell_of(object));
}

static void list_as_zero(const Vm *vm, Ref object) {
    if (note_of(vm, object)->next_zero != NIL) return;
    note_of(vm, object)->next_zero = state_of(vm)->zeros;
    state_of(vm)->zeros = object;
}

static void log_count(Vm *vm, Ref object) {
    if (UNLIKELY(vm->log.watched))
        log_append(&vm->log,
                   (Event){EVENT_COUNT, 0, vm_id(vm, object), note_of(vm, object)->count});
}

static void retain(Vm *vm, Ref ref) {
    if (ref == NIL) return;
    note_of(vm, ref)->count++;
    log_count(vm, ref);
}

static void release(Vm *vm, Ref ref) {
    if (ref == NIL) return;
    uint32_t count = --note_of(vm, ref)->count;
    log_count(vm, ref);
    if (state_of(vm)->on_trial) return;
    if (count == 0)
        list_as_zero(vm, ref);
    else
        suspect(vm, ref);
}

static void watch(const Vm *vm, Ref weak, Ref key) {
    if (key == NIL) return;
    Ref *links = heap_words(&vm->heap, weak), next = note_of(vm, key)->watchers;
    links[NEXT_LINK] = next;
    links[PREVIOUS_LINK] = NIL;
    if (next != NIL) heap_words(&vm->heap, next)[PREVIOUS_LINK] = weak;
    note_of(vm, key)->watchers = weak;
}

static void unwatch(const Vm *vm, Ref weak) {
    const Ref *words = heap_words(&vm->heap, weak);
    Ref next = words[NEXT_LINK], previous = words[PREVIOUS_LINK];
    if (words[KEY] == NIL) return;
    if (next != NIL) heap_words(&vm->heap, next)[PREVIOUS_LINK] = previous;
    if (previous != NIL)
        heap_words(&vm->heap, previous)[NEXT_LINK] = next;
    else
        note_of(vm, words[KEY])->watchers = next;
}

static Slots counted_slots(const Vm *vm, Ref object) {
    if (is_weak(object)) return (Slots){&heap_words(&vm->heap, object)[VALUE], 1};
    return heap_strong_slots(&vm->heap, object);
}

static void root_barrier(Vm *vm, const Ref *root, Ref value) {
    retain(vm, value);
    release(vm, *root);
}

static void slot_barrier(Vm *vm, Ref object, Ref *slot, Ref value) {
    if (is_weak(object) && slot == &heap_words(&vm->heap, object)[KEY]) {
        unwatch(vm, object);
        watch(vm, object, value);
    } else if (*slot != value) {
        vm->ledger.totals.barrier_hits++;
        root_barrier(vm, slot, value);
    }
}

static void count_new_object(Vm *vm, Ref object) {
    Slots slots = counted_slots(vm, object);
    for (uint32_t i = 0; i < slots.count; i++) retain(vm, slots.at[i]);
    if (is_weak(object)) watch(vm, object, heap_words(&vm->heap, object)[KEY]);
    list_as_zero(vm, object);
}

/* ---- Freeing what has dropped to zero ---- */

/* Its children join the zero list, so a long chain is freed without recursion. */
static uint64_t destroy(Vm *vm, Ref object) {
    Heap *heap = &vm->heap;
    while (note_of(vm, object)->watchers != NIL)
        clear_weak_object(vm, note_of(vm, object)->watchers);
    if (is_weak(object)) unwatch(vm, object);
    Slots slots = counted_slots(vm, object);
    for (uint32_t i = 0; i < slots.count; i++) release(vm, slots.at[i]);

    vm_log(vm, EVENT_FREE, object);
    uint32_t cells = heap_cell_count(heap, object);
    state_of(vm)->cells_freed += cells;
    heap_subtract(heap, (Tally){1, heap_bytes(heap, object)});
    if (is_tracked(heap, object)) handles_forget(heap, object);
    clear_bit(heap_marks(heap), cell_of(object));
    heap_disclaim(heap, object, cells);
    return 1 + (uint64_t)slots.count;
}

/* Works through the zero list until it has done that much, and returns how much it did. An
 * object with a finalizer is left for a collection, which can tell what else dies with it. */
static uint64_t free_zeros(Vm *vm, uint64_t budget) {
    Counts *counts = state_of(vm);
    uint64_t work = 0;
    while (counts->zeros != END_OF_LIST && work < budget) {
        Ref object = counts->zeros;
        Note *note = note_of(vm, object);
        bool spared = note->count > 0 || is_finalizable(&vm->heap, object);
        if (!spared && heap_strong_slots(&vm->heap, object).count > budget) break;
        counts->zeros = note->next_zero;
        note->next_zero = NIL;
        if (spared)
            suspect(vm, object);
        else
            work += destroy(vm, object);
    }
    /* Each rewind may cost a search of the whole heap, so wait until that is worth it. */
    if (counts->cells_freed >= vm->heap.top * GROUP_CELLS / 4) {
        counts->cells_freed = 0;
        heap_rewind(&vm->heap, 0);
    }
    return work;
}

/* A program without cycles may never reach its threshold again, so do not wait for that. */
static void give_back_if_mostly_freed(Vm *vm) {
    Heap *heap = &vm->heap;
    if (vm->pause.cells_before - heap_used_cells(heap) < heap->top * GROUP_CELLS / 2) return;
    for (size_t page = 0; page * PAGE_GROUPS < heap->top; page++) heap_retire_if_empty(heap, page);
    pause_trim(vm, heap);
    block_trim(&vm->scratch, 0);
}

/* A long cascade or a wide record is a pause like any other, and is reported as one. */
static Status free_before_allocation(Vm *vm) {
    ledger_note_peak(&vm->ledger, vm->heap.live);
    free_zeros(vm, UNTIMED_WORK);
    if (state_of(vm)->zeros == END_OF_LIST) return STATUS_OK;
    TRY(pause_begin(vm, PAUSE_STEP, CAUSE_THRESHOLD));
    pause_switch(vm, CLOCK_SWEEP);
    vm->pause.record.work += free_zeros(vm, NO_LIMIT);
    give_back_if_mostly_freed(vm);
    return pause_end(vm);
}

/* ---- Trial deletion ---- */

/* The part of the heap on trial. Its objects are the unmarked ones. */
typedef struct Trial {
    Vm *vm;
    size_t count; /* the objects are in vm->scratch */
    uint64_t edges;
} Trial;

static Ref accused(const Trial *trial, size_t index) {
    return ((Ref *)trial->vm->scratch.data)[index];
}

static void accuse(Trial *trial, Ref object) {
    Vm *vm = trial->vm;
    if (!heap_is_marked(&vm->heap, object)) return;
    clear_bit(heap_marks(&vm->heap), cell_of(object));
    ((Ref *)vm->scratch.data)[trial->count++] = object;
    vm_log(vm, EVENT_TRIAL, object);
}

static void accuse_targets(Trial *trial, Slots slots) {
    trial->edges += slots.count;
    for (uint32_t i = 0; i < slots.count; i++) {
        if (slots.at[i] == NIL) continue;
        accuse(trial, slots.at[i]);
        note_of(trial->vm, slots.at[i])->internal++;
    }
}

/* An ephemeron's count is no proof that its value lives, so every value is tried. */
static void accuse_all(Trial *trial) {
    Vm *vm = trial->vm;
    const Heap *heap = &vm->heap;
    FOR_EACH_GROUP(group, heap, 0) {
        uint64_t suspects = heap_marks(heap)[group];
        heap_marks(heap)[group] = group_objects(heap_group(heap, group));
        while (suspects) accuse(trial, heap_take_object(heap, group, &suspects));
    }
    if (heap->weak_objects > 0) {
        FOR_EACH_GROUP(group, heap, 0) {
            for (uint64_t rest = heap_group(heap, group)->starts[KIND_EPHEMERON]; rest;)
                accuse_targets(trial, counted_slots(vm, heap_take_object(heap, group, &rest)));
        }
    }
    for (size_t i = 0; i < trial->count; i++)
        accuse_targets(trial, heap_strong_slots(heap, accused(trial, i)));
    pause_add_effort(vm, (Effort){0, trial->edges, trial->count, trial->count * sizeof(Ref)});
}

static Status acquit_what_is_held(const Trial *trial) {
    Tracer tracer = tracer_open(trial->vm, FIRST_CELL);
    for (size_t i = 0; i < trial->count; i++) {
        Note *note = note_of(trial->vm, accused(trial, i));
        if (note->count > note->internal) tracer_shade(&tracer, accused(trial, i));
        note->internal = 0;
    }
    Status status = tracer_finish(&tracer);
    tracer_close(&tracer);
    return status;
}

static void detach_garbage(const Trial *trial) {
    Vm *vm = trial->vm;
    for (size_t i = 0; i < trial->count; i++) {
        Ref object = accused(trial, i);
        if (heap_is_marked(&vm->heap, object)) continue;
        if (is_weak(object)) unwatch(vm, object);
        Slots slots = counted_slots(vm, object);
        for (uint32_t slot = 0; slot < slots.count; slot++)
            if (heap_is_marked(&vm->heap, slots.at[slot])) release(vm, slots.at[slot]);
        *note_of(vm, object) = (Note){0};
    }
}

static Status collect(Vm *vm) {
    if (!block_reserve(&vm->scratch, vm->heap.live.objects * sizeof(Ref))) return STATUS_NO_MEMORY;
    pause_switch(vm, CLOCK_SWEEP);
    vm->pause.record.work += free_zeros(vm, NO_LIMIT);
    pause_switch(vm, CLOCK_MARK);

    Trial trial = {.vm = vm};
    state_of(vm)->on_trial = true;
    accuse_all(&trial);
    Status status = acquit_what_is_held(&trial);
    if (status == STATUS_OK) {
        pause_switch(vm, CLOCK_SWEEP);
        detach_garbage(&trial);
        sweep_phase(vm, FIRST_CELL);
    } else {
        heap_mark_range(&vm->heap, 0, MAX_CELLS); /* all are suspects for the next trial */
    }
    state_of(vm)->on_trial = false;
    return status;
}

static bool open_counts(Vm *vm) {
    state_of(vm)->zeros = END_OF_LIST;
    return true;
}

const Collector refcount_collector = {
    .choice = {"refcount", "Frees at a count of zero, and finds cycles by trial deletion"},
    .traits = {.counts = true},
    .only_strategy = "stack",
    .state_size = sizeof(Counts),
    .side_size = sizeof(Note),
    .open = open_counts,
    .collect = collect,
    .before_allocation = free_before_allocation,
    .after_allocation = count_new_object,
    .before_slot_write = slot_barrier,
    .before_root_write = root_barrier,
};
