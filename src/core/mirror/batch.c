/* Many objects at once, as `build` and the importers make them.
 *
 * They are in the true heap already, but the host's collector gives words to one at a time, and may
 * collect in between. So they are hidden first. Then each appears in turn, with nil slots and a
 * temporary root, and when all have words their slots are stored. */
#include "core/mirror/state.h"

typedef struct Batch {
    Cell first, end;
    Cell hidden;    /* the objects from here on have no words yet */
    Buffer targets; /* the Cell that each slot should lead to, in order */
    Buffer roots;   /* the RootId of each object that has appeared */
    size_t rooted;
} Batch;

/* The objects lie one after another. NIL is past the last. */
static Ref object_from(const Heap *heap, const Batch *batch, Cell cell) {
    return cell < batch->end ? heap_object_at(heap, cell) : NIL;
}

#define FOR_EACH_IN(object, heap, batch)                                         \
    for (Ref object = object_from(heap, batch, (batch)->first); (object) != NIL; \
         (object) = object_from(heap, batch, cell_of(object) + heap_cell_count(heap, object)))

/* The collector knows no weak references, so one becomes a record of the same size in cells. Its
 * key is dropped. An ephemeron's value is kept. */
static Ref strengthen(Heap *heap, Ref weak) {
    Slots slots = heap_slots(heap, weak);
    Ref value = slots.count > VALUE ? slots.at[VALUE] : NIL;
    Tally size = {1, heap_bytes(heap, weak)};
    uint64_t id = *heap_id(heap, weak);
    heap_disclaim(heap, weak, heap_cell_count(heap, weak));
    heap_subtract(heap, size);
    Ref record = heap_place(heap, cell_of(weak), KIND_RECORD, slots.count, size.bytes, id);
    if (value != NIL) heap_strong_slots(heap, record).at[VALUE] = value;
    return record;
}

/* False if there is no memory for the lists, and then the objects are hidden all the same. */
static bool hide(Vm *vm, Batch *batch) {
    Heap *heap = &vm->heap;
    size_t objects = 0, slot_count = 0;
    FOR_EACH_IN(object, heap, batch) {
        if (is_weak(object)) object = strengthen(heap, object);
        heap_subtract(heap, (Tally){1, heap_bytes(heap, object)});
        slot_count += heap_strong_slots(heap, object).count;
        objects++;
    }
    vm->last_id -= objects;
    return buffer_resize(&batch->targets, (slot_count + 1) * sizeof(Cell)) &&
           buffer_resize(&batch->roots, objects * sizeof(RootId));
}

static Status reveal(Vm *vm, Batch *batch) {
    Heap *heap = &vm->heap;
    Cell *target = batch->targets.data;
    FOR_EACH_IN(object, heap, batch) {
        uint32_t count = heap_strong_slots(heap, object).count;
        ObjectSize size = {kind_of(object), count, heap_bytes(heap, object)};
        if (mirror_of(vm)->granted == 0) TRY(find_words(vm, size));
        Ref *slots = heap_strong_slots(heap, object).at;
        for (uint32_t i = 0; i < count; i++) {
            *target++ = cell_of(slots[i]);
            slots[i] = NIL;
        }
        batch->hidden += heap_cell_count(heap, object);
        vm->last_id++;
        heap->live.objects++;
        heap->live.bytes += size.bytes;
        place_object(vm, object);
        note_first_values(vm, object);
        RootId *id = (RootId *)batch->roots.data + batch->rooted;
        TRY(vm_add_root(vm, (Root){.kind = ROOT_OPERAND, .ref = object}, id));
        batch->rooted++;
    }
    return STATUS_OK;
}

static void link_slots(Vm *vm, const Batch *batch) {
    const Heap *heap = &vm->heap;
    const Cell *target = batch->targets.data;
    FOR_EACH_IN(object, heap, batch) {
        Slots slots = heap_strong_slots(heap, object);
        for (uint32_t i = 0; i < slots.count; i++, target++)
            if (*target != 0) store_slot(vm, object, &slots.at[i], heap_object_at(heap, *target));
    }
}

/* An importer has promised these objects their ids, so the ids are used up. */
static void discard_hidden(Vm *vm, const Batch *batch) {
    Heap *heap = &vm->heap;
    for (Cell cell = batch->hidden; cell < batch->end;) {
        Ref object = heap_object_at(heap, cell);
        uint32_t cells = heap_cell_count(heap, object);
        vm->allocated_bytes -= heap_bytes(heap, object);
        if (is_tracked(heap, object)) handles_forget(heap, object);
        heap_disclaim(heap, object, cells);
        cell += cells;
        mirror_of(vm)->cells_released += cells;
        vm->last_id++;
        vm->ledger.allocated_at_start++;
        vm->ledger.freed_at_start++;
    }
}

Status adopt_objects(Vm *vm, Cell first, Cell end) {
    Batch batch = {.first = first, .end = end, .hidden = first};
    Status status = hide(vm, &batch) ? reveal(vm, &batch) : STATUS_NO_MEMORY;
    if (status == STATUS_OK) link_slots(vm, &batch);
    discard_hidden(vm, &batch);
    while (batch.rooted > 0) vm_remove_root(vm, ((RootId *)batch.roots.data)[--batch.rooted]);
    buffer_free(&batch.targets);
    buffer_free(&batch.roots);
    return status;
}
