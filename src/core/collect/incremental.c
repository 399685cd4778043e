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
 * New objects are black. Roots have a barrier as well, so that no last slice need rescan them.
 *
 * Time:  that of mark-sweep, in slices whose length does not depend on the heap.
 * Space: the heap grows while a cycle runs, and what dies during one is left for the next. */
#include "core/base/invariant.h"
#include "core/inspect/verify.h"
#include "core/phases/phases.h"
#include "core/phases/weak.h"
#include "core/vm/policy.h"
#include "core/vm/trim.h"

enum {
    PACE = 20,      /* units of work for each allocation: the heap grows by a sixth in a cycle */
    LEAST_PACE = 4, /* with fewer, the slices would never catch up */
    CELLS_AN_ALLOCATION = 8, /* a wide record counts as one more for each so many of its cells */
    WIDEST_RESCAN = 64,      /* steele shades instead, when scanning again would cost more slots */
};

/* In order. A cycle passes through either the two stages for finalizers, or CLEAR. */
typedef enum Stage {
    IDLE,
    MARK,
    QUEUE_FINALIZERS,
    CLEAR_FOR_FINALIZERS,
    MARK_FOR_FINALIZERS,
    CLEAR, /* from here on, white objects count as freed */
    SWEEP,
} Stage;

typedef struct Cycle {
    Stage stage;
    Tracer tracer;
    uint64_t rescans; /* by steele */
    uint64_t debt;    /* units of work that allocation owes, and no slice has done */
} Cycle;

static Cycle *cycle_of(const Vm *vm) {
    return vm->collector_state.data;
}

/* ---- Barriers ---- */

/* The collector's own writes, in a pause, need no barrier. */
static bool is_mutator_running(const Vm *vm) {
    return vm->pause.clock == CLOCK_STOPPED;
}

static bool barrier_is_on(const Vm *vm) {
    Stage stage = cycle_of(vm)->stage;
    return stage >= MARK && stage <= MARK_FOR_FINALIZERS && is_mutator_running(vm);
}

static bool is_white(const Vm *vm, Ref ref) {
    return ref != NIL && !heap_is_marked(&vm->heap, ref);
}

static void count_hit(Vm *vm, Ref object, Via via) {
    vm->ledger.totals.barrier_hits++;
    log_via(&vm->log, &vm->heap, EVENT_BARRIER, object, via);
}

HOT_INLINE void shade(Vm *vm, Ref ref, Via via) {
    if (!is_white(vm, ref)) return;
    count_hit(vm, ref, via);
    tracer_shade(&cycle_of(vm)->tracer, ref, because(REASON_BARRIER));
}

/* Returns false if the stored object must be shaded instead. That is so when the scan would be
 * long, or when the program has undone so much of the marker's work that the cycle might never end.
 */
static bool try_rescan(Vm *vm, Ref object, Ref value) {
    Cycle *cycle = cycle_of(vm);
    if (!is_white(vm, value) || is_white(vm, object) || is_wholly_grey(&vm->heap, object))
        return true;
    if (heap_strong_slots(&vm->heap, object).count > WIDEST_RESCAN ||
        cycle->rescans++ > vm->heap.live.objects)
        return false;
    count_hit(vm, object, because(REASON_RESCAN));
    tracer_rescan(&cycle->tracer, object);
    return true;
}

static void strong_write_barrier(Vm *vm, Ref object, uint32_t slot, Ref value) {
    Via stored = because_of_slot(REASON_STORED, object, slot);
    switch (vm->config.barrier) {
    case BARRIER_DIJKSTRA: shade(vm, value, stored); break;
    case BARRIER_STEELE:
        if (!try_rescan(vm, object, value)) shade(vm, value, stored);
        break;
    case BARRIER_YUASA:
        shade(vm, heap_strong_slots(&vm->heap, object).at[slot],
              because_of_slot(REASON_OVERWRITTEN, object, slot));
        shade(vm, value, stored);
        break;
    case BARRIER_NONE: break;
    }
}

/* While weak slots are being cleared, one is cleared early if the program is about to use it. */
static void clear_if_due(Vm *vm, Ref object) {
    Stage stage = cycle_of(vm)->stage;
    if (stage != CLEAR && stage != CLEAR_FOR_FINALIZERS) return;
    Ref *slots = heap_words(&vm->heap, object);
    if (!is_white(vm, slots[KEY] != NIL ? slots[KEY] : slots[VALUE])) return;
    slots[KEY] = slots[VALUE] = NIL;
    vm_log(vm, EVENT_CLEAR, object);
}

static void weak_read_barrier(Vm *vm, Ref object, uint32_t slot) {
    clear_if_due(vm, object);
    if (!barrier_is_on(vm)) return;
    shade(vm, heap_words(&vm->heap, object)[slot], because_of_slot(REASON_READ, object, slot));
}

/* The marker may have passed this object already, and a new key may keep its value. */
static void weak_write_barrier(Vm *vm, Ref object, uint32_t slot, Ref value) {
    shade(vm, value, because_of_slot(REASON_STORED, object, slot));
    shade(vm, heap_words(&vm->heap, object)[VALUE], because_of_slot(REASON_KEPT, object, VALUE));
}

static void slot_barrier(Vm *vm, Ref object, Ref *slot, Ref value) {
    if (is_weak(object) && is_mutator_running(vm)) clear_if_due(vm, object);
    if (!barrier_is_on(vm)) return;
    uint32_t index = (uint32_t)(slot - heap_slots(&vm->heap, object).at);
    if (is_weak(object))
        weak_write_barrier(vm, object, index, value);
    else
        strong_write_barrier(vm, object, index, value);
}

static void root_barrier(Vm *vm, const Ref *root, Ref value) {
    if (!barrier_is_on(vm)) return;
    if (vm->config.barrier == BARRIER_YUASA) shade(vm, *root, because(REASON_OVERWRITTEN));
    shade(vm, value, because(REASON_STORED));
}

/* ---- Allocation ---- */

static bool is_slice_due(const Vm *vm) {
    return cycle_of(vm)->debt >= vm->config.step;
}

/* Each allocation owes some work, so that a cycle ends before the heap has grown far. A whole graph
 * or a huge record owes many slices, and the next allocation waits for them. */
static void add_debt(Vm *vm, Ref object) {
    uint64_t pace = most(least(vm->config.step, PACE), LEAST_PACE);
    cycle_of(vm)->debt += pace * (1 + heap_cell_count(&vm->heap, object) / CELLS_AN_ALLOCATION);
    if (!is_slice_due(vm) || vm->step_due == AT_ONCE) return;
    vm->step_due = AT_ONCE;
    policy_update(vm);
}

/* It is never scanned, so what it holds is shaded now. */
static void blacken_new_object(Vm *vm, Ref object) {
    Tracer *tracer = &cycle_of(vm)->tracer;
    tracer_blacken(tracer, object, because(REASON_NEW));
    Slots slots = heap_slots(&vm->heap, object);
    for (uint32_t i = 0; i < slots.count; i++)
        tracer_shade(tracer, slots.at[i], because_of_slot(REASON_NEW_SLOT, object, i));
}

/* Where the sweep has passed already, a mark would outlast the cycle. */
static void hide_from_sweep(Vm *vm, Ref object) {
    Heap *heap = &vm->heap;
    if (cell_of(object) / GROUP_CELLS >= heap->unswept) set_bit(heap_marks(heap), cell_of(object));
    log_via(&vm->log, heap, EVENT_MARK, object, because(REASON_NEW));
    vm_log(vm, EVENT_SCANNED, object);
}

static void allocate_black(Vm *vm, Ref object) {
    if (!vm->in_cycle) return;
    add_debt(vm, object);
    if (barrier_is_on(vm))
        blacken_new_object(vm, object);
    else
        hide_from_sweep(vm, object);
}

/* ---- The cycle ---- */

static void begin_cycle(Vm *vm) {
    Cycle *cycle = cycle_of(vm);
    *cycle = (Cycle){.stage = MARK, .tracer = tracer_open(vm, FIRST_CELL)};
    cycle->tracer.flags_grey = vm->config.barrier == BARRIER_STEELE;
    tracer_begin_roots(&cycle->tracer);
    vm->in_cycle = true;
    log_phase(&vm->log, PHASE_MARK);
}

static void end_cycle(Vm *vm) {
    tracer_close(&cycle_of(vm)->tracer);
    cycle_of(vm)->stage = IDLE;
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
static void mark_from_black_garbage(Vm *vm) {
    Tracer *tracer = &cycle_of(vm)->tracer;
    Tracer spent = *tracer;
    Clock clock = pause_switch(vm, CLOCK_STOPPED);
    tracer->budget = NO_LIMIT;
    FOR_EACH_OBJECT(object, &vm->heap, FIRST_CELL) {
        Slots slots = heap_strong_slots(&vm->heap, object);
        for (uint32_t i = 0; !is_white(vm, object) && i < slots.count; i++)
            tracer_shade(tracer, slots.at[i], via_slot(object, i));
    }
    tracer_drain(tracer);
    tracer->budget = spent.budget;
    tracer->effort = spent.effort;
    tracer->other_work = spent.other_work;
    pause_switch(vm, clock);
}

static Status check_marks(Vm *vm) {
    if (!vm->config.verify) return STATUS_OK;
    if (vm->config.barrier != BARRIER_NONE)
        return verify_marks(vm, (Walk){0}, 0, "verify: marking");
    TRY(verify_marks(vm, (Walk){0}, 0, "with no write barrier, incremental marking"));
    mark_from_black_garbage(vm);
    return cycle_of(vm)->tracer.failed ? STATUS_NO_MEMORY : STATUS_OK;
}

/* From here on the survivors are the heap, and the sweep only catches up with that. */
static Status end_marking(Vm *vm) {
    TRY(check_marks(vm));
    INVARIANT(!heap_is_small(&vm->heap) || heap_has_no_black_to_white(&vm->heap));
    begin_sweep(vm, FIRST_CELL);
    vm->heap.live = cycle_of(vm)->tracer.survivors;
    vm->heap.unswept = 0;
    vm->finalizers.are_postponed = false;
    return STATUS_OK;
}

/* A group is one unit of work, and so is each object freed. */
static bool sweep_some(Vm *vm, Tracer *tracer) {
    Heap *heap = &vm->heap;
    pause_switch(vm, CLOCK_SWEEP);
    while ((heap->unswept = heap_next_group(heap, heap->unswept)) < heap->top) {
        if (tracer_budget_left(tracer) == 0) return false;
        Tally freed = {0};
        if (sweep_group(vm, heap->unswept, tracer_budget_left(tracer), &freed)) heap->unswept++;
        tracer->other_work += most(freed.objects, 1);
    }
    heap_rewind(heap, 0);
    return true;
}

/* Works on the present stage. If the budget lets it finish, moves on to the next. */
static Status advance(Vm *vm, Cycle *cycle) {
    Tracer *tracer = &cycle->tracer;
    switch (cycle->stage) {
    case IDLE: break;
    case MARK:
        if (!tracer_scan_roots(tracer)) break;
        /* A lost object must be reported before it can be taken for finalizable garbage. */
        if (vm->heap.finalizable_objects > 0) TRY(check_marks(vm));
        cycle->stage = QUEUE_FINALIZERS;
        break;
    case QUEUE_FINALIZERS:
        if (!queue_finalizers(tracer)) break;
        cycle->stage = vm->finalizers.are_postponed ? CLEAR_FOR_FINALIZERS : CLEAR;
        if (cycle->stage == CLEAR) TRY(end_marking(vm));
        break;
    case CLEAR_FOR_FINALIZERS:
        if (!clear_weak_slots(tracer)) break;
        tracer_begin_roots(tracer);
        cycle->stage = MARK_FOR_FINALIZERS;
        break;
    case MARK_FOR_FINALIZERS:
        if (!tracer_scan_roots(tracer)) break;
        TRY(end_marking(vm));
        cycle->stage = SWEEP;
        break;
    case CLEAR:
        if (clear_weak_slots(tracer)) cycle->stage = SWEEP;
        break;
    case SWEEP:
        if (sweep_some(vm, tracer)) cycle->stage = IDLE;
        break;
    }
    return tracer->failed ? STATUS_NO_MEMORY : STATUS_OK;
}

/* Goes on with the cycle until it ends or the budget does. */
static Status work(Vm *vm, uint64_t budget) {
    Cycle *cycle = cycle_of(vm);
    Tracer *tracer = &cycle->tracer;
    uint64_t bytes_before = tracer->survivors.bytes;
    tracer->budget = budget;
    tracer->effort = (Effort){.worklist_peak = tracer->grey_count}; /* not the barrier's marks */

    for (Stage last = IDLE; cycle->stage != last;) {
        last = cycle->stage;
        Status status = advance(vm, cycle);
        if (status == STATUS_OK) continue;
        abandon_cycle(vm);
        return status;
    }
    tracer_report(tracer);
    vm->pause.record.marked_bytes += tracer->survivors.bytes - bytes_before;
    if (cycle->stage != IDLE) return STATUS_OK;
    end_cycle(vm);
    log_phase(&vm->log, PHASE_IDLE);
    return STATUS_OK;
}

/* To give much memory back at once would be a long pause, so each slice after marking gives some,
 * and the next cycle's go on with any rest. That is timed. It has a budget of its own and is not
 * counted as work, so that no counter depends on the host's handles. */
static void give_some_memory_back(Vm *vm) {
    Budget budget = vm->config.step;
    pause_switch(vm, CLOCK_SWEEP);
    if (tracer_trim(&cycle_of(vm)->tracer, &budget)) trim_vm(vm, &budget);
}

static Status slice(Vm *vm) {
    if (!vm->in_cycle) begin_cycle(vm);
    TRY(work(vm, vm->config.step));
    if (!vm->in_cycle || cycle_of(vm)->stage >= CLEAR) give_some_memory_back(vm);
    vm->pause.record.ends_cycle = !vm->in_cycle;
    cycle_of(vm)->debt -= least(cycle_of(vm)->debt, vm->config.step);
    if (!is_slice_due(vm)) vm->step_due = NO_LIMIT;
    return STATUS_OK;
}

/* An object that a slice has marked may have died since, so a full collection starts afresh. A
 * cycle that is past MARK has begun to clear weak slots and to free, so it must be finished first.
 */
static Status collect(Vm *vm) {
    if (cycle_of(vm)->stage == MARK) {
        abandon_cycle(vm);
        log_via(&vm->log, &vm->heap, EVENT_ABANDON, NIL, because(REASON_RESTART));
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
