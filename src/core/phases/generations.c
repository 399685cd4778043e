#include "core/phases/generations.h"

#include "core/base/invariant.h"
#include "core/inspect/verify.h"

typedef struct Generations {
    Buffer slots;   /* the remembered set, as indices into the heap's words */
    Buffer flags;   /* a bit for each word, so that none is listed twice */
    Buffer targets; /* what they hold, gathered for the strategy */
    size_t count;
    bool incomplete; /* memory ran out in the barrier */

    Cell from;        /* no young object starts below this cell */
    size_t end_group; /* nor does a survivor that is still young, from this group on */
    Tally old;
    uint64_t old_cells;
    Tally left_by_full; /* the heap after the last full collection */
} Generations;

static void close_generations(void *part) {
    Generations *g = part;
    buffer_free(&g->slots);
    buffer_free(&g->flags);
    buffer_free(&g->targets);
}

bool open_generations(Vm *vm) {
    static const PartKind kind = {sizeof(Generations), close_generations};
    vm->generations = vm_add_part(vm, &kind);
    if (vm->generations) vm->generations->from = FIRST_CELL;
    return vm->generations != NULL;
}

bool have_old_objects_taken_half(const Vm *vm) {
    const Generations *g = vm->generations;
    uint64_t limit = least(vm->next_threshold, vm->config.max_heap);
    uint64_t left = in_units(vm, g->left_by_full), old = in_units(vm, g->old);
    return limit <= left || old > left + (limit - left) / 2;
}

/* ---- The remembered set ---- */

static Ref *words_of(const Vm *vm) {
    return vm->heap.cells.data;
}

size_t remember_slot(Vm *vm, const Ref *slot) {
    Generations *g = vm->generations;
    uint32_t word = (uint32_t)(slot - words_of(vm));
    if (!buffer_reserve(&g->flags, (word / 64 + 1) * sizeof(uint64_t)) ||
        !buffer_reserve(&g->slots, (g->count + 1) * sizeof word)) {
        g->incomplete = true;
    } else if (!test_bit(g->flags.data, word)) {
        set_bit(g->flags.data, word);
        ((uint32_t *)g->slots.data)[g->count++] = word;
    }
    return g->count;
}

void remember_young_targets(Vm *vm, Ref object) {
    Slots slots = heap_slots(&vm->heap, object);
    for (uint32_t i = 0; i < slots.count; i++)
        if (heap_is_young(&vm->heap, slots.at[i])) remember_slot(vm, &slots.at[i]);
}

/* Finds the slots that no barrier recorded, the slow way. */
static Status search_old_generation(Vm *vm) {
    vm->generations->incomplete = false;
    FOR_EACH_OBJECT(object, &vm->heap, FIRST_CELL) {
        if (heap_is_old(&vm->heap, object)) remember_young_targets(vm, object);
    }
    return vm->generations->incomplete ? STATUS_NO_MEMORY : STATUS_OK;
}

/* The invariant: a search finds nothing that the barrier has not. */
static bool remembers_every_slot(Vm *vm) {
    size_t count = vm->generations->count;
    (void)search_old_generation(vm);
    return vm->generations->count == count;
}

/* After a full collection a slot may belong to a dead object, so then none can be looked at. */
static void forget_slots(Vm *vm, bool keeps_some) {
    Generations *g = vm->generations;
    uint32_t *slots = g->slots.data;
    size_t kept = 0;
    for (size_t i = 0; i < g->count; i++) {
        if (keeps_some && heap_is_young(&vm->heap, words_of(vm)[slots[i]]))
            slots[kept++] = slots[i];
        else
            clear_bit(g->flags.data, slots[i]);
    }
    buffer_trim(&g->slots, g->count * sizeof(uint32_t));
    buffer_trim(&g->targets, g->count * sizeof(Ref));
    buffer_trim(&g->flags, 2 * vm->heap.top * sizeof(uint64_t));
    g->count = kept;
    g->incomplete &= keeps_some;
}

/* ---- Before a minor collection ---- */

/* With no barrier, marking from the roots alone is tried first, to see whether it loses anything.
 * Even if not, old slots must be updated when their targets move, so they are searched for. */
static Status try_without_barrier(Vm *vm, Scope young) {
    TRY(mark_from_roots(vm, young));
    Status status = verify_marks(vm, (Walk){.strong_only = true}, 0,
                                 "with no write barrier, a minor collection");
    heap_reset_marks(&vm->heap, young.from);
    TRY(status);
    log_via(&vm->log, &vm->heap, EVENT_ABANDON, NIL, because(REASON_RETRY));
    return search_old_generation(vm);
}

Status begin_minor(Vm *vm, Scope *young) {
    Generations *g = vm->generations;
    *young = (Scope){.is_minor = true,
                     .from = g->from,
                     .end_group = most(g->end_group, heap_end_of_search(&vm->heap)),
                     .old_cells = g->old_cells,
                     .old_bytes = g->old.bytes};
    if (vm->config.barrier == BARRIER_NONE) TRY(try_without_barrier(vm, *young));
    if (g->incomplete) TRY(search_old_generation(vm));
    INVARIANT(!heap_is_small(&vm->heap) || remembers_every_slot(vm));

    if (!buffer_reserve(&g->targets, g->count * sizeof(Ref))) return STATUS_NO_MEMORY;
    young->slots = g->slots.data;
    young->targets = (Span){g->targets.data, g->count};
    for (size_t i = 0; i < g->count; i++) young->targets.refs[i] = words_of(vm)[young->slots[i]];
    vm->pause.record.remembered = g->count;
    return STATUS_OK;
}

/* ---- Promotion ---- */

static void make_old(const Heap *heap, size_t group, uint64_t objects) {
    heap_marks(heap)[group] = heap_old(heap)[group] |= objects;
}

void promote(Vm *vm, Ref object) {
    make_old(&vm->heap, cell_of(object) / GROUP_CELLS, bit_at(cell_of(object)));
    vm->pause.record.promoted_bytes += heap_bytes(&vm->heap, object);
    vm_log(vm, EVENT_PROMOTE, object);
}

static uint64_t young_in(const Heap *heap, size_t group) {
    return group_objects(heap_group(heap, group)) & ~heap_old(heap)[group];
}

void promote_all(Vm *vm, Scope scope) {
    const Heap *heap = &vm->heap;
    FOR_EACH_GROUP_IN(group, heap, scope) {
        uint64_t young = young_in(heap, group);
        vm->pause.record.promoted_bytes += heap_bytes_in(heap, group, young);
        make_old(heap, group, young);
        while (vm->log.watched && young)
            vm_log(vm, EVENT_PROMOTE, heap_take_object(heap, group, &young));
    }
}

Tally forget_ages(Vm *vm, Scope scope) {
    const Heap *heap = &vm->heap;
    Tally young = {0};
    FOR_EACH_GROUP_IN(group, heap, scope) {
        young.objects += count_bits(young_in(heap, group));
        young.bytes += heap_bytes_in(heap, group, young_in(heap, group));
        heap_marks(heap)[group] = heap_old(heap)[group] = 0;
    }
    return young;
}

void make_all_old(Vm *vm, Scope scope) {
    const Heap *heap = &vm->heap;
    FOR_EACH_GROUP_IN(group, heap, scope) make_old(heap, group, young_in(heap, group));
}

/* ---- After a collection ---- */

/* A minor collection skips the roots at the start of the stack and the table that hold no young. */
static void skip_old_roots(Vm *vm) {
    Roots *roots = &vm->roots;
    const Ref *stack = roots->stack.data, *table = roots->table.data;
    while (roots->old_entries < roots->height &&
           !heap_is_young(&vm->heap, stack[roots->old_entries]))
        roots->old_entries++;
    while (roots->old_roots < roots->table_size &&
           !heap_is_young(&vm->heap, table[roots->old_roots]))
        roots->old_roots++;
}

/* Finds the survivors that are still young, and takes them off the count of the old. */
static void count_old(Vm *vm, Scope scope) {
    Generations *g = vm->generations;
    const Heap *heap = &vm->heap;
    g->old = heap->live;
    g->old_cells = heap_used_cells(heap);
    g->end_group = 0;
    FOR_EACH_GROUP_IN(group, heap, scope) {
        uint64_t young = young_in(heap, group);
        if (young == 0) continue;
        g->from = (Cell)least(g->from, group * GROUP_CELLS + lowest_bit(young));
        g->end_group = group + 1;
        g->old.objects -= count_bits(young);
        g->old.bytes -= heap_bytes_in(heap, group, young);
    }
}

/* New objects will lie at or above the cell that the heap was rewound to. */
void end_generation(Vm *vm, Scope scope) {
    Generations *g = vm->generations;
    g->from = (Cell)most(vm->heap.rewound_to, FIRST_CELL);
    count_old(vm, scope);
    bool some_are_young = g->end_group > 0;
    forget_slots(vm, some_are_young && scope.is_minor);
    if (some_are_young && !scope.is_minor) (void)search_old_generation(vm);
    if (!scope.is_minor) g->left_by_full = vm->heap.live;
    skip_old_roots(vm);
}
