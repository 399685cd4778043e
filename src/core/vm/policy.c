#include "core/vm/policy.h"

#include <inttypes.h>
#include <math.h>

#include "core/vm/vm.h"

const Choice *policy_choice(int index) {
    static const Choice policies[] = {
        [POLICY_GROW] = {"grow", "Collect when the heap has grown by a factor of `growth`"},
        [POLICY_FIXED] = {"fixed", "Collect whenever the heap reaches `threshold`"},
        [POLICY_INTERVAL] = {"interval", "Collect when the heap has grown by `threshold`"},
        [POLICY_MANUAL] = {"manual", "Collect only on request, or when the heap is full"},
        [POLICY_SQRT] = {"sqrt", "Leave headroom in proportion to the root of a collection's cost"},
    };
    return (size_t)index < COUNT_OF(policies) ? &policies[index] : NULL;
}

const Choice *unit_choice(int index) {
    static const Choice units[] = {
        [UNIT_OBJECTS] = {"objects", "`max_heap` and `threshold` count objects"},
        [UNIT_BYTES] = {"bytes", "`max_heap` and `threshold` count simulated bytes"},
    };
    return (size_t)index < COUNT_OF(units) ? &units[index] : NULL;
}

uint64_t in_units(const Vm *vm, Tally size) {
    return vm->config.unit == UNIT_BYTES ? size.bytes : size.objects;
}

static uint64_t round_down(double count) {
    return count < 0x1p63 ? (uint64_t)count : INT64_MAX;
}

/* Kirisame, Shenoy and Panchekha: a cycle that costs `work` and comes every `headroom` units of
 * allocation wastes least time and memory together when headroom grows as the root of work. */
static uint64_t square_root_headroom(const Vm *vm, uint64_t work) {
    Tally live = vm->heap.live;
    double units_an_object = (double)most(in_units(vm, live), 1) / (double)most(live.objects, 1);
    return round_down(sqrt((double)vm->config.threshold * (double)work * units_an_object));
}

uint64_t policy_next_threshold(const Vm *vm, uint64_t work) {
    uint64_t threshold = vm->config.threshold, live = in_units(vm, vm->heap.live);
    if (vm->config.policy == POLICY_HOST) return vm->next_threshold;
    if (vm->config.policy == POLICY_MANUAL || threshold == NO_LIMIT) return NO_LIMIT;
    switch (vm->config.policy) {
    case POLICY_GROW: return most(threshold, round_down((double)live * vm->config.growth));
    case POLICY_INTERVAL: return least(live + threshold, INT64_MAX);
    case POLICY_SQRT:
        return least(most(threshold, live + square_root_headroom(vm, work)), INT64_MAX);
    default: return threshold;
    }
}

static uint64_t threshold_in_force(const Vm *vm) {
    return vm->in_cycle ? NO_LIMIT : vm->next_threshold;
}

bool is_at_threshold(const Vm *vm) {
    return in_units(vm, vm->heap.live) >= threshold_in_force(vm);
}

static Tally step_in_force(const Vm *vm) {
    if (vm->config.policy == POLICY_MANUAL) return (Tally){NO_LIMIT, NO_LIMIT};
    return (Tally){vm->step_due, vm->step_due_bytes};
}

void policy_update(Vm *vm) {
    uint64_t limit = least(threshold_in_force(vm), vm->config.max_heap);
    bool bytes = vm->config.unit == UNIT_BYTES;
    vm->pause_limit.bytes =
        least(least(bytes ? limit : NO_LIMIT, MAX_HEAP_BYTES), step_in_force(vm).bytes);
    vm->pause_limit.objects = least(bytes ? NO_LIMIT : limit, step_in_force(vm).objects);
    if (vm->config.stress || vm->collector->placement) vm->pause_limit.objects = 0;
}

void vm_set_next_threshold(Vm *vm, uint64_t threshold) {
    vm->next_threshold = vm->config.policy == POLICY_MANUAL ? NO_LIMIT : threshold;
    policy_update(vm);
}

void vm_set_threshold(Vm *vm, uint64_t threshold) {
    vm->config.threshold = threshold;
    vm_set_next_threshold(vm, threshold);
}

uint64_t vm_next_threshold(const Vm *vm) {
    return vm->next_threshold;
}

void vm_limit_thrashing(Vm *vm, uint64_t factor) {
    vm->thrashing_factor = factor;
}

static Status check_for_thrashing(Vm *vm) {
    uint64_t factor = vm->thrashing_factor;
    uint64_t allocated = weight_of((Tally){vm->last_id, vm->allocated_bytes});
    if (factor == 0 || vm->ledger.bytes_marked_when_full / factor <= allocated) return STATUS_OK;
    return set_error(&vm->error, ERROR_THRASHING, NO_OBJECT,
                     "thrashing: collections for a full heap have marked over %" PRIu64
                     " times the bytes allocated",
                     factor);
}

Status policy_collect_full_heap(Vm *vm) {
    TRY(pause_run(vm, PAUSE_FULL, CAUSE_HEAP_FULL));
    return check_for_thrashing(vm);
}

/* ---- Making room ---- */

static bool has_room(const Vm *vm, Tally wanted) {
    return in_units(vm, vm->heap.live) + in_units(vm, wanted) <= vm->config.max_heap &&
           wanted.bytes <= MAX_HEAP_BYTES - vm->heap.live.bytes;
}

static Status try_to_fit(Vm *vm, Shortage *shortage) {
    shortage->space = NULL;
    if (!has_room(vm, shortage->request->total)) return STATUS_OK;
    TRY(spaces_take(vm, shortage->request));
    shortage->space = vm->spaces.full;
    shortage->is_over = !shortage->space;
    return STATUS_OK;
}

Status collect_for(Vm *vm, Shortage *shortage, PauseKind kind) {
    if (shortage->is_over) return STATUS_OK;
    TRY(pause_run(vm, kind, shortage->cause));
    if (shortage->cause == CAUSE_HEAP_FULL)
        TRY(check_for_thrashing(vm));
    else if (kind != PAUSE_FULL && is_at_threshold(vm))
        return STATUS_OK;
    shortage->cause = CAUSE_HEAP_FULL;
    return try_to_fit(vm, shortage);
}

static bool is_step_due(Vm *vm, Tally wanted) {
    FOR_EACH_SPACE(space, vm) {
        if (space->occupied < space->alarm) continue;
        space->alarm = NO_LIMIT;
        vm->step_due = AT_ONCE;
        policy_update(vm);
    }
    Tally live = vm->heap.live, due = step_in_force(vm);
    return is_at_threshold(vm) || live.objects >= due.objects ||
           live.bytes + wanted.bytes > due.bytes;
}

/* If the objects do not fit, a collection must come in any case, and then no small pause does. */
static Status run_steps_if_they_fit(Vm *vm, const Request *request) {
    Shortage trial = {.request = request};
    TRY(try_to_fit(vm, &trial));
    if (!trial.is_over) return STATUS_OK;
    spaces_cancel(vm);
    do TRY(pause_run(vm, PAUSE_STEP, CAUSE_THRESHOLD));
    while (vm->step_due == AT_ONCE);
    return STATUS_OK;
}

static Status refuse_for_max_heap(Vm *vm, Tally wanted) {
    if (wanted.bytes > MAX_HEAP_BYTES - vm->heap.live.bytes)
        return set_error(&vm->error, ERROR_OUT_OF_MEMORY, NO_OBJECT,
                         "out of memory: a heap holds at most 2^62 simulated bytes");
    return set_error(&vm->error, ERROR_OUT_OF_MEMORY, NO_OBJECT,
                     "out of memory: max_heap is %" PRIu64 " %s; %" PRIu64
                     " survived a collection, and this call needs %" PRIu64 " more",
                     vm->config.max_heap, unit_choice((int)vm->config.unit)->name,
                     in_units(vm, vm->heap.live), in_units(vm, wanted));
}

Status policy_make_room(Vm *vm, const Request *request) {
    Shortage shortage = {.request = request, .cause = CAUSE_HEAP_FULL};
    uint64_t pauses = vm->ledger.totals.pauses;
    if (vm->config.stress)
        TRY(pause_run(vm, PAUSE_FULL, CAUSE_STRESS));
    else if (is_at_threshold(vm) && !vm->collector->slice)
        shortage.cause = CAUSE_THRESHOLD;
    else if (is_step_due(vm, request->total))
        TRY(run_steps_if_they_fit(vm, request));

    if (shortage.cause == CAUSE_HEAP_FULL) TRY(try_to_fit(vm, &shortage));
    if (shortage.is_over) return STATUS_OK;
    if (vm->collector->relieve)
        TRY(vm->collector->relieve(vm, &shortage));
    else if (!has_collected_since(vm, pauses))
        TRY(collect_for(vm, &shortage, PAUSE_FULL));
    if (shortage.is_over) return STATUS_OK;
    return shortage.space ? spaces_refuse(vm, request) : refuse_for_max_heap(vm, request->total);
}
