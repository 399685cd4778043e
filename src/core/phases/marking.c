/* The mark phase. It finds the roots, and the strategy does all the marking from them:
 *
 *   1. The VM's roots, and then the values that ephemerons keep.
 *   2. Each white object that has a finalizer becomes a root, and weak slots to white are cleared.
 *   3. Those new roots, and the values that ephemerons keep among what they lead to. */
#include "core/inspect/verify.h"
#include "core/phases/ephemerons.h"
#include "core/phases/hosted.h"
#include "core/phases/phases.h"
#include "core/phases/weak.h"

RootSet roots_into(Vm *vm, Cell from) {
    RootSet roots = root_set(&vm->roots);
    if (from == FIRST_CELL) return roots;
    skip_roots(&roots, SPAN_TABLE, vm->roots.old_roots);
    skip_roots(&roots, SPAN_STACK, vm->roots.old_entries);
    return roots;
}

RootSet roots_added_since(Vm *vm, size_t table_size) {
    RootSet roots = {.spans[SPAN_TABLE] = root_set(&vm->roots).spans[SPAN_TABLE]};
    skip_roots(&roots, SPAN_TABLE, table_size);
    return roots;
}

static Job blank_job(Vm *vm, Cell from) {
    return (Job){.heap = &vm->heap,
                 .max_depth = vm->config.max_depth,
                 .worklist = vm->config.worklist,
                 .threads = vm->config.threads,
                 .first_unmarked = from,
                 .scratch = &vm->scratch,
                 .thread_scratch = &vm->thread_scratch,
                 .log = &vm->log,
                 .error = &vm->error,
                 .other_work = &vm->pause.record.work};
}

/* A guess: there is as much garbage as the last pause found, in objects of the usual size. */
static uint64_t expected_cells(const Vm *vm, Cell from) {
    const Heap *heap = &vm->heap;
    uint64_t used = heap_used_cells(heap), kept = least(vm->ledger.totals.pauses, MAX_HISTORY);
    const PauseRecord *last = kept > 0 ? vm_history(vm, kept - 1) : NULL;
    uint64_t freed = last ? last->before - least(last->live, last->before) : 0;
    return used - least(used, from + freed * used / most(heap->live.objects, 1));
}

static bool host_marks(const Vm *vm) {
    return vm->config.strategy == STRATEGY_HOST;
}

/* A host's marker is promised one call for each collection, so `stack` takes the later jobs. */
static int built_in_strategy(const Vm *vm) {
    return host_marks(vm) ? strategy_named("stack") : vm->config.strategy;
}

static Status run_built_in(Vm *vm, Job *job) {
    int index = built_in_strategy(vm);
    return (vm->log.watched ? strategy_at_watched(index) : strategy_at(index))->mark(job);
}

static Status drop_marks_on_failure(Vm *vm, Cell from, Status status) {
    if (status != STATUS_OK) heap_unmark(&vm->heap, from);
    return status;
}

Status mark_from_roots(Vm *vm, Region region) {
    log_phase(&vm->log, vm->pause.record.kind == PAUSE_MINOR ? PHASE_MARK_YOUNG : PHASE_MARK);
    Job job = blank_job(vm, region.from);
    job.expected_cells = expected_cells(vm, region.from);
    job.roots = roots_into(vm, region.from);
    job.roots.spans[SPAN_REMEMBERED] = region.targets;
    job.roots.remembered_slots = region.slots;
    Status status = host_marks(vm) ? hosted_run(vm, &job) : run_built_in(vm, &job);
    if (status == STATUS_OK) pause_add_effort(vm, job.effort);
    return drop_marks_on_failure(vm, region.from, status);
}

static Status mark_through_ephemerons(Vm *vm, Cell from) {
    if (vm->heap.weak_objects == 0) return STATUS_OK;
    Job job = blank_job(vm, from);
    TRY(mark_ephemeron_values(built_in_strategy(vm), &job, &vm->pause.record.work));
    pause_add_effort(vm, job.effort);
    return STATUS_OK;
}

static Status mark_from_new_roots(Vm *vm, Cell from, size_t old_table_size) {
    Job job = blank_job(vm, from);
    job.roots = roots_added_since(vm, old_table_size);
    TRY(run_built_in(vm, &job));
    pause_add_effort(vm, job.effort);
    return mark_through_ephemerons(vm, from);
}

static Status mark_weakly_held(Vm *vm, Cell from) {
    size_t table_size = vm->roots.table_size;
    if (host_marks(vm)) vm_log(vm, EVENT_HANDOVER, NIL);
    TRY(mark_through_ephemerons(vm, from));
    TRY(queue_finalizers_and_clear(vm, from));
    if (vm->roots.table_size > table_size) TRY(mark_from_new_roots(vm, from, table_size));

    /* An ephemeron is one edge, however many passes it took: those count as other work. */
    if (vm->heap.weak_objects > 0)
        pause_add_effort(vm, (Effort){.edges = count_marked_ephemerons(&vm->heap, from)});
    return STATUS_OK;
}

Status finish_marking(Vm *vm, Cell from) {
    if (vm->heap.weak_objects == 0 && vm->heap.finalizable_objects == 0) return STATUS_OK;
    return drop_marks_on_failure(vm, from, mark_weakly_held(vm, from));
}

Status mark_phase(Vm *vm, Region region) {
    TRY(mark_from_roots(vm, region));
    TRY(finish_marking(vm, region.from));
    if (!vm->config.verify) return STATUS_OK;
    return drop_marks_on_failure(vm, region.from,
                                 verify_marks(vm, (Walk){0}, 0, "verify: marking"));
}
