/* The mark phase: a strategy for the strong slots, and the tracer for all that is weak. */
#include "core/inspect/verify.h"
#include "core/mark/strategies.h"
#include "core/phases/phases.h"
#include "core/phases/tracer.h"

static void skip(Span *span, size_t count) {
    if (count > 0) *span = (Span){span->refs + count, span->count - count};
}

RootSet roots_into(Vm *vm, Cell from) {
    RootSet roots = root_set(&vm->roots);
    if (from == FIRST_CELL) return roots;
    skip(&roots.spans[SPAN_TABLE], vm->roots.old_roots);
    skip(&roots.spans[SPAN_STACK], vm->roots.old_entries);
    return roots;
}

Status run_strategy(Vm *vm, Cell from, Span remembered) {
    Job job = {.vm = vm,
               .heap = &vm->heap,
               .config = &vm->config,
               .roots = roots_into(vm, from),
               .first_unmarked = from,
               .scratch = &vm->scratch,
               .thread_scratch = &vm->thread_scratch,
               .log = &vm->log};
    job.roots.spans[SPAN_REMEMBERED] = remembered;
    int index = vm->config.strategy;
    Status status = (vm->log.watched ? strategy_at_watched(index) : strategy_at(index))->mark(&job);
    if (status == STATUS_OK)
        pause_add_effort(vm, job.effort);
    else
        heap_unmark(&vm->heap, from);
    return status;
}

Status mark_phase(Vm *vm, Cell from, Span remembered) {
    TRY(run_strategy(vm, from, remembered));
    Tracer tracer = tracer_open(vm, from);
    Status status = tracer_finish(&tracer);
    tracer_close(&tracer);
    if (status == STATUS_OK && vm->config.verify)
        status = verify_marks(vm, (Walk){0}, 0, "verify: marking");
    if (status != STATUS_OK) heap_unmark(&vm->heap, from);
    return status;
}
