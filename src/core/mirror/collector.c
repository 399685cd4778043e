/* The Collector whose work the host does: its allocations and its pauses. */
#include "core/mirror/state.h"

const char *const routine_names[ROUTINES] = {"alloc", "collect", "minor", "write"};

/* ---- Calling the host ---- */

/* Reports the failure, if there is one. */
static Status status_of(Vm *vm) {
    const Mirror *mirror = mirror_of(vm);
    return is_sound(vm) ? STATUS_OK : mirror->host.report(mirror->host.context);
}

static void log_call(Vm *vm, const Call *call) {
    const int64_t *arguments = call->arguments;
    Step step = {.type = (StepType)(STEP_ALLOC + call->routine), .source_line = call->definition};
    if (call->routine == ROUTINE_ALLOC) step.count = (uint64_t)arguments[0];
    if (call->routine == ROUTINE_WRITE) {
        step.id = id_or_zero(&vm->heap, word_at(vm, arguments[0])->object);
        step.address = arguments[1];
        step.value = arguments[2];
    }
    append_step(vm, step);
}

/* An error often comes of having freed too much, and then that is the better thing to report. */
bool call_routine(Vm *vm, Call *call) {
    Mirror *mirror = mirror_of(vm);
    call->definition = mirror->definitions[call->routine];
    if (UNLIKELY(vm->log.watched)) log_call(vm, call);
    mirror->calls++;
    mirror->running = call->routine;
    bool returned = mirror->host.call(mirror->host.context, call);
    mirror->running = ROUTINES;
    if (!returned && is_sound(vm) && audit_frees(vm)) mirror->failure = FAILURE_ERROR;
    if (!is_sound(vm)) return false;
    LOG_STEP(vm, STEP_RETURN, .value = call->has_address ? call->address : 0);
    return true;
}

/* Comes before each allocation and each pause. */
static Status catch_up(Vm *vm) {
    return is_sound(vm) && deliver_stores(vm) ? STATUS_OK : status_of(vm);
}

/* ---- Pauses ---- */

static bool work_and_count(Vm *vm, Routine routine) {
    const Stats *totals = &vm->ledger.totals;
    PauseRecord *record = &vm->pause.record;
    uint64_t reads = totals->reads, writes = totals->writes;
    pause_switch(vm, CLOCK_MARK);
    bool sound = !mirror_of(vm)->has[routine] || call_routine(vm, &(Call){.routine = routine});
    pause_switch(vm, CLOCK_STOPPED);
    record->reads = totals->reads - reads;
    record->writes = totals->writes - writes;
    record->work = vm->pause.cycle_work = record->reads + record->writes;
    return sound;
}

/* The collector's marks are its own affair, so thrashing is judged by what is reachable. */
static void count_towards_thrashing(Vm *vm) {
    const Walk *walk = &mirror_of(vm)->walk;
    Tally reachable = {.objects = walk->count};
    for (size_t i = 0; i < walk->count; i++)
        reachable.bytes += heap_bytes(&vm->heap, walk_visit(walk, i)->object);
    vm->ledger.bytes_marked_when_full += weight_of(reachable);
}

/* The VM's clock stands still for the audits, so that no figure includes them. */
static Status run_pause(Vm *vm, Routine routine) {
    Mirror *mirror = mirror_of(vm);
    pause_switch(vm, CLOCK_STOPPED);
    uint64_t start = now_ns();
    mirror->in_pause = audit_before_pause(vm);
    if (mirror->in_pause && vm->pause.record.cause == CAUSE_HEAP_FULL) count_towards_thrashing(vm);
    ledger_leave_out(&vm->ledger, now_ns() - start);
    if (mirror->in_pause && work_and_count(vm, routine)) {
        start = now_ns();
        audit_after_pause(vm, routine);
        ledger_leave_out(&vm->ledger, now_ns() - start);
    }
    mirror->in_pause = false;
    return status_of(vm);
}

static Status collect(Vm *vm) {
    return run_pause(vm, ROUTINE_COLLECT);
}

static Status collect_minor(Vm *vm) {
    return run_pause(vm, ROUTINE_MINOR);
}

static PauseKind pause_for(const Vm *vm, PauseKind wanted) {
    return mirror_of(vm)->has[ROUTINE_MINOR] ? wanted : PAUSE_FULL;
}

/* ---- Allocation ---- */

/* Sets `granted` if the collector has room. */
static Status ask_for_words(Vm *vm, int64_t count) {
    Mirror *mirror = mirror_of(vm);
    Call call = {.routine = ROUTINE_ALLOC, .arguments = {count}};
    TRY(catch_up(vm));
    mirror->wanted = (uint64_t)count;
    if (call_routine(vm, &call) && audit_changes(vm, ROUTINE_ALLOC) && call.has_address &&
        check_room(vm, call.address, count, NIL, call.definition))
        mirror->granted = call.address;
    return status_of(vm);
}

Status find_words(Vm *vm, ObjectSize size) {
    const Mirror *mirror = mirror_of(vm);
    int64_t count = words_for(size.kind == KIND_PAIR ? 2 : size.slots, size.bytes);
    TRY(ask_for_words(vm, count));
    if (mirror->granted == 0 && mirror->has[ROUTINE_MINOR]) {
        TRY(pause_run(vm, PAUSE_MINOR, CAUSE_THRESHOLD));
        TRY(ask_for_words(vm, count));
    }
    if (mirror->granted == 0 && mirror->has[ROUTINE_COLLECT]) {
        TRY(policy_collect_full_heap(vm));
        TRY(ask_for_words(vm, count));
    }
    if (mirror->granted != 0) return STATUS_OK;
    return set_error(&vm->error, ERROR_OUT_OF_MEMORY, NO_OBJECT,
                     "out of memory: alloc(%" PRId64 ") returned nil, with %" PRIu64 " of %" PRId64
                     " words in use",
                     count, mirror->used, mirror->size);
}

/* Several objects get their words later, in adopt_objects. */
static Status make_room(Vm *vm, const Request *request) {
    bool is_single = request->total.objects == 1;
    ObjectSize size = request_size_at(request, 0);
    if (is_single && size.kind >= KIND_WEAK)
        return set_error(&vm->error, ERROR_LIMIT, NO_OBJECT,
                         "a collector in Lua has no weak references or ephemerons; use a built-in "
                         "collector");
    TRY(status_of(vm));
    TRY(policy_make_room(vm, request));
    return is_single ? find_words(vm, size) : STATUS_OK;
}

/* The true heap could not take an object, and the collector thinks that it exists. */
static void cancel(Vm *vm, const Request *request) {
    if (request->total.objects == 1) fail_for_memory(vm);
}

static uint64_t address_in_bytes(const Vm *vm, Ref object) {
    return (uint64_t)(address_of(vm, object) - 1) * WORD_BYTES;
}

static SpaceFigures figures(const Vm *vm) {
    return (SpaceFigures){.is_simulated = true, .occupied_bytes = mirror_of(vm)->used * WORD_BYTES};
}

/* ---- Beginning and end ---- */

static Status before_pause(Vm *vm, PauseKind kind) {
    (void)kind;
    return catch_up(vm);
}

/* The mirror observes the true graph. Its audits take the place of `verify`, which would expect
 * every pause to be exact. */
static Status open_collector(Vm *vm) {
    static const Barrier stores = {.after_allocation = note_first_values,
                                   .before_slot_write = note_slot_store,
                                   .before_root_write = note_root_store};
    static const Observer observer = {
        .barrier = &stores, .before_pause = before_pause, .is_abandoned = was_garbage_at_pause};
    vm_add_observer(vm, &observer);
    vm->config.verify = false;
    return STATUS_OK;
}

Status mirror_open(Vm *vm, MirrorHost host) {
    Mirror *mirror = mirror_of(vm);
    uint64_t bytes = vm->config.heap_size;
    if (bytes == 0)
        return set_error(&vm->error, ERROR_LIMIT, NO_OBJECT,
                         "a collector in Lua needs a heap_size, such as 64000 bytes");
    if (bytes > MAX_MIRROR_BYTES)
        return set_error(&vm->error, ERROR_LIMIT, NO_OBJECT,
                         "a collector in Lua needs a heap_size of at most %" PRIu64 " bytes",
                         MAX_MIRROR_BYTES);
    vm->heap.unswept = 0; /* so that in every group, an unmarked object counts as freed */
    size_t size = bytes / WORD_BYTES;
    *mirror = (Mirror){.host = host, .running = ROUTINES, .size = (int64_t)size};
    bool opened = buffer_resize(&mirror->words, (size + 1) * sizeof(Word)) &&
                  buffer_resize(&mirror->starts, (size / 64 + 1) * sizeof(uint64_t));
    return opened ? STATUS_OK : STATUS_NO_MEMORY;
}

void mirror_define(Vm *vm, Routine routine, SourceLine definition) {
    mirror_of(vm)->has[routine] = true;
    mirror_of(vm)->definitions[routine] = definition;
    if (routine == ROUTINE_WRITE) vm->frees_at_once = true; /* for all we know */
}

static void close_collector(Vm *vm) {
    Mirror *mirror = mirror_of(vm);
    Buffer *buffers[] = {&mirror->words,
                         &mirror->starts,
                         &mirror->root_words.items,
                         &mirror->spare_roots.items,
                         &mirror->stack_addresses,
                         &mirror->table_addresses,
                         &mirror->stores.items,
                         &mirror->temporary_roots.items,
                         &mirror->spoiled.items,
                         &mirror->chain.links,
                         &mirror->steps.items};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) buffer_free(buffers[i]);
    walk_free(&mirror->walk);
}

const Collector host_collector = {
    .choice = {"lua", "A collector written in Lua"},
    .state_size = sizeof(Mirror),
    .side_size = sizeof(Note),
    .open = open_collector,
    .close = close_collector,
    .collect = collect,
    .collect_minor = collect_minor,
    .pause_for = pause_for,
    .placement = &(const Placement){.make_room = make_room,
                                    .place = place_object,
                                    .adopt = adopt_objects,
                                    .cancel = cancel,
                                    .address = address_in_bytes,
                                    .figures = figures},
};
