/* generational: most objects die young, so mostly collect only the young.
 *
 * The old generation is the bottom of the heap, and the nursery is all that lies above it. A minor
 * collection marks the nursery, slides its survivors down to the old objects, and moves the
 * boundary past them. Unless it is given a size, the nursery is all the free room, as in Appel's
 * collector: it shrinks as the old generation grows, until a full collection is due.
 *
 * Invariant: every old slot that holds a young object is in the remembered set, whose slots are
 *            roots for a minor collection. The write barrier sees to it.
 * Time:      a minor collection visits the young survivors and the remembered slots, and no more.
 * Space:     that of mark-compact, the remembered set, and the old garbage. */
#include <inttypes.h>

#include "core/barrier/barriers.h"
#include "core/phases/generations.h"
#include "core/space/spaces.h"

typedef struct State {
    Space *space;            /* NULL without `heap_size` */
    uint64_t old_after_full; /* the bytes that were occupied */
    bool has_taken_half;     /* of the rest of `heap_size`, with old objects */
} State;

static State *state_of(const Vm *vm) {
    return vm->collector_state.data;
}

/* ---- When to collect ---- */

static void schedule_minor(Vm *vm) {
    const Config *config = &vm->config;
    if (config->nursery > 0) vm->step_due = vm->heap.live.objects + config->nursery;
    if (config->nursery_size > 0) vm->step_due_bytes = vm->heap.live.bytes + config->nursery_size;
}

static void weigh_old_generation(State *state, bool is_after_full) {
    uint64_t old = state->space->occupied;
    if (is_after_full) state->old_after_full = old;
    state->has_taken_half =
        old - state->old_after_full > (state->space->range.end - state->old_after_full) / 2;
}

static Status relieve(Vm *vm, Shortage *shortage) {
    bool takes_all_room = vm->config.nursery == 0 && vm->config.nursery_size == 0;
    if (takes_all_room && !state_of(vm)->has_taken_half && !have_old_objects_taken_half(vm))
        TRY(collect_for(vm, shortage, PAUSE_MINOR));
    return collect_for(vm, shortage, PAUSE_FULL);
}

/* ---- Collections ---- */

/* Sliding keeps the order, so the young survivors end up as the last so many objects. */
static void log_promotions(Vm *vm, uint64_t count) {
    uint64_t earlier = vm->heap.live.objects - count;
    FOR_EACH_OBJECT(object, &vm->heap, FIRST_CELL) {
        if (earlier > 0)
            earlier--;
        else
            vm_log(vm, EVENT_PROMOTE, object);
    }
}

static Status collect_scope(Vm *vm, Scope scope) {
    State *state = state_of(vm);
    TRY(reserve_for_sliding(vm, scope));
    TRY(mark_phase(vm, scope));
    sweep_phase(vm, scope);

    Tally young = forget_ages(vm, scope);
    slide_phase(vm, scope, state->space);
    make_all_old(vm, scope);
    vm->pause.record.promoted_bytes = young.bytes;
    if (vm->log.watched) log_promotions(vm, young.objects);
    end_generation(vm, scope);

    schedule_minor(vm);
    if (state->space) weigh_old_generation(state, !scope.is_minor);
    return STATUS_OK;
}

static Status collect_minor(Vm *vm) {
    Scope young;
    TRY(begin_minor(vm, &young));
    pause_add_effort(vm, (Effort){.edges = young.targets.count});
    return collect_scope(vm, young);
}

static Status collect(Vm *vm) {
    return collect_scope(vm, WHOLE_HEAP);
}

static Status open_parts(Vm *vm) {
    const Config *config = &vm->config;
    if (config->heap_size > 0 && config->nursery_size >= config->heap_size)
        return set_error(&vm->error, ERROR_OUT_OF_MEMORY, NO_OBJECT,
                         "a nursery_size of %" PRIu64
                         " leaves the old space no room in a heap_size of %" PRIu64,
                         config->nursery_size, config->heap_size);
    TRY(vm_add_space_if_sized(vm, &bump_space));
    state_of(vm)->space = vm->spaces.list[0];
    schedule_minor(vm);
    return add_remembering_barrier(vm) ? STATUS_OK : STATUS_NO_MEMORY;
}

const Collector generational_collector = {
    .choice = {"generational", "Collects a nursery often and the whole heap seldom"},
    .traits = {.moves = true,
               .compacts = true,
               .generations = true,
               .barriers = REMEMBERING_CHOICES,
               .options = {"nursery", "nursery_size", "barrier"}},
    .state_size = sizeof(State),
    .open = open_parts,
    .collect = collect,
    .collect_minor = collect_minor,
    .relieve = relieve,
};
