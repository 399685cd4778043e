/* Sliding compaction in one pass over the objects, as in Kermany and Petrank's Compressor.
 *
 * An object's new place is the number of used cells before it. A small table gives that number
 * for each group, and counting bits gives the rest. So no object holds a forwarding address, and
 * a slot can be updated whether or not its target has moved yet. */
#include "core/base/invariant.h"
#include "core/base/processor.h"
#include "core/phases/phases.h"
#include "core/space/spaces.h"

/* An entry of that table. */
typedef struct Offset {
    uint64_t used; /* as it was before anything moved */
    Cell cell;     /* where the group's first used cell goes */
} Offset;

typedef struct Plan {
    Offset *offsets; /* from `first_group` on */
    size_t first_group;
    Cell first_gap, end;
} Plan;

static size_t plan_bytes(const Heap *heap, Cell from) {
    return (heap->top - (from - 1) / GROUP_CELLS) * sizeof(Offset);
}

Status reserve_for_sliding(Vm *vm, Scope scope) {
    size_t bytes = plan_bytes(&vm->heap, scope.from);
    return buffer_reserve(&vm->scratch, bytes) ? STATUS_OK : STATUS_NO_MEMORY;
}

static Plan make_plan(Vm *vm, Cell from) {
    const Heap *heap = &vm->heap;
    Plan plan = {.offsets = vm->scratch.data, .first_group = (from - 1) / GROUP_CELLS};
    plan.first_gap = plan.end = (Cell)(plan.first_group * GROUP_CELLS);
    FOR_EACH_GROUP(group, heap, plan.first_group) {
        uint64_t used = heap_group(heap, group)->used;
        plan.offsets[group - plan.first_group] = (Offset){used, plan.end};
        plan.end += count_bits(used);
        if (plan.first_gap == group * GROUP_CELLS)
            plan.first_gap += used == UINT64_MAX ? GROUP_CELLS : lowest_bit(~used);
    }
    pause_add_effort(vm, (Effort){.scratch_bytes = plan_bytes(heap, from)});
    return plan;
}

/* For an object above the first gap. */
HOT_INLINE Ref new_place(const Plan *plan, Ref ref) {
    Cell cell = cell_of(ref);
    const Offset *offset = &plan->offsets[cell / GROUP_CELLS - plan->first_group];
    return make_ref(offset->cell + count_bits(offset->used & (bit_at(cell) - 1)), kind_of(ref));
}

HOT_INLINE void update(const Plan *plan, Ref *refs, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (cell_of(refs[i]) >= plan->first_gap) refs[i] = new_place(plan, refs[i]);
}

/* Old data mostly lies below the first gap, and points only there. Without a branch, the compiler
 * can test several slots at a time. */
HOT_INLINE bool all_stay(const Plan *plan, const Ref slots[2 * GROUP_CELLS]) {
    Ref first_moved = make_ref(plan->first_gap, KIND_PAIR), moves = 0;
    for (int i = 0; i < 2 * GROUP_CELLS; i++) moves |= slots[i] >= first_moved;
    return !moves;
}

/* Their order does not matter, so the pairs get a loop of their own, and ints are passed over. */
HOT_INLINE void update_objects(const Heap *heap, const Plan *plan, size_t index, uint64_t objects) {
    const Group *group = heap_group(heap, index);
    Ref *words = heap_words(heap, make_ref(index * GROUP_CELLS, KIND_PAIR));
    if (group->starts[KIND_PAIR] == UINT64_MAX && all_stay(plan, words)) return;
    for (uint64_t pairs = objects & group->starts[KIND_PAIR]; pairs;)
        update(plan, words + 2 * take_lowest_bit(&pairs), 2);
    for (uint64_t rest = objects & ~(group->starts[KIND_PAIR] | group->starts[KIND_INT]); rest;) {
        Slots slots = heap_slots(heap, heap_take_object(heap, index, &rest));
        update(plan, slots.at, slots.count);
    }
}

/* The two places may overlap, so the object leaves the bitmaps before it enters them again. */
HOT_INLINE void move(Vm *vm, Ref from, Ref to, uint32_t cells) {
    Heap *heap = &vm->heap;
    bool tracked = is_tracked(heap, from), finalizable = is_finalizable(heap, from);
    if (tracked) handles_forget(heap, from);
    if (finalizable) flag_finalizable(heap, from, false);

    UNPOISON(heap_words(heap, to), (size_t)cells * CELL_BYTES);
    memmove(heap_words(heap, to), heap_words(heap, from), (size_t)cells * CELL_BYTES);
    heap_copy_notes(heap, to, heap, from);
    heap_disclaim(heap, from, cells);
    heap_claim(heap, to, cells);

    if (tracked) handles_track(heap, to);
    if (finalizable) flag_finalizable(heap, to, true);
    if (has_spaces(vm)) return; /* then it is the block that counts */
    vm->pause.record.moved++;
    vm->pause.record.moved_bytes += heap_bytes(heap, to);
    if (UNLIKELY(vm->log.watched)) log_number(&vm->log, heap, EVENT_MOVE, to, vm_address(vm, to));
}

/* The same for a group's pairs that have no handle and no finalizer, with few changes to bitmaps.
 */
HOT_INLINE Cell move_plain_pairs(Vm *vm, size_t index, uint64_t pairs, Cell first) {
    Heap *heap = &vm->heap;
    heap_group(heap, index)->used &= ~pairs;
    heap_group(heap, index)->starts[KIND_PAIR] &= ~pairs;
    uint64_t *cells = heap->cells.data, *ids = heap_id(heap, NIL);
    size_t to = first;
    for (; pairs; to++) {
        size_t from = index * GROUP_CELLS + take_lowest_bit(&pairs);
        UNPOISON(&cells[to], CELL_BYTES);
        memcpy(&cells[to], &cells[from], CELL_BYTES);
        POISON(&cells[from], CELL_BYTES);
        ids[to] = ids[from];
        if (has_spaces(vm))
            *heap_address(heap, make_ref(to, 0)) = *heap_address(heap, make_ref(from, 0));
    }
    for (size_t group = first / GROUP_CELLS; group * GROUP_CELLS < to; group++) {
        uint64_t filled = group_cells_from(group, first) & ~group_cells_from(group, (Cell)to);
        heap_group(heap, group)->used |= filled;
        heap_group(heap, group)->starts[KIND_PAIR] |= filled;
    }
    if (has_spaces(vm)) return (Cell)to;
    vm->pause.record.moved += to - first;
    vm->pause.record.moved_bytes += (to - first) * PAIR_BYTES;
    return (Cell)to;
}

/* They keep their order, so each goes to the cell after the last. Returns the next such cell. */
HOT_INLINE Cell move_objects(Vm *vm, size_t index, uint64_t objects, Cell to) {
    const Heap *heap = &vm->heap;
    const Group *group = heap_group(heap, index);
    uint64_t pairs = group->starts[KIND_PAIR], ints = group->starts[KIND_INT];
    uint64_t plain = vm->log.watched || heap->extras.side_size > 0
                         ? 0
                         : pairs & ~(group->tracked | group->finalizable);
    if (objects && (objects & ~plain) == 0) return move_plain_pairs(vm, index, objects, to);
    while (objects) {
        size_t cell = index * GROUP_CELLS + take_lowest_bit(&objects);
        if (pairs & bit_at(cell)) { /* a constant kind makes `move` much shorter */
            move(vm, make_ref(cell, KIND_PAIR), make_ref(to++, KIND_PAIR), 1);
        } else if (ints & bit_at(cell)) {
            move(vm, make_ref(cell, KIND_INT), make_ref(to++, KIND_INT), 1);
        } else {
            Ref object = heap_object_at(heap, cell);
            uint32_t cells = heap_cell_count(heap, object);
            move(vm, object, make_ref(to, kind_of(object)), cells);
            to += cells;
        }
    }
    return to;
}

BIT_LOOP static void slide_objects(Vm *vm, Plan plan, Cell from) {
    const Heap *heap = &vm->heap;
    Cell to = plan.first_gap;
    FOR_EACH_GROUP(group, heap, plan.first_group) {
        uint64_t objects = group_objects(heap_group(heap, group));
        update_objects(heap, &plan, group, objects & group_cells_from(group, from));
        vm->pause.record.revisited += count_bits(objects & group_cells_from(group, from));
        to = move_objects(vm, group, objects & group_cells_from(group, plan.first_gap), to);
    }
    INVARIANT(to == plan.end);
}

/* The blocks slide as the cells did. Pairs are so common that a group of them takes its blocks at
 * once. */
static void lay_end_to_end(Vm *vm, Scope scope, Space *space) {
    const Heap *heap = &vm->heap;
    Clock clock = pause_switch(vm, CLOCK_STOPPED);
    bump_rewind(space, scope.is_minor);
    FOR_EACH_GROUP_IN(group, heap, scope) {
        uint64_t objects =
            group_objects(heap_group(heap, group)) & group_cells_from(group, scope.from);
        if (objects && (objects & ~heap_group(heap, group)->starts[KIND_PAIR]) == 0 &&
            !vm->log.watched) {
            Run run = {.block = block_for(space, PAIR_BYTES)};
            (void)space_place(space, count_bits(objects), &run);
            uint64_t *addresses = heap_address(heap, make_ref(group * GROUP_CELLS, 0)), moved = 0;
            for (; objects; run.start += run.block) {
                uint64_t *address = &addresses[take_lowest_bit(&objects)];
                moved += *address != run.start;
                *address = run.start;
            }
            vm->pause.record.moved += moved;
            vm->pause.record.moved_bytes += moved * PAIR_BYTES;
        }
        while (objects) evacuate(vm, heap_take_object(heap, group, &objects), space);
    }
    bump_settle(space);
    pause_switch(vm, clock);
}

void slide_phase(Vm *vm, Scope scope, Space *space) {
    Heap *heap = &vm->heap;
    Cell from = scope.from;
    Plan plan = make_plan(vm, from);
    if (plan.first_gap < plan.end) {
        log_phase(&vm->log, PHASE_COMPACT);
        vm->pause.moved_from = plan.first_gap;
        RootSet roots = roots_into(vm, scope);
        for (size_t i = 0; i < SPANS; i++) update(&plan, roots.spans[i].refs, roots.spans[i].count);
        for (size_t i = 0; i < scope.targets.count; i++)
            update(&plan, (Ref *)heap->cells.data + scope.slots[i], 1);
        heap_occupy(heap, plan.first_gap, plan.end - plan.first_gap);
        slide_objects(vm, plan, from);
        for (size_t page = plan.end / PAGE_CELLS; page * PAGE_GROUPS < heap->top; page++)
            heap_retire_if_empty(heap, page);
    }
    INVARIANT(plan.end == FIRST_CELL + heap_used_cells(heap));
    if (space) lay_end_to_end(vm, scope, space);
    heap_rewind(heap, plan.end);
}
