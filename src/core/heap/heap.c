/* A heap's beginning and end, and passes over all of it. */
#include "core/heap/heap.h"

#include "core/heap/handle_table.h"

const char *const kind_names[KINDS] = {"pair", "record", "int", "weak", "ephemeron"};

static void start_empty(Heap *heap) {
    heap_occupy(heap, 0, 1);
    heap_rewind(heap, 0);
    heap_group(heap, 0)->used = 1;
    UNPOISON(heap->cells.data, CELL_BYTES);
}

bool heap_open(Heap *heap, Extras extras) {
    *heap = (Heap){.extras = extras, .unswept = ALL_SWEPT};
    if (!heap_reserve(heap, GROUP_CELLS) || !handles_open(heap)) return false;
    start_empty(heap);
    return true;
}

void heap_close(Heap *heap) {
    UNPOISON(heap->cells.data, heap->cells.size);
    heap_free_tables(heap);
    buffer_free(&heap->buckets);
    buffer_free(&heap->old_buckets);
}

void heap_empty(Heap *heap) {
    heap->cursor = 0;
    FOR_EACH_GROUP(group, heap, 0) {
        *heap_group(heap, group) = (Group){0};
        heap_marks(heap)[group] = 0;
        if (heap->extras.generations) heap_old(heap)[group] = 0;
        POISON(heap_words(heap, make_ref(group * GROUP_CELLS, 0)),
               (size_t)GROUP_CELLS * CELL_BYTES);
        if (group % PAGE_GROUPS == PAGE_GROUPS - 1) heap_retire_if_empty(heap, group / PAGE_GROUPS);
    }
    handles_forget_all(heap);
    heap->live = (Tally){0};
    heap->tail_cells = heap->weak_objects = heap->finalizable_objects = 0;
    start_empty(heap);
}

void flag_finalizable(Heap *heap, Ref object, bool finalizable) {
    if (is_finalizable(heap, object) == finalizable) return;
    heap_group_of(heap, object)->finalizable ^= bit_at(cell_of(object));
    heap->finalizable_objects += finalizable ? 1 : (uint64_t)-1;
}

uint64_t heap_bytes_in(const Heap *heap, size_t group, uint64_t objects) {
    uint64_t bytes = 0;
    for (Kind kind = 0; objects && kind < KINDS; kind++) {
        uint64_t these = objects & heap_group(heap, group)->starts[kind];
        objects &= ~these;
        if (these && kind != KIND_RECORD) bytes += count_bits(these) * bytes_for(kind);
        while (these && kind == KIND_RECORD)
            bytes +=
                heap_bytes(heap, make_ref(group * GROUP_CELLS + take_lowest_bit(&these), kind));
    }
    return bytes;
}

bool heap_children_are_marked(const Heap *heap, Ref object) {
    Slots slots = heap_strong_slots(heap, object);
    for (uint32_t i = 0; i < slots.count; i++)
        if (slots.at[i] != NIL && !heap_is_marked(heap, slots.at[i])) return false;
    return true;
}

bool heap_has_no_black_to_white(const Heap *heap) {
    FOR_EACH_OBJECT(object, heap, 0) {
        if (heap_is_marked(heap, object) && !heap_children_are_marked(heap, object)) return false;
    }
    return true;
}

void heap_unmark(Heap *heap) {
    FOR_EACH_GROUP(group, heap, 0) heap_marks(heap)[group] = 0;
}

void heap_mark_all(Heap *heap) {
    FOR_EACH_GROUP(group, heap, 0) heap_marks(heap)[group] = group_objects(heap_group(heap, group));
}

void heap_reset_marks(Heap *heap, Cell from) {
    FOR_EACH_GROUP(group, heap, from / GROUP_CELLS) {
        heap_marks(heap)[group] = heap->extras.generations ? heap_old(heap)[group] : 0;
    }
}

Ref heap_next_object(const Heap *heap, Cell from) {
    FOR_EACH_GROUP(group, heap, from / GROUP_CELLS) {
        uint64_t objects = group_objects(heap_group(heap, group)) & group_cells_from(group, from);
        if (group >= heap->unswept) objects &= heap_marks(heap)[group];
        if (objects) return heap_take_object(heap, group, &objects);
    }
    return NIL;
}
