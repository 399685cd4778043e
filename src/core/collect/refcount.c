/* refcount: count the references to each object, and free it when none is left.
 *
 * Invariant: an object's count is the number of roots, strong slots and ephemeron values that
 *            hold it. One whose count has been 0 since the last allocation is in the zero list.
 * Time:      a count changes at every write, and each object is visited once as it is freed.
 * Space:     16 bytes for each cell, and almost no garbage.
 *
 * The zero list is freed at the next allocation, so that a program can pop an object and then store
 * it. Counts never fall to 0 in a cycle: a collection finds those, in trial_deletion.c. */
#include "core/base/invariant.h"
#include "core/phases/counts.h"
#include "core/phases/trial_deletion.h"
#include "core/phases/weak.h"
#include "core/space/spaces.h"
#include "core/vm/trim.h"

enum {
    END_OF_LIST = 1,   /* no object, as cell 0 holds none */
    UNTIMED_WORK = 256 /* reading the clock for less would cost more than the freeing does */
};

typedef struct State {
    Ref zeros;
    uint64_t cells_freed; /* since the allocator last went back for them */
    bool on_trial;        /* mark bits are marks, and not suspects */
} State;

static State *state_of(const Vm *vm) {
    return vm->collector_state.data;
}

/* ---- Counting ---- */

/* An object without slots is in no cycle, but one with a finalizer still needs a collection. */
HOT_INLINE void suspect(const Vm *vm, Ref object) {
    if (has_strong_slots(object) || is_finalizable(&vm->heap, object))
        set_bit(heap_marks(&vm->heap), cell_of(object));
}

HOT_INLINE void list_as_zero(const Vm *vm, Ref object) {
    if (counts_of(vm, object)->next_zero != NIL) return;
    counts_of(vm, object)->next_zero = state_of(vm)->zeros;
    state_of(vm)->zeros = object;
}

HOT_INLINE void retain(Vm *vm, Ref ref) {
    if (ref == NIL) return;
    counts_of(vm, ref)->count++;
    vm->ledger.totals.count_changes++;
}

HOT_INLINE void release(Vm *vm, Ref ref) {
    if (ref == NIL) return;
    INVARIANT(counts_of(vm, ref)->count > 0);
    vm->ledger.totals.count_changes++;
    uint32_t count = --counts_of(vm, ref)->count;
    if (UNLIKELY(state_of(vm)->on_trial)) return;
    if (count == 0)
        list_as_zero(vm, ref);
    else
        suspect(vm, ref);
}

HOT_INLINE void replace(Vm *vm, Ref old, Ref value) {
    retain(vm, value);
    release(vm, old);
    log_two_counts(vm, value, old);
}

static void root_barrier(Vm *vm, const Ref *root, Ref value) {
    replace(vm, *root, value);
}

__attribute__((noinline)) static void change_key(const Vm *vm, Ref weak, Ref key) {
    unlink_weak_holder(vm, weak);
    link_weak_holder(vm, weak, key);
}

static void slot_barrier(Vm *vm, Ref object, Ref *slot, Ref value) {
    if (is_weak(object) && slot == &heap_words(&vm->heap, object)[KEY]) {
        change_key(vm, object, value);
    } else if (*slot != value) {
        vm->ledger.totals.barrier_hits++;
        replace(vm, *slot, value);
    }
}

__attribute__((cold, noinline)) static void log_new_counts(Vm *vm, Ref object) {
    log_two_counts(vm, object, NIL);
    log_counts(vm, counted_slots(vm, object));
}

/* Its own count is 0 until it is pushed or stored. */
HOT_INLINE void count_new_object(Vm *vm, Ref object) {
    Slots slots = counted_slots(vm, object);
    for (uint32_t i = 0; i < slots.count; i++) retain(vm, slots.at[i]);
    list_as_zero(vm, object);
    if (is_weak(object)) link_weak_holder(vm, object, heap_words(&vm->heap, object)[KEY]);
    if (UNLIKELY(vm->log.watched)) log_new_counts(vm, object);
}

__attribute__((noinline)) static void count_new_other(Vm *vm, Ref object) {
    count_new_object(vm, object);
}

/* As in free_zeros, a constant kind makes the commonest case much shorter. */
static void after_allocation(Vm *vm, Ref object) {
    if (kind_of(object) == KIND_PAIR)
        count_new_object(vm, make_ref(cell_of(object), KIND_PAIR));
    else
        count_new_other(vm, object);
}

/* ---- Freeing what has dropped to zero ---- */

/* Its children join the zero list, so a long chain is freed without recursion. Returns its work. */
HOT_INLINE uint64_t destroy(Vm *vm, Ref object) {
    Heap *heap = &vm->heap;
    while (UNLIKELY(counts_of(vm, object)->weak_holders != NIL))
        clear_weak_object(vm, counts_of(vm, object)->weak_holders);
    if (is_weak(object)) unlink_weak_holder(vm, object);
    Slots slots = counted_slots(vm, object);
    for (uint32_t i = 0; i < slots.count; i++) release(vm, slots.at[i]);
    log_counts(vm, slots);

    log_via(&vm->log, heap, EVENT_FREE, object, because(REASON_COUNT));
    uint32_t cells = heap_cell_count(heap, object);
    state_of(vm)->cells_freed += cells;
    if (has_spaces(vm)) space_release(vm->spaces.list[0], block_of(vm, vm->spaces.list[0], object));
    heap_subtract(heap, (Tally){1, heap_bytes(heap, object)});
    if (is_tracked(heap, object)) handles_forget(heap, object);
    clear_bit(heap_marks(heap), cell_of(object));
    heap_disclaim(heap, object, cells);
    return 1 + (uint64_t)slots.count;
}

HOT_INLINE Ref take_zero(const Vm *vm) {
    Ref object = state_of(vm)->zeros;
    state_of(vm)->zeros = counts_of(vm, object)->next_zero;
    counts_of(vm, object)->next_zero = NIL;
    return object;
}

/* An object with a finalizer is left for a collection, which can tell what else dies with it. */
HOT_INLINE bool is_dead(const Vm *vm, Ref object) {
    return counts_of(vm, object)->count == 0 && !is_finalizable(&vm->heap, object);
}

/* Takes objects that live on off the zero list. True if a dead one is then at its head. */
HOT_INLINE bool find_dead_zero(const Vm *vm) {
    while (state_of(vm)->zeros != END_OF_LIST) {
        if (is_dead(vm, state_of(vm)->zeros)) return true;
        suspect(vm, take_zero(vm));
    }
    return false;
}

/* Works through the zero list until it has done that much, and returns how much it did. */
static uint64_t free_zeros(Vm *vm, uint64_t budget) {
    State *state = state_of(vm);
    uint64_t work = 0;
    while (work < budget && find_dead_zero(vm)) {
        if (kind_of(state->zeros) == KIND_PAIR) /* a constant kind makes `destroy` much shorter */
            work += destroy(vm, make_ref(cell_of(take_zero(vm)), KIND_PAIR));
        else if (heap_strong_slots(&vm->heap, state->zeros).count <= budget)
            work += destroy(vm, take_zero(vm));
        else
            break;
    }
    /* Each rewind may cost a search of the whole heap, so wait until that is worth it. */
    if (state->cells_freed >= vm->heap.top * GROUP_CELLS / 4) {
        state->cells_freed = 0;
        heap_rewind(&vm->heap, 0);
    }
    return work;
}

/* A program without cycles may never reach its threshold again, so do not wait for that. */
static void give_back_if_mostly_freed(Vm *vm) {
    Heap *heap = &vm->heap;
    if (vm->pause.cells_before - heap_used_cells(heap) < heap->top * GROUP_CELLS / 2) return;
    for (size_t page = 0; page * PAGE_GROUPS < heap->top; page++) heap_retire_if_empty(heap, page);
    trim_heap(vm, heap, UNLIMITED_BUDGET);
    buffer_trim(&vm->scratch, 0);
}

/* A long cascade or a wide record is a pause like any other, and is reported as one. */
__attribute__((noinline)) static Status free_dead_zeros(Vm *vm) {
    ledger_note_peak(&vm->ledger, vm->heap.live);
    free_zeros(vm, UNTIMED_WORK);
    if (state_of(vm)->zeros == END_OF_LIST) return STATUS_OK;
    TRY(pause_begin(vm, PAUSE_STEP, CAUSE_THRESHOLD));
    pause_switch(vm, CLOCK_SWEEP);
    vm->pause.record.work += free_zeros(vm, NO_LIMIT);
    give_back_if_mostly_freed(vm);
    return pause_end(vm);
}

/* Mostly the list holds only the last object made, which has been pushed since. */
static Status free_before_allocation(Vm *vm) {
    return find_dead_zero(vm) ? free_dead_zeros(vm) : STATUS_OK;
}

/* ---- Collecting cycles ---- */

static Status collect(Vm *vm) {
    INVARIANT(!heap_is_small(&vm->heap) || counts_are_right(vm));
    TRY(reserve_for_trial(vm));
    pause_switch(vm, CLOCK_SWEEP);
    vm->pause.record.work += free_zeros(vm, NO_LIMIT);
    pause_switch(vm, CLOCK_MARK);

    state_of(vm)->on_trial = true;
    Status status = collect_cycles(vm);
    state_of(vm)->on_trial = false;
    return status;
}

static Status open_parts(Vm *vm) {
    static const Barrier counting = {.before_allocation = free_before_allocation,
                                     .after_allocation = after_allocation,
                                     .before_slot_write = slot_barrier,
                                     .before_root_write = root_barrier};
    state_of(vm)->zeros = END_OF_LIST;
    vm_add_barrier(vm, &counting);
    return vm_add_space_if_sized(vm, allocator_at(vm->config.allocator));
}

const Collector refcount_collector = {
    .choice = {"refcount", "Frees at a count of zero, and finds cycles by trial deletion"},
    .traits = {.counts = true, .options = {"allocator"}},
    .only_strategy = "stack",
    .state_size = sizeof(State),
    .side_size = sizeof(Counts),
    .open = open_parts,
    .collect = collect,
};
