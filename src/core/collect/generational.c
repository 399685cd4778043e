/* generational: most objects die young, so mostly collect only the young.
 *
 * The old generation is the bottom of the heap, and the nursery is all that lies above it. A minor
 * collection marks the nursery, slides its survivors down to the old objects, and moves the
 * boundary past them. Old objects keep their marks, so any strategy stops when it meets one.
 *
 * Invariant: every old slot that holds a young object is in the remembered set, whose slots are
 *            roots for a minor collection. The write barrier sees to it.
 * Time:      a minor collection visits the young survivors and the remembered slots, and no more.
 * Space:     4 bytes for each remembered slot, and a flag for every slot. */
#include "core/base/invariant.h"
#include "core/inspect/verify.h"
#include "core/phases/phases.h"

typedef struct Generations {
    Cell boundary;
    Buffer slots;   /* the remembered set, as indices into the heap's words */
    Buffer targets; /* what they hold, gathered for the strategy */
    size_t count;
    bool incomplete; /* memory ran out in the barrier */
} Generations;

static Generations *state_of(const Vm *vm) {
    return vm->collector_state.data;
}

/* ---- The remembered set ---- */

/* A cell has two slots, and a flag for each in the side table, so none is listed twice. */
static bool *is_remembered(const Vm *vm, uint32_t slot) {
    return (bool *)vm->heap.side.data + slot;
}

static void remember(Vm *vm, const Ref *at) {
    Generations *g = state_of(vm);
    uint32_t slot = (uint32_t)(at - (Ref *)vm->heap.cells.data);
    if (*is_remembered(vm, slot)) return;
    if (!buffer_reserve(&g->slots, (g->count + 1) * sizeof slot)) {
        g->incomplete = true;
        return;
    }
    *is_remembered(vm, slot) = true;
    ((uint32_t *)g->slots.data)[g->count++] = slot;
}

static void log_remembering(Vm *vm, Ref object, const Ref *slot, Ref value) {
    Via via =
        because_of_slot(REASON_REMEMBER, NIL, (uint32_t)(slot - heap_slots(&vm->heap, object).at));
    Event event = event_via(&vm->heap, EVENT_BARRIER, object, via);
    event.other = vm_id(vm, value);
    log_append(&vm->log, event);
}

static void write_barrier(Vm *vm, Ref object, Ref *slot, Ref value) {
    const Generations *g = state_of(vm);
    if (cell_of(object) >= g->boundary || cell_of(value) < g->boundary) return;
    if (vm->config.barrier == BARRIER_NONE) return;
    remember(vm, slot);
    Stats *totals = &vm->ledger.totals;
    totals->barrier_hits++;
    totals->remembered_peak = most(totals->remembered_peak, g->count);
    if (UNLIKELY(vm->log.watched)) log_remembering(vm, object, slot, value);
}

/* Finds the slots that the barrier did not record, the slow way. */
static Status search_old_generation(Vm *vm) {
    Generations *g = state_of(vm);
    g->incomplete = false;
    FOR_EACH_OBJECT(object, &vm->heap, FIRST_CELL) {
        if (cell_of(object) >= g->boundary) break;
        Slots slots = heap_slots(&vm->heap, object);
        for (uint32_t i = 0; i < slots.count; i++)
            if (cell_of(slots.at[i]) >= g->boundary) remember(vm, &slots.at[i]);
    }
    return g->incomplete ? STATUS_NO_MEMORY : STATUS_OK;
}

/* The invariant: a search finds nothing that the barrier has not. */
static bool remembers_every_slot(Vm *vm) {
    size_t count = state_of(vm)->count;
    (void)search_old_generation(vm);
    return state_of(vm)->count == count;
}

static Status describe_nursery(Vm *vm, Region *nursery) {
    Generations *g = state_of(vm);
    if (!buffer_reserve(&g->targets, g->count * sizeof(Ref))) return STATUS_NO_MEMORY;
    *nursery = (Region){g->boundary, g->slots.data, {g->targets.data, g->count}};
    const Ref *words = vm->heap.cells.data;
    for (size_t i = 0; i < g->count; i++) nursery->targets.refs[i] = words[nursery->slots[i]];
    return STATUS_OK;
}

static void forget_all(Vm *vm) {
    Generations *g = state_of(vm);
    for (size_t i = 0; i < g->count; i++)
        *is_remembered(vm, ((uint32_t *)g->slots.data)[i]) = false;
    buffer_trim(&g->slots, g->count * sizeof(uint32_t));
    buffer_trim(&g->targets, g->count * sizeof(Ref));
    g->count = 0;
    g->incomplete = false;
}

/* ---- Collections ---- */

/* With no barrier, marking from the roots alone is tried first, to see whether it loses anything.
 * Even if not, old slots must be updated when their targets move, so they are searched for. */
static Status try_without_barrier(Vm *vm) {
    Cell boundary = state_of(vm)->boundary;
    TRY(mark_from_roots(vm, (Region){.from = boundary}));
    Status status = verify_marks(vm, (Walk){.strong_only = true}, 0,
                                 "with no write barrier, a minor collection");
    heap_unmark(&vm->heap, boundary);
    TRY(status);
    log_via(&vm->log, &vm->heap, EVENT_ABANDON, NIL, because(REASON_RETRY));
    return search_old_generation(vm);
}

/* Sliding keeps the order, so the young survivors end up in the last so many cells. */
static uint64_t count_young_cells(const Vm *vm) {
    uint64_t cells = 0;
    FOR_EACH_OBJECT(object, &vm->heap, state_of(vm)->boundary) {
        cells += heap_cell_count(&vm->heap, object);
    }
    return cells;
}

static void log_promotions(Vm *vm, Cell first) {
    FOR_EACH_OBJECT(object, &vm->heap, first) vm_log(vm, EVENT_PROMOTE, object);
}

static void promote_survivors(Vm *vm, Region region) {
    Generations *g = state_of(vm);
    Heap *heap = &vm->heap;
    vm->pause.record.promoted_bytes = heap_bytes_from(heap, g->boundary);
    uint64_t cells_to_log = vm->log.watched ? count_young_cells(vm) : 0;

    g->boundary = slide_phase(vm, region);
    heap_mark_range(heap, region.from, g->boundary);
    if (cells_to_log > 0) log_promotions(vm, (Cell)(g->boundary - cells_to_log));

    forget_all(vm);
    vm->roots.old_entries = vm->roots.height;
    vm->roots.old_roots = vm->roots.table_size;
    vm->step_due = heap->live.objects + vm->config.nursery;
}

static Status collect_minor(Vm *vm) {
    Generations *g = state_of(vm);
    if (vm->config.barrier == BARRIER_NONE) TRY(try_without_barrier(vm));
    if (g->incomplete) TRY(search_old_generation(vm));
    INVARIANT(!heap_is_small(&vm->heap) || remembers_every_slot(vm));

    Region nursery;
    TRY(describe_nursery(vm, &nursery));
    TRY(reserve_for_sliding(vm, nursery));
    TRY(mark_phase(vm, nursery));
    pause_add_effort(vm, (Effort){.edges = g->count});
    sweep_phase(vm, nursery);
    promote_survivors(vm, nursery);
    return STATUS_OK;
}

static Status collect(Vm *vm) {
    TRY(reserve_for_sliding(vm, WHOLE_HEAP));
    heap_unmark(&vm->heap, 0);
    Status status = mark_phase(vm, WHOLE_HEAP);
    if (status != STATUS_OK) {
        heap_mark_range(&vm->heap, 0, state_of(vm)->boundary); /* the old keep their marks */
        return status;
    }
    sweep_phase(vm, WHOLE_HEAP);
    promote_survivors(vm, WHOLE_HEAP);
    return STATUS_OK;
}

static bool open_generations(Vm *vm) {
    state_of(vm)->boundary = FIRST_CELL;
    vm->step_due = vm->config.nursery;
    return true;
}

static void close_generations(Vm *vm) {
    buffer_free(&state_of(vm)->slots);
    buffer_free(&state_of(vm)->targets);
}

const Collector generational_collector = {
    .choice = {"generational", "Collects a nursery often and the whole heap seldom"},
    .traits = {.moves = true,
               .generations = true,
               .barriers = 1U << BARRIER_DIJKSTRA | 1U << BARRIER_NONE,
               .options = {"nursery", "barrier"}},
    .state_size = sizeof(Generations),
    .side_size = 2 * sizeof(bool),
    .open = open_generations,
    .close = close_generations,
    .collect = collect,
    .collect_minor = collect_minor,
    .before_slot_write = write_barrier,
};
