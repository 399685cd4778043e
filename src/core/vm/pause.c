#include "core/vm/pause.h"

#include "core/inspect/verify.h"
#include "core/vm/policy.h"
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
    pause_switch(vm, CLOCK_MARK);
    pause->record.start_ns = pause->clock_since - vm->ledger.created_ns;
    return STATUS_OK;
}

/* The size that the heap will reach before the next cycle, as a share of its size before this
 * pause. Whoever collects by hand has not said that the heap will fill again. */
static double expected_share(const Vm *vm) {
    double expected = (double)in_units(vm, vm->heap.live) * vm->config.growth;
    if (vm->pause.record.cause != CAUSE_EXPLICIT) {
        uint64_t next = least(policy_next_threshold(vm, vm->pause.cycle_work), vm->config.max_heap);
        if ((double)next > expected) expected = (double)next;
    }
    return expected / (double)most(in_units(vm, vm->pause.before), 1);
}

static uint64_t scaled(uint64_t count, double share) {
    double product = (double)most(count, 1) * share;
    return product < (double)MAX_CELLS ? (uint64_t)product : MAX_CELLS;
}

void pause_trim(Vm *vm, Heap *heap) {
    double share = expected_share(vm);
    heap_trim(heap, scaled(vm->pause.cells_before, share));
    handles_trim(heap, scaled(vm->pause.handles_before, share));
}

static void give_memory_back(Vm *vm) {
    pause_trim(vm, &vm->heap);
    roots_trim(&vm->roots);
    size_t used = vm->pause.record.effort.scratch_bytes;
    block_trim(&vm->scratch, used);
    for (size_t i = 0; i < vm->thread_scratch.size / sizeof(Block); i++)
        block_trim((Block *)vm->thread_scratch.data + i, used);
}

static void close_record(Vm *vm) {
    PauseRecord *record = &vm->pause.record;
    if (record->ends_cycle) give_memory_back(vm);
    pause_switch(vm, CLOCK_STOPPED);
    record->live = vm->heap.live.objects;
    record->live_bytes = vm->heap.live.bytes;
    if (record->ends_cycle) vm->next_threshold = policy_next_threshold(vm, vm->pause.cycle_work);
    policy_update(vm);
    ledger_add(&vm->ledger, record, vm->pause.before, vm->next_threshold);
}

static Status tell_host(Vm *vm) {
    Status status = vm->host.after_pause(vm->host.context, &vm->pause.record);
    ledger_amend_threshold(&vm->ledger, vm->next_threshold); /* the host's policy has spoken */
    return status;
}

Status pause_end(Vm *vm) {
    close_record(vm);
    return tell_host(vm);
}

Status pause_run(Vm *vm, PauseKind kind, Cause cause) {
    const Collector *collector = &vm->collector;
    Status (*const work[])(Vm *) = {[PAUSE_FULL] = collector->collect,
                                    [PAUSE_MINOR] = collector->collect_minor,
                                    [PAUSE_STEP] = collector->slice};
    while (!work[kind]) kind--;
    if (collector->before_pause) TRY(collector->before_pause(vm));

    /* A walk for each slice would make a cycle quadratic; its marks are checked when they end. */
    Census census = {0};
    bool compares = vm->config.verify && kind != PAUSE_STEP;
    if (compares) TRY(take_census(vm, &census));

    TRY(pause_begin(vm, kind, cause));
    Status status = work[kind](vm);
    if (status != STATUS_OK) {
        pause_switch(vm, CLOCK_STOPPED);
        vm_log(vm, EVENT_ABANDON, NIL);
        vm->finalizers.held = false;
        policy_update(vm);
        return status;
    }
    close_record(vm);
    if (compares || (vm->config.verify && vm->pause.record.ends_cycle)) TRY(verify_heap(vm));
    if (compares) TRY(verify_survivors(vm, census, kind == PAUSE_FULL));
    return tell_host(vm);
}

Status vm_pause(Vm *vm, PauseKind kind, PauseRecord *record) {
    TRY(pause_run(vm, kind, CAUSE_EXPLICIT));
    *record = vm->pause.record;
    return STATUS_OK;
}
