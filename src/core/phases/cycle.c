#include "core/phases/cycle.h"

#include "core/base/invariant.h"
#include "core/inspect/verify.h"
#include "core/phases/phases.h"
#include "core/phases/weak.h"
#include "core/vm/trim.h"

enum {
    PACE = 20,      /* units of work for each allocation: the heap grows by a sixth in a cycle */
    LEAST_PACE = 4, /* with fewer, the slices would never catch up */
    CELLS_AN_ALLOCATION = 8, /* a wide record counts as one more for each so many of its cells */
};

static void close_cycle(void *cycle) {
    tracer_close(&((Cycle *)cycle)->tracer);
}

bool open_cycle(Vm *vm, const Barrier *barrier) {
    static const PartKind kind = {sizeof(Cycle), close_cycle};
    vm->cycle = vm_add_part(vm, &kind);
    if (vm->cycle) vm->cycle->barrier = barrier;
    return vm->cycle != NULL;
}

/* ---- Pacing ---- */

static bool is_slice_due(const Vm *vm) {
    return vm->cycle->debt >= vm->config.step;
}

static uint64_t pace_of(const Vm *vm) {
    return most(least(vm->config.step, PACE), LEAST_PACE);
}

uint64_t allocations_worth(const Vm *vm, Ref object) {
    return 1 + heap_cell_count(&vm->heap, object) / CELLS_AN_ALLOCATION;
}

uint64_t allocations_until_slice(const Vm *vm) {
    if (is_slice_due(vm)) return NO_LIMIT; /* the policy has put it off */
    return (vm->config.step - vm->cycle->debt + pace_of(vm) - 1) / pace_of(vm);
}

/* A whole graph or a huge record owes many slices, and the next allocation waits for them. */
void add_debt(Vm *vm, uint64_t allocations) {
    vm->cycle->debt += pace_of(vm) * allocations;
    if (!is_slice_due(vm) || vm->step_due == AT_ONCE) return;
    vm->step_due = AT_ONCE;
    policy_update(vm);
}

/* ---- The cycle ---- */

static void begin_cycle(Vm *vm) {
    Cycle *cycle = vm->cycle;
    if (vm->generations) heap_unmark(&vm->heap);
    *cycle = (Cycle){
        .barrier = cycle->barrier, .stage = STAGE_MARK, .tracer = tracer_open(vm, FIRST_CELL)};
    cycle->tracer.flags_grey = vm->config.barrier == BARRIER_STEELE;
    tracer_begin_roots(&cycle->tracer);
    vm->in_cycle = true;
    vm_add_barrier(vm, cycle->barrier);
    log_phase(&vm->log, PHASE_MARK);
}

static void end_cycle(Vm *vm) {
    tracer_close(&vm->cycle->tracer);
    vm->cycle->stage = STAGE_IDLE;
    vm->heap.unswept = ALL_SWEPT;
    vm->in_cycle = false;
    vm_remove_barrier(vm, vm->cycle->barrier);
    vm->step_due = NO_LIMIT;
}

static void abandon_cycle(Vm *vm) {
    heap_reset_marks(&vm->heap, 0);
    end_cycle(vm);
}

/* With no barrier, black garbage may point at white garbage even when nothing was lost. A handle
 * can still lead there, so it must not be left dangling. */
static void mark_from_black_garbage(Vm *vm) {
    Tracer *tracer = &vm->cycle->tracer;
    Tracer spent = *tracer;
    Clock clock = pause_switch(vm, CLOCK_STOPPED);
    tracer->budget = NO_LIMIT;
    FOR_EACH_OBJECT(object, &vm->heap, FIRST_CELL) {
        Slots slots = heap_strong_slots(&vm->heap, object);
        for (uint32_t i = 0; heap_is_marked(&vm->heap, object) && i < slots.count; i++)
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
    return vm->cycle->tracer.failed ? STATUS_NO_MEMORY : STATUS_OK;
}

/* From here on the survivors are the heap, and the sweep only catches up with that. */
static Status end_marking(Vm *vm) {
    TRY(check_marks(vm));
    INVARIANT(!heap_is_small(&vm->heap) || heap_has_no_black_to_white(&vm->heap));
    begin_sweep(vm, WHOLE_HEAP);
    vm->heap.live = vm->cycle->tracer.survivors;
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
    case STAGE_IDLE: break;
    case STAGE_MARK:
        if (!tracer_scan_roots(tracer)) break;
        /* A lost object must be reported before it can be taken for finalizable garbage. */
        if (vm->heap.finalizable_objects > 0) TRY(check_marks(vm));
        cycle->stage = STAGE_QUEUE_FINALIZERS;
        break;
    case STAGE_QUEUE_FINALIZERS:
        if (!queue_finalizers(tracer)) break;
        cycle->stage = vm->finalizers.are_postponed ? STAGE_CLEAR_FOR_FINALIZERS : STAGE_CLEAR;
        if (cycle->stage == STAGE_CLEAR) TRY(end_marking(vm));
        break;
    case STAGE_CLEAR_FOR_FINALIZERS:
        if (!clear_weak_slots(tracer)) break;
        tracer_begin_roots(tracer);
        cycle->stage = STAGE_MARK_FOR_FINALIZERS;
        break;
    case STAGE_MARK_FOR_FINALIZERS:
        if (!tracer_scan_roots(tracer)) break;
        TRY(end_marking(vm));
        cycle->stage = STAGE_SWEEP;
        break;
    case STAGE_CLEAR:
        if (clear_weak_slots(tracer)) cycle->stage = STAGE_SWEEP;
        break;
    case STAGE_SWEEP:
        if (sweep_some(vm, tracer)) cycle->stage = STAGE_IDLE;
        break;
    }
    return tracer->failed ? STATUS_NO_MEMORY : STATUS_OK;
}

/* Goes on with the cycle until it ends or the budget does. */
static Status work(Vm *vm, uint64_t budget) {
    Cycle *cycle = vm->cycle;
    Tracer *tracer = &cycle->tracer;
    uint64_t bytes_before = tracer->survivors.bytes;
    tracer->budget = budget;
    tracer->effort = (Effort){.worklist_peak = tracer->grey_count}; /* not the barrier's marks */

    for (Stage last = STAGE_IDLE; cycle->stage != last;) {
        last = cycle->stage;
        Status status = advance(vm, cycle);
        if (status == STATUS_OK) continue;
        abandon_cycle(vm);
        return status;
    }
    tracer_report(tracer);
    vm->pause.record.marked_bytes += tracer->survivors.bytes - bytes_before;
    if (cycle->stage != STAGE_IDLE) return STATUS_OK;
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
    if (tracer_trim(&vm->cycle->tracer, &budget)) trim_vm(vm, &budget);
}

Status run_slice(Vm *vm) {
    if (!vm->in_cycle) begin_cycle(vm);
    TRY(work(vm, vm->config.step));
    if (!vm->in_cycle || vm->cycle->stage >= STAGE_CLEAR) give_some_memory_back(vm);
    vm->pause.record.ends_cycle = !vm->in_cycle;
    vm->cycle->debt -= least(vm->cycle->debt, vm->config.step);
    if (!is_slice_due(vm)) vm->step_due = NO_LIMIT;
    return STATUS_OK;
}

/* An object that a slice has marked may have died since, so a full collection starts afresh. A
 * cycle that is past marking has begun to clear weak slots and to free, so it must be finished
 * first.
 */
Status settle_cycle(Vm *vm) {
    vm->ledger.totals.fallbacks += vm->in_cycle && vm->pause.record.cause == CAUSE_HEAP_FULL;
    if (vm->cycle->stage == STAGE_MARK) {
        abandon_cycle(vm);
        log_via(&vm->log, &vm->heap, EVENT_ABANDON, NIL, because(REASON_RESTART));
    }
    if (vm->in_cycle) TRY(work(vm, NO_LIMIT));
    pause_switch(vm, CLOCK_MARK);
    vm->step_due = NO_LIMIT;
    return STATUS_OK;
}
