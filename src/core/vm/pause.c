#include "core/vm/pause.h"

#include "core/vm/trim.h"
#include "core/vm/vm.h"

Clock pause_switch(Vm *vm, Clock clock) {
    Pause *pause = &vm->pause;
    Clock was = pause->clock;
    if (clock == was) return was;
    uint64_t now = now_ns();
    if (was == CLOCK_MARK) pause->record.mark_ns += now - pause->clock_since;
    if (was == CLOCK_SWEEP) pause->record.sweep_ns += now - pause->clock_since;
    pause->clock = clock;
    pause->clock_since = now;
    return was;
}

void pause_add_effort(Vm *vm, Effort effort) {
    add_effort(&vm->pause.record.effort, effort);
    vm->pause.record.work += effort.marked + effort.edges;
    vm->pause.cycle_work += effort.marked + effort.edges;
}

Status pause_begin(Vm *vm, PauseKind kind, Cause cause) {
    Pause *pause = &vm->pause;
    if (vm->log.watched) TRY(vm->host.before_pause(vm->host.context));
    TRY(ledger_reserve(&vm->ledger));
    ledger_note_peak(&vm->ledger, vm->heap.live);
    *pause = (Pause){
        .record = {.kind = kind,
                   .cause = cause,
                   .strategy = vm->config.strategy,
                   .ends_cycle = kind == PAUSE_FULL,
                   .before = vm->heap.live.objects},
        .before = vm->heap.live,
        .cells_before = heap_used_cells(&vm->heap),
        .handles_before = vm->heap.tracked_objects,
        .cycle_work = vm->in_cycle && kind == PAUSE_STEP ? pause->cycle_work : 0,
    };
    if (vm->log.watched)
        log_append(&vm->log, (Event){.type = EVENT_PAUSE, .detail = kind, .other = cause});
    pause_switch(vm, CLOCK_MARK);
    pause->record.start_ns = pause->clock_since - vm->ledger.created_ns;
    return STATUS_OK;
}

static void close_record(Vm *vm) {
    PauseRecord *record = &vm->pause.record;
    if (record->kind == PAUSE_FULL) trim_vm(vm, UNLIMITED_BUDGET);
    if (record->kind != PAUSE_STEP) log_phase(&vm->log, PHASE_IDLE);
    pause_switch(vm, CLOCK_STOPPED);
    record->space = vm_space_figures(vm);
    if (!vm->in_cycle) vm->finalizers.are_postponed = false;
    record->live = vm->heap.live.objects;
    record->live_bytes = vm->heap.live.bytes;
    if (record->ends_cycle) vm->next_threshold = policy_next_threshold(vm, vm->pause.cycle_work);
    policy_update(vm);
    ledger_add(&vm->ledger, record, vm->pause.before, vm->next_threshold);
}

static Status tell_host(Vm *vm) {
    Status status = vm->host.after_pause(vm->host.context, &vm->pause.record);
    ledger_amend_threshold(&vm->ledger, vm->next_threshold); /* a host's policy may have set it */
    return status;
}

Status pause_end(Vm *vm) {
    close_record(vm);
    return tell_host(vm);
}

Status pause_run(Vm *vm, PauseKind kind, Cause cause) {
    const Collector *collector = vm->collector;
    Status (*const work[])(Vm *) = {[PAUSE_FULL] = collector->collect,
                                    [PAUSE_MINOR] = collector->collect_minor,
                                    [PAUSE_STEP] = collector->slice};
    if (collector->pause_for) kind = collector->pause_for(vm, kind);
    while (!work[kind]) kind--;
    TRY(observe_before_pause(vm, kind));
    TRY(pause_begin(vm, kind, cause));
    Status status = work[kind](vm);
    if (status != STATUS_OK) {
        pause_switch(vm, CLOCK_STOPPED);
        log_via(&vm->log, &vm->heap, EVENT_ABANDON, NIL, because(REASON_FAILED));
        vm->finalizers.are_postponed = false;
        policy_update(vm);
        return status;
    }
    close_record(vm);
    TRY(observe_after_pause(vm));
    return tell_host(vm);
}

Status vm_pause(Vm *vm, PauseKind kind, PauseRecord *record) {
    TRY(pause_run(vm, kind, CAUSE_EXPLICIT));
    *record = vm->pause.record;
    return STATUS_OK;
}
