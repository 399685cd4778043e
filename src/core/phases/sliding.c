/* Sliding compaction in one pass over the objects, as in Kermany and Petrank's Compressor.
 *
 * An object's new place is the number of used cells before it. A small table gives that number
 * for each group, and counting bits gives the rest. So no object holds a forwarding address, and
 * a slot can be updated whether or not its target has moved yet. */
#include "core/base/invariant.h"
#include "core/phases/phases.h"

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

Status reserve_for_sliding(Vm *vm, Region region) {
    size_t bytes = plan_bytes(&vm->heap, region.from);
    return block_reserve(&vm->scratch, bytes) ? STATUS_OK : STATUS_NO_MEMORY;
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

HOT_INLINE Ref new_place(const Plan *plan, Ref ref) {
    Cell cell = cell_of(ref);
    if (cell < plan->first_gap) return ref;
    const Offset *offset = &plan->offsets[cell / GROUP_CELLS - plan->first_group];
    return make_ref(offset->cell + count_bits(offset->used & (bit_at(cell) - 1)), kind_of(ref));
}

HOT_INLINE void update(const Plan *plan, Ref *refs, size_t count) {
    for (size_t i = 0; i < count; i++) refs[i] = new_place(plan, refs[i]);
}

/* The two places may overlap, so the object leaves the bitmaps before it enters them again. */
static void move(Vm *vm, Ref from, Ref to) {
    Heap *heap = &vm->heap;
    uint32_t cells = heap_cell_count(heap, from);
    bool tracked = is_tracked(heap, from), finalizable = is_finalizable(heap, from);
    if (tracked) handles_forget(heap, from);
    if (finalizable) flag_finalizable(heap, from, false);

    UNPOISON(heap_words(heap, to), (size_t)cells * CELL_BYTES);
    if (cells == 1)
        heap_set_first_cell(heap, to, heap_first_cell(heap, from));
    else
        memmove(heap_words(heap, to), heap_words(heap, from), (size_t)cells * CELL_BYTES);
    *heap_id(heap, to) = *heap_id(heap, from);
    heap_disclaim(heap, from, cells);
    heap_claim(heap, to, cells);

    if (tracked) handles_track(heap, to);
    if (finalizable) flag_finalizable(heap, to, true);
    vm->pause.record.moved++;
    vm->pause.record.moved_bytes += heap_bytes(heap, to);
    if (UNLIKELY(vm->log.watched)) log_number(&vm->log, heap, EVENT_MOVE, to, vm_address(vm, to));
}

static void slide_objects(Vm *vm, const Plan *plan, Cell from) {
    Heap *heap = &vm->heap;
    FOR_EACH_GROUP(group, heap, plan->first_group) {
        uint64_t objects = group_objects(heap_group(heap, group));
        if (group <= from / GROUP_CELLS)
            objects &= group < from / GROUP_CELLS ? 0 : bits_from(from);
        while (objects) {
            Ref object = heap_take_object(heap, group, &objects);
            Slots slots = heap_slots(heap, object);
            update(plan, slots.at, slots.count);
            if (cell_of(object) >= plan->first_gap) move(vm, object, new_place(plan, object));
        }
    }
}

Cell slide_phase(Vm *vm, Region region) {
    Heap *heap = &vm->heap;
    Cell from = region.from;
    Plan plan = make_plan(vm, from);
    if (plan.first_gap < plan.end) {
        log_phase(&vm->log, PHASE_COMPACT);
        RootSet roots = roots_into(vm, from);
        for (size_t i = 0; i < SPANS; i++) update(&plan, roots.spans[i].refs, roots.spans[i].count);
        for (size_t i = 0; i < region.targets.count; i++)
            update(&plan, (Ref *)heap->cells.data + region.slots[i], 1);
        heap_occupy(heap, plan.first_gap, plan.end - plan.first_gap);
        slide_objects(vm, &plan, from);
        for (size_t page = plan.end / PAGE_CELLS; page * PAGE_GROUPS < heap->top; page++)
            heap_retire_if_empty(heap, page);
    }
    INVARIANT(plan.end == FIRST_CELL + heap_used_cells(heap));
    heap_rewind(heap, plan.end - 1);
    return plan.end;
}
