/* incremental: mark and sweep in slices of `step` units of work, between which the program runs.
 *
 * The program could hide a white object from the marker: store it in a black one, which is never
 * scanned again, and erase the other ways to it. The write barrier prevents that.
 *
 * Invariant: while marking, no black object or scanned root points at a white object.
 *
 *   dijkstra  shades the object that is stored.
 *   steele    turns the black object grey again, so what is stored only briefly can still die.
 *   yuasa     shades the object that is overwritten, so all that was reachable when the cycle began
 *             survives it. That would be enough if only reachable objects could be stored. A script
 *             can store garbage through a handle, so it shades what is stored too.
 *
 * New objects are black. Roots have a barrier as well, so that no last slice need rescan them. */
#include "core/inspect/verify.h"
#include "core/phases/phases.h"
#include "core/phases/tracer.h"
#include "core/vm/policy.h"

enum {
    PACE = 20,      /* units of work for each allocation: the heap grows by a sixth in a cycle */
    LEAST_PACE = 4, /* with fewer, the slices would never catch up */
    CELLS_AN_ALLOCATION = 8, /* a wide record counts as one more for each so many of its cells */
    WIDEST_RESCAN = 64,      /* steele shades instead, when scanning again would cost more slots */
};

typedef enum Phase {
    IDLE,
    MARK,
    DOOM,
    CLEAR_FOR_DOOMED, /* this and the next, only when a finalizer is due */
    REVIVE,
    CLEAR, /* from here on, white objects count as freed */
    SWEEP,
} Phase;

typedef struct Cycle {
    Phase phase;
    Tracer tracer;
    uint64_t rescans;
    uint64_t debt; /* units of work that allocation has run up, and no slice has done */
} Cycle;

static Cycle *cycle_of(const Vm *vm) {
    return vm->collector_state.data;
}

/* ---- Barriers ---- */

/* The collector's own writes need no barrier. */
static bool barrier_is_on(const Vm *vm) {
    Phase phase = cycle_of(vm)->phase;
    return phase >= MARK && phase <= REVIVE && vm->pause.clock == CLOCK_STOPPED;
}

static bool is_white(const Vm *vm, Ref ref) {
    return ref != NIL && !heap_is_marked(&vm->heap, ref);
}

static void count_hit(Vm *vm, Ref object) {
    vm->ledger.totals.barrier_hits++;
    vm_log(vm, EVENT_BARRIER, object);
}

static void shade(Vm *vm, Ref ref) {
    if (!is_white(vm, ref)) return;
    count_hit(vm, ref);
    tracer_shade(&cycle_of(vm)->tracer, ref);
}

/* A program that undid the marker's work for ever would keep the cycle from ending. */
static void steele_barrier(Vm *vm, Ref object, Ref value) {
    Cycle *cycle = cycle_of(vm);
    if (!is_white(vm, value) || is_white(vm, object) || *(bool *)heap_side(&vm->heap, object))
        return;
    if (heap_strong_slots(&vm->heap, object).count > WIDEST_RESCAN ||
        cycle->rescans++ > vm->heap.live.objects) {
        shade(vm, value);
        return;
    }
    count_hit(vm, object);
    tracer_rescan(&cycle->tracer, object);
}

/* Once keys have been judged, a weak object is cleared before the program can see or change it. */
static void settle(Vm *vm, Ref object) {
    Phase phase = cycle_of(vm)->phase;
    if (phase != CLEAR && phase != CLEAR_FOR_DOOMED) return;
    Ref *slots = heap_words(&vm->heap, object);
    if (!is_white(vm, slots[KEY] != NIL ? slots[KEY] : slots[VALUE])) return;
    slots[KEY] = slots[VALUE] = NIL;
    vm_log(vm, EVENT_CLEAR, object);
}

static void weak_read_barrier(Vm *vm, Ref object, uint32_t slot) {
    settle(vm, object);
    if (barrier_is_on(vm)) shade(vm, heap_words(&vm->heap, object)[slot]);
}

static void slot_barrier(Vm *vm, Ref object, Ref *slot, Ref value) {
    if (is_weak(object) && vm->pause.clock == CLOCK_STOPPED) settle(vm, object);
    if (!barrier_is_on(vm)) return;
    if (is_weak(object)) {
        shade(vm, value);
        shade(vm, heap_words(&vm->heap, object)[VALUE]); /* a new key may keep it */
        return;
    }
    if (vm->config.barrier == BARRIER_YUASA) shade(vm, *slot);
    if (vm->config.barrier == BARRIER_STEELE)
        steele_barrier(vm, object, value);
    else if (vm->config.barrier != BARRIER_NONE)
        shade(vm, value);
}

static void root_barrier(Vm *vm, const Ref *root, Ref value) {
    if (!barrier_is_on(vm)) return;
    if (vm->config.barrier == BARRIER_YUASA) shade(vm, *root);
    shade(vm, value);
}

static bool is_slice_due(const Vm *vm) {
    return cycle_of(vm)->debt >= vm->config.step;
}

/* A whole batch or a huge record runs up many slices, and the next allocation waits for them. */
static void run_up_debt(Vm *vm, Ref object) {
    uint64_t pace = most(least(vm->config.step, PACE), LEAST_PACE);
    cycle_of(vm)->debt += pace * (1 + heap_cell_count(&vm->heap, object) / CELLS_AN_ALLOCATION);
    if (!is_slice_due(vm) || vm->step_due == AT_ONCE) return;
    vm->step_due = AT_ONCE;
    policy_update(vm);
}

static void allocate_black(Vm *vm, Ref object) {
    Heap *heap = &vm->heap;
    if (!vm->in_cycle) return;
    run_up_debt(vm, object);
    if (cell_of(object) / GROUP_CELLS >= heap->unswept) set_bit(heap_marks(heap), cell_of(object));
    if (!barrier_is_on(vm)) return;
    Tracer *tracer = &cycle_of(vm)->tracer;
    tracer_blacken(tracer, object);
    Slots slots = heap_slots(heap, object);
    for (uint32_t i = 0; i < slots.count; i++) tracer_shade(tracer, slots.at[i]);
}

/* ---- The cycle ---- */

static void begin_cycle(Vm *vm) {
    Cycle *cycle = cycle_of(vm);
    *cycle = (Cycle){.phase = MARK, .tracer = tracer_open(vm, FIRST_CELL)};
    cycle->tracer.notes_grey = vm->config.barrier == BARRIER_STEELE;
    tracer_aim_at_roots(&cycle->tracer);
    vm->in_cycle = true;
}

static void end_cycle(Vm *vm) {
    tracer_close(&cycle_of(vm)->tracer);
    cycle_of(vm)->phase = IDLE;
    vm->heap.unswept = ALL_SWEPT;
    vm->in_cycle = false;
    vm->step_due = NO_LIMIT;
}

static void abandon_cycle(Vm *vm) {
    heap_unmark(&vm->heap, 0);
    end_cycle(vm);
}

/* With no barrier, black garbage may point at white garbage even when nothing was lost. A handle
 * can still lead there, so it must not be left dangling. */
static void mend_black_garbage(Vm *vm) {
    Tracer *tracer = &cycle_of(vm)->tracer;
    Tracer spent = *tracer;
    Clock clock = pause_switch(vm, CLOCK_STOPPED);
    tracer->budget = NO_LIMIT;
    FOR_EACH_OBJECT(object, &vm->heap, FIRST_CELL) {
        Slots slots = heap_strong_slots(&vm->heap, object);
        for (uint32_t i = 0; !is_white(vm, object) && i < slots.count; i++)
            tracer_shade(tracer, slots.at[i]);
    }
    tracer_drain(tracer);
    tracer->budget = spent.budget;
    tracer->effort = spent.effort;
    tracer->chores = spent.chores;
    pause_switch(vm, clock);
}

static Status check_marks(Vm *vm) {
    if (!vm->config.verify) return STATUS_OK;
    if (vm->config.barrier != BARRIER_NONE)
        return verify_marks(vm, (Walk){0}, 0, "verify: marking");
    TRY(verify_marks(vm, (Walk){0}, 0, "with no write barrier, incremental marking"));
    mend_black_garbage(vm);
    return cycle_of(vm)->tracer.failed ? STATUS_NO_MEMORY : STATUS_OK;
}

static Status end_marking(Vm *vm, Phase next) {
    TRY(check_marks(vm));
    vm->heap.live = cycle_of(vm)->tracer.survivors;
    vm->heap.unswept = 0;
    vm->finalizers.held = false;
    cycle_of(vm)->phase = next;
    return STATUS_OK;
}

/* A group is one unit of work, and so is each object freed. */
static bool sweep_some(Vm *vm) {
    Heap *heap = &vm->heap;
    Tracer *tracer = &cycle_of(vm)->tracer;
    pause_switch(vm, CLOCK_SWEEP);
    while ((heap->unswept = heap_next_group(heap, heap->unswept)) < heap->top) {
        if (tracer_budget_left(tracer) == 0) return false;
        Tally freed = {0};
        if (sweep_group(vm, heap->unswept, tracer_budget_left(tracer), &freed)) heap->unswept++;
        tracer->chores += most(freed.objects, 1);
    }
    heap_rewind(heap, 0);
    return true;
}

/* Goes on with the cycle until it ends or the budget does. */
static Status advance(Vm *vm) {
    Cycle *cycle = cycle_of(vm);
    Tracer *tracer = &cycle->tracer;
    if (cycle->phase == MARK && tracer_scan_roots(tracer)) {
        /* A lost object must be reported before it can be taken for finalizable garbage. */
        if (vm->heap.finalizable_objects > 0) TRY(check_marks(vm));
        cycle->phase = DOOM;
    }
    if (cycle->phase == DOOM && tracer_doom(tracer)) {
        if (vm->finalizers.held)
            cycle->phase = CLEAR_FOR_DOOMED;
        else
            TRY(end_marking(vm, CLEAR));
    }
    if (cycle->phase == CLEAR_FOR_DOOMED && tracer_clear(tracer)) {
        tracer_aim_at_roots(tracer);
        cycle->phase = REVIVE;
    }
    if (cycle->phase == REVIVE && tracer_scan_roots(tracer)) TRY(end_marking(vm, SWEEP));
    if (cycle->phase == CLEAR && tracer_clear(tracer)) cycle->phase = SWEEP;
    bool swept = cycle->phase == SWEEP && sweep_some(vm);

    if (tracer->failed) return STATUS_NO_MEMORY;
    tracer_report(tracer);
    if (swept) end_cycle(vm);
    return STATUS_OK;
}

static Status work(Vm *vm, uint64_t budget) {
    Tracer *tracer = &cycle_of(vm)->tracer;
    tracer->budget = budget;
    tracer->effort = (Effort){.worklist_peak = tracer->grey_count}; /* not the barrier's marks */
    Status status = advance(vm);
    if (status != STATUS_OK) abandon_cycle(vm);
    return status;
}

static Status slice(Vm *vm) {
    if (!vm->in_cycle) begin_cycle(vm);
    TRY(work(vm, vm->config.step));
    vm->pause.record.ends_cycle = !vm->in_cycle;
    cycle_of(vm)->debt -= least(cycle_of(vm)->debt, vm->config.step);
    if (!is_slice_due(vm)) vm->step_due = NO_LIMIT;
    return STATUS_OK;
}

/* Marks that a cycle made earlier may keep garbage, so a full collection starts afresh. */
static Status collect(Vm *vm) {
    if (cycle_of(vm)->phase == MARK) {
        abandon_cycle(vm);
        vm_log(vm, EVENT_ABANDON, NIL);
    }
    if (vm->in_cycle) TRY(work(vm, NO_LIMIT));
    pause_switch(vm, CLOCK_MARK);
    return mark_sweep_collector.collect(vm);
}

static void close_cycle(Vm *vm) {
    tracer_close(&cycle_of(vm)->tracer);
}

const Collector incremental_collector = {
    .choice = {"incremental", "Marks and sweeps in short slices, behind a write barrier"},
    .traits = {.slices = true,
               .barriers = 1U << BARRIER_DIJKSTRA | 1U << BARRIER_STEELE | 1U << BARRIER_YUASA |
                           1U << BARRIER_NONE,
               .options = {"step", "barrier"}},
    .only_strategy = "stack",
    .state_size = sizeof(Cycle),
    .side_size = sizeof(bool),
    .close = close_cycle,
    .collect = collect,
    .slice = slice,
    .after_allocation = allocate_black,
    .before_slot_write = slot_barrier,
    .before_root_write = root_barrier,
    .before_weak_read = weak_read_barrier,
};
