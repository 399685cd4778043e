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

RootSet roots_into(Vm *vm, Scope scope) {
    RootSet roots = root_set(&vm->roots);
    if (!scope.is_minor) return roots;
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
static uint64_t expected_cells(const Vm *vm, Scope scope) {
    const Heap *heap = &vm->heap;
    uint64_t used = heap_used_cells(heap), kept = least(vm->ledger.totals.pauses, MAX_HISTORY);
    const PauseRecord *last = kept > 0 ? vm_history(vm, kept - 1) : NULL;
    uint64_t freed = last ? last->before - least(last->live, last->before) : 0;
    return used -
           least(used, FIRST_CELL + scope.old_cells + freed * used / most(heap->live.objects, 1));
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
    if (status != STATUS_OK) heap_reset_marks(&vm->heap, from);
    return status;
}

RootSet begin_marking_scope(Vm *vm, Scope scope) {
    log_phase(&vm->log, scope.is_minor ? PHASE_MARK_YOUNG : PHASE_MARK);
    if (vm->generations && !scope.is_minor) heap_unmark(&vm->heap);
    RootSet roots = roots_into(vm, scope);
    roots.spans[SPAN_REMEMBERED] = scope.targets;
    roots.remembered_slots = scope.slots;
    return roots;
}

Status mark_from_roots(Vm *vm, Scope scope) {
    Job job = blank_job(vm, scope.from);
    job.expected_cells = expected_cells(vm, scope);
    job.roots = begin_marking_scope(vm, scope);
    Status status = host_marks(vm) ? hosted_run(vm, &job) : run_built_in(vm, &job);
    if (status == STATUS_OK) pause_add_effort(vm, job.effort);
    return drop_marks_on_failure(vm, scope.from, status);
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

static uint64_t count_surviving_ephemerons(const Heap *heap, Scope scope) {
    uint64_t count = 0;
    FOR_EACH_GROUP_IN(group, heap, scope) {
        uint64_t survivors = judged_in(heap, scope, group) & heap_marks(heap)[group];
        count += count_bits(survivors & heap_group(heap, group)->starts[KIND_EPHEMERON]);
    }
    return count;
}

static Status mark_weakly_held(Vm *vm, Scope scope) {
    Cell from = scope.from;
    size_t table_size = vm->roots.table_size;
    if (host_marks(vm)) vm_log(vm, EVENT_HANDOVER, NIL);
    TRY(mark_through_ephemerons(vm, from));
    TRY(queue_finalizers_and_clear(vm, from));
    if (vm->roots.table_size > table_size) TRY(mark_from_new_roots(vm, from, table_size));

    /* An ephemeron is one edge, however many passes it took: those count as other work. */
    if (vm->heap.weak_objects > 0)
        pause_add_effort(vm, (Effort){.edges = count_surviving_ephemerons(&vm->heap, scope)});
    return STATUS_OK;
}

Status finish_marking(Vm *vm, Scope scope) {
    if (vm->heap.weak_objects == 0 && vm->heap.finalizable_objects == 0) return STATUS_OK;
    return drop_marks_on_failure(vm, scope.from, mark_weakly_held(vm, scope));
}

Status check_marking(Vm *vm, Scope scope) {
    if (!vm->config.verify) return STATUS_OK;
    return drop_marks_on_failure(vm, scope.from, verify_marks(vm, (Walk){0}, 0, "verify: marking"));
}

Status mark_phase(Vm *vm, Scope scope) {
    TRY(mark_from_roots(vm, scope));
    TRY(finish_marking(vm, scope));
    return check_marking(vm, scope);
}
