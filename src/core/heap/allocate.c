/* Finding, claiming and freeing cells. The `used` bitmap is the only free list.
 *
 * The search is next fit: a cursor moves up through the heap and takes the first gap that is long
 * enough. Each size class has its own cursor, so that a large object does not make small ones
 * skip the gaps that it could not use. */
#include "core/base/processor.h"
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

/* ---- Many records ---- */

enum { ENOUGH_CELLS = 512 };

/* The end of the gap that starts here, or of enough of it. */
static size_t end_of_gap(const Heap *heap, size_t first) {
    return find_bit(heap, first, least(first + ENOUGH_CELLS, heap->capacity * GROUP_CELLS), true);
}

/* Fills one gap from its start, for as long as the records are short. Returns how many it made. */
HOT_INLINE size_t fill_gap(Heap *heap, size_t first, const uint64_t *headers, size_t count,
                           uint64_t id, const uint64_t *addresses, Ref *records) {
    uint64_t *cells = heap->cells.data, *ids = heap_id(heap, NIL), bytes = 0;
    uint64_t *places = addresses ? heap_address(heap, NIL) : NULL;
    Group *groups = heap->groups.data;
    size_t end = end_of_gap(heap, first), next = first, made = 0;
    UNPOISON(&cells[first], (end - first) * CELL_BYTES);
    memset(&cells[first], 0, (end - first) * CELL_BYTES);
    for (; made < count; made++) {
        uint64_t header = headers[made];
        size_t length = cells_for(KIND_RECORD, header_slot_count(header));
        if (UNLIKELY(length >= SHORT_RUN || next + length > end)) break;
        __builtin_prefetch(&cells[next + ENOUGH_CELLS], 1); /* which the next call clears */
        __builtin_prefetch(&ids[next + ENOUGH_CELLS / 2], 1);
        if (addresses) __builtin_prefetch(&places[next + ENOUGH_CELLS / 2], 1);
        cells[next] = header;
        ids[next] = id + made;
        if (addresses) places[next] = addresses[made];
        groups[next / GROUP_CELLS].starts[KIND_RECORD] |= bit_at(next);
        records[made] = make_ref(next, KIND_RECORD);
        bytes += header_bytes(header);
        next += length;
    }
    POISON(&cells[next], (end - next) * CELL_BYTES);
    heap_occupy(heap, (Cell)first, (uint32_t)(next - first));
    heap_flip_used(heap, (Cell)first, (uint32_t)(next - first));
    heap->run_cursors[0] = cell_of(records[made - 1]);
    heap->end_of_runs = most(heap->end_of_runs, next);
    heap->tail_cells += next - first - made;
    heap->live = (Tally){heap->live.objects + made, heap->live.bytes + bytes};
    return made;
}

BIT_LOOP static size_t place_records(Heap *heap, const uint64_t *headers, size_t count, uint64_t id,
                                     const uint64_t *addresses, Ref *records) {
    size_t made = 0;
    while (made < count) {
        uint32_t slots = header_slot_count(headers[made]), length = cells_for(KIND_RECORD, slots);
        Cell first = heap_find_run(heap, length);
        if (first == 0) break;
        heap->free_at_cursor = 0;
        if (length >= SHORT_RUN) {
            records[made] =
                heap_place(heap, first, KIND_RECORD, slots, header_bytes(headers[made]), id + made);
            if (addresses) *heap_address(heap, records[made]) = addresses[made];
            made++;
        } else if (addresses) {
            made += fill_gap(heap, first, headers + made, count - made, id + made, addresses + made,
                             records + made);
        } else {
            made += fill_gap(heap, first, headers + made, count - made, id + made, NULL,
                             records + made);
        }
    }
    return made;
}

/* Each takes the cells that heap_find_run would give. */
size_t heap_place_records(Heap *heap, const uint64_t *headers, size_t count, uint64_t first_id,
                          const uint64_t *addresses, Ref *records) {
    return place_records(heap, headers, count, first_id, addresses, records);
}

/* ---- Freeing ---- */

/* Adding a 1 to the first of a row of 1s carries through them all, so one addition finds the cells
 * that follow each of these starts. */
static uint64_t tails_of(const Group *group, uint64_t starts) {
    uint64_t tails = group->used & ~group_objects(group);
    return ((tails + (starts << 1 & tails)) ^ tails) & tails;
}

/* The last object may go on in the next group, and weak ones are rare. Those are freed one by one.
 * The rest are freed 64 at a time, and of them only a record's header is read. */
BIT_LOOP static void free_objects(Heap *heap, size_t index, uint64_t objects, Tally *freed) {
    Group *group = heap_group(heap, index);
    for (uint64_t rest = objects & group->tracked; rest;)
        handles_forget(heap, heap_take_object(heap, index, &rest));
    uint64_t pairs = objects & group->starts[KIND_PAIR], ints = objects & group->starts[KIND_INT];
    uint64_t records = objects & group->starts[KIND_RECORD], bytes = 0;
    freed->objects += count_bits(objects);

    if (objects != (pairs | ints)) {
        uint64_t apart = objects & ~(pairs | ints | records), tails = tails_of(group, records);
        if ((records | tails) >> (GROUP_CELLS - 1)) apart |= bit_at(highest_bit(records));
        records &= ~apart;
        tails = tails_of(group, records);
        while (apart) {
            Ref object = heap_take_object(heap, index, &apart);
            bytes += heap_bytes(heap, object);
            heap_disclaim(heap, object, heap_cell_count(heap, object));
        }
        const uint64_t *cells = (const uint64_t *)heap->cells.data + index * GROUP_CELLS;
        for (uint64_t rest = records; rest;) bytes += header_bytes(cells[take_lowest_bit(&rest)]);
        heap->tail_cells -= count_bits(tails);
        objects = pairs | ints | records | tails;
    }
    freed->bytes += bytes + count_bits(pairs) * PAIR_BYTES + count_bits(ints) * INT_BYTES;
    for (uint64_t rest = objects; POISONING && rest;)
        POISON(heap_words(heap, make_ref(index * GROUP_CELLS + take_lowest_bit(&rest), 0)),
               CELL_BYTES);
    group->used &= ~objects;
    group->starts[KIND_PAIR] &= ~pairs;
    group->starts[KIND_INT] &= ~ints;
    group->starts[KIND_RECORD] &= ~records;
}

void heap_free(Heap *heap, size_t index, uint64_t objects, Tally *freed) {
    free_objects(heap, index, objects, freed);
}
