/* Finding, claiming and freeing cells. The `used` bitmap is the only free list.
 *
 * The search is next fit: a cursor moves up through the heap and takes the first gap that is long
 * enough. Each size class has its own cursor, so that a large object does not make small ones
 * skip the gaps that it could not use. */
#include "core/heap/handle_table.h"
#include "core/heap/heap.h"

bool heap_advance_cursor(Heap *heap) {
    size_t group = heap->cursor;
    while (group < heap->top && heap_group(heap, group)->used == UINT64_MAX) group++;
    if (!heap_reserve(heap, (group + 1) * GROUP_CELLS)) return false;
    heap_occupy(heap, (Cell)(group * GROUP_CELLS), GROUP_CELLS);
    heap->cursor = group;
    heap->free_at_cursor = ~heap_group(heap, group)->used;
    return true;
}

/* The first cell in [from, end) whose `used` bit is as wanted, or `end`. */
static uint64_t find_bit(const Heap *heap, uint64_t from, uint64_t end, bool used) {
    for (size_t group = from / GROUP_CELLS; group * GROUP_CELLS < end; group++) {
        if (group >= heap->top) return used ? end : most(from, group * GROUP_CELLS);
        uint64_t bits = used ? heap_group(heap, group)->used : ~heap_group(heap, group)->used;
        if (group == from / GROUP_CELLS) bits &= bits_from(from);
        if (bits) return least(group * GROUP_CELLS + lowest_bit(bits), end);
    }
    return end;
}

Cell heap_search_for_run(Heap *heap, uint32_t count) {
    Cell *cursor = heap_run_cursor(heap, count);
    uint64_t first, end = *cursor;
    do {
        first = find_bit(heap, end, UINT64_MAX, false);
        end = find_bit(heap, first, first + count, true);
    } while (end - first < count);
    if (!heap_reserve(heap, end)) return 0;
    heap_occupy(heap, (Cell)first, count);
    if (first / GROUP_CELLS <= heap->cursor) heap->free_at_cursor = 0; /* it may take some */
    heap->end_of_runs = most(heap->end_of_runs, end);
    *cursor = (Cell)first;
    return (Cell)first;
}

void heap_rewind(Heap *heap, Cell cell) {
    heap->end_of_runs = heap->rewound_to = cell;
    heap->cursor = cell / GROUP_CELLS;
    heap->free_at_cursor = 0;
    for (size_t i = 0; i < RUN_CLASSES; i++) heap->run_cursors[i] = cell;
}

size_t heap_end_of_search(const Heap *heap) {
    return most(heap->cursor, heap->end_of_runs / GROUP_CELLS) + 1;
}

void heap_flip_used_widely(Heap *heap, Cell first, uint32_t count) {
    while (count > 0) {
        uint32_t offset = first % GROUP_CELLS, here = (uint32_t)least(count, GROUP_CELLS - offset);
        heap_group(heap, first / GROUP_CELLS)->used ^= UINT64_MAX >> (64 - here) << offset;
        first += here;
        count -= here;
    }
}

/* Each takes the cell that heap_find_cell would give, but a group's bitmaps change only once. */
uint64_t heap_place_ints(Heap *heap, uint64_t count, uint64_t first_value, uint64_t first_id) {
    uint64_t made = 0;
    while (made < count && (heap->free_at_cursor || heap_advance_cursor(heap))) {
        uint64_t free = heap->free_at_cursor;
        size_t first_cell = heap->cursor * GROUP_CELLS;
        for (; free && made < count; made++) {
            Ref object = make_ref(first_cell + take_lowest_bit(&free), KIND_INT);
            UNPOISON(heap_words(heap, object), CELL_BYTES);
            heap_set_first_cell(heap, object, first_value + made);
            *heap_id(heap, object) = first_id + made;
        }
        Group *group = heap_group(heap, heap->cursor);
        group->used |= heap->free_at_cursor & ~free;
        group->starts[KIND_INT] |= heap->free_at_cursor & ~free;
        heap->free_at_cursor = free;
    }
    heap->live.objects += made;
    heap->live.bytes += made * INT_BYTES;
    return made;
}

HOT_INLINE void free_one(Heap *heap, Ref object, Tally *freed) {
    freed->objects++;
    freed->bytes += heap_bytes(heap, object);
    heap_disclaim(heap, object, heap_cell_count(heap, object));
}

/* Pairs and ints without a handle are freed 64 at a time, and their cells are never read. */
void heap_free(Heap *heap, size_t index, uint64_t objects, Tally *freed) {
    Group *group = heap_group(heap, index);
    uint64_t pairs = objects & group->starts[KIND_PAIR], ints = objects & group->starts[KIND_INT];
    uint64_t pair_count = count_bits(pairs), int_count = count_bits(ints);
    freed->objects += pair_count + int_count;
    freed->bytes += pair_count * PAIR_BYTES + int_count * INT_BYTES;

    for (uint64_t rest = objects & group->tracked; rest;)
        handles_forget(heap, heap_take_object(heap, index, &rest));
    for (uint64_t rest = objects & group->starts[KIND_RECORD]; rest;)
        free_one(heap, make_ref(index * GROUP_CELLS + take_lowest_bit(&rest), KIND_RECORD), freed);
    for (uint64_t rest = objects & (group->starts[KIND_WEAK] | group->starts[KIND_EPHEMERON]);
         rest;)
        free_one(heap, heap_take_object(heap, index, &rest), freed);
    for (uint64_t rest = pairs | ints; POISONING && rest;)
        POISON(heap_words(heap, heap_take_object(heap, index, &rest)), CELL_BYTES);

    group->used &= ~objects;
    group->starts[KIND_PAIR] &= ~pairs;
    group->starts[KIND_INT] &= ~ints;
}
