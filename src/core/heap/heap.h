/* The heap: one array of 8-byte cells, and side tables that describe them.
 *
 *   pair             [left, right]
 *   int              [value]
 *   record           [slot count and simulated bytes] [slot, slot] ...
 *   weak, ephemeron  [key, value] [two links for the collector's use]
 *
 * A Ref carries its object's kind, so pairs and ints need no header, and a marker can skip an int
 * without touching it. Refs are offsets, so the array may move when it grows.
 *
 * Invariants, which verify.c checks:
 *   - An object has a `starts` bit at its first cell and a `used` bit at every cell.
 *   - Cell 0 is used and starts nothing, so no object is NIL.
 *   - Every slot of an object that has not been freed holds NIL or another such object.
 *   - Every used cell lies below `top`, in a page that is PAGE_OCCUPIED.
 *   - The marks are no part of this. Resetting them undoes an unfinished mark.
 */
#ifndef GCSIM_HEAP_H
#define GCSIM_HEAP_H

#include <string.h>

#include "core/base/bits.h"
#include "core/base/budget.h"
#include "core/base/memory.h"
#include "core/base/sanitizer.h"
#include "core/heap/object.h"

typedef uint32_t Cell;

enum {
    CELL_BYTES = 8,
    GROUP_CELLS = 64,
    PAGE_GROUPS = 64,
    PAGE_CELLS = PAGE_GROUPS * GROUP_CELLS,
    SLOT_COUNT_BITS = 28,
    RUN_CLASSES = 28,
    SHORT_RUN = 16,  /* runs of fewer cells are all of one class */
    SPARE_SLOTS = 8, /* can be read past the end of any object */
    ID_SKEW = 24,    /* a cell and its id at equal page offsets would collide in the cache */
    ADDRESS_SKEW = 2 * ID_SKEW,
};

enum { KEY, VALUE, NEXT_LINK, PREVIOUS_LINK }; /* the words of a weak object */

/* One bit for each of 64 cells, in one cache line. */
typedef struct Group {
    uint64_t used;
    uint64_t starts[KINDS];
    uint64_t tracked; /* in the handle table */
    uint64_t finalizable;
} Group;

typedef enum PageState { PAGE_RELEASED, PAGE_EMPTY, PAGE_OCCUPIED } PageState;

typedef struct Tally {
    uint64_t objects, bytes;
} Tally;

/* The side tables that only some heaps have. */
typedef struct Extras {
    size_t side_size; /* bytes for each cell, for the collector's use */
    bool addresses, generations;
} Extras;

typedef struct Heap {
    Buffer cells, ids, links, side, addresses; /* for each cell: see their accessors */
    Buffer groups, marks, old; /* for each group: a Group, and a word of each bitmap */
    Buffer pages;              /* for each page: its PageState, in a byte */
    Extras extras;
    size_t capacity, top; /* in groups */
    size_t empty_pages;

    Cell rewound_to;               /* new objects lie at or above this cell */
    uint64_t end_of_runs;          /* the furthest that a search for a run has gone since */
    size_t cursor;                 /* the group where the search for one free cell goes on */
    uint64_t free_at_cursor;       /* some of that group's free cells, not yet handed out */
    Cell run_cursors[RUN_CLASSES]; /* where the searches go on for short runs, 16 to 31, ... */

    Tally live;          /* what has not been freed */
    uint64_t tail_cells; /* used cells that start nothing */
    uint64_t weak_objects, finalizable_objects;
    size_t unswept; /* from this group on, an unmarked object counts as freed */

    Buffer buckets;     /* the handle table */
    Buffer old_buckets; /* while it shrinks: the larger table that it replaces, */
    size_t old_bucket_count, unmoved_buckets; /* of which the lowest so many are still in use */
    uint64_t tracked_objects;

    uint64_t origin; /* what is reported as the address of cell 0, in a heap without addresses */
} Heap;

#define ALL_SWEPT SIZE_MAX

bool heap_open(Heap *heap, Extras extras);
void heap_close(Heap *heap);

/* ---- Objects ---- */

static inline Cell cell_of(Ref ref) {
    return ref / CELL_BYTES;
}

static inline Ref make_ref(size_t cell, Kind kind) {
    return (Ref)(cell * CELL_BYTES + kind);
}

static inline bool is_weak(Ref ref) {
    return kind_of(ref) >= KIND_WEAK;
}

static inline bool has_strong_slots(Ref ref) {
    return kind_of(ref) <= KIND_RECORD;
}

static inline Ref *heap_words(const Heap *heap, Ref ref) {
    return (Ref *)((char *)heap->cells.data + (ref & ~(Ref)7));
}

/* An object's first cell as one word: an int's value, or a record's header. */
static inline uint64_t heap_first_cell(const Heap *heap, Ref ref) {
    uint64_t word;
    memcpy(&word, heap_words(heap, ref), sizeof word);
    return word;
}

static inline void heap_set_first_cell(const Heap *heap, Ref ref, uint64_t word) {
    memcpy(heap_words(heap, ref), &word, sizeof word);
}

static inline uint32_t header_slot_count(uint64_t header) {
    return (uint32_t)(header & (bit_at(SLOT_COUNT_BITS) - 1));
}

static inline uint64_t header_bytes(uint64_t header) {
    return header >> SLOT_COUNT_BITS;
}

static inline uint64_t make_header(uint32_t slots, uint64_t bytes) {
    return bytes << SLOT_COUNT_BITS | slots;
}

typedef struct Slots {
    Ref *at;
    uint32_t count;
} Slots;

/* The slots that keep their targets alive. */
static inline Slots heap_strong_slots(const Heap *heap, Ref ref) {
    Ref *words = heap_words(heap, ref);
    if (kind_of(ref) == KIND_PAIR) return (Slots){words, 2};
    if (kind_of(ref) != KIND_RECORD) return (Slots){words, 0};
    return (Slots){words + 2, header_slot_count(heap_first_cell(heap, ref))};
}

static inline Slots heap_slots(const Heap *heap, Ref ref) {
    if (is_weak(ref)) return (Slots){heap_words(heap, ref), kind_of(ref) == KIND_WEAK ? 1 : 2};
    return heap_strong_slots(heap, ref);
}

static inline uint32_t cells_for(Kind kind, uint32_t slots) {
    if (kind == KIND_RECORD) return 1 + (slots + 1) / 2;
    return kind >= KIND_WEAK ? 2 : 1;
}

static inline uint32_t heap_cell_count(const Heap *heap, Ref ref) {
    return cells_for(kind_of(ref), heap_strong_slots(heap, ref).count);
}

/* The simulated size of every kind but a record. */
static inline uint64_t bytes_for(Kind kind) {
    static const uint8_t bytes[KINDS] = {PAIR_BYTES, 0, INT_BYTES, WEAK_BYTES, EPHEMERON_BYTES};
    return bytes[kind];
}

static inline uint64_t heap_bytes(const Heap *heap, Ref ref) {
    if (kind_of(ref) == KIND_RECORD) return header_bytes(heap_first_cell(heap, ref));
    return bytes_for(kind_of(ref));
}

/* ---- Side tables ---- */

static inline uint64_t *heap_id(const Heap *heap, Ref ref) {
    return (uint64_t *)heap->ids.data + ID_SKEW + cell_of(ref);
}

/* The `side_size` bytes that the collector keeps for each cell. */
static inline void *heap_side(const Heap *heap, Ref ref) {
    return (char *)heap->side.data + cell_of(ref) * heap->extras.side_size;
}

/* Where the object's block starts, in the simulated address space. */
static inline uint64_t *heap_address(const Heap *heap, Ref ref) {
    return (uint64_t *)heap->addresses.data + ADDRESS_SKEW + cell_of(ref);
}

static inline uint64_t heap_reported_address(const Heap *heap, Ref ref) {
    if (heap->extras.addresses) return *heap_address(heap, ref);
    return heap->origin + (uint64_t)cell_of(ref) * CELL_BYTES;
}

/* Gives an object's new cell all that the side tables say of it. */
HOT_INLINE void heap_copy_notes(const Heap *to, Ref copy, const Heap *from, Ref object) {
    *heap_id(to, copy) = *heap_id(from, object);
    if (from->extras.addresses) *heap_address(to, copy) = *heap_address(from, object);
    size_t side_size = from->extras.side_size;
    if (LIKELY(side_size == 0)) return;
    memcpy(heap_side(to, copy), heap_side(from, object), side_size);
    memset(heap_side(from, object), 0, side_size);
}

static inline Group *heap_group(const Heap *heap, size_t group) {
    return (Group *)heap->groups.data + group;
}

static inline Group *heap_group_of(const Heap *heap, Ref ref) {
    return heap_group(heap, cell_of(ref) / GROUP_CELLS);
}

static inline uint64_t group_objects(const Group *group) {
    const uint64_t *starts = group->starts;
    return starts[KIND_PAIR] | starts[KIND_RECORD] | starts[KIND_INT] | starts[KIND_WEAK] |
           starts[KIND_EPHEMERON];
}

/* The bits of those cells of a group that lie at or above `from`. */
static inline uint64_t group_cells_from(size_t group, Cell from) {
    if (group == from / GROUP_CELLS) return bits_from(from);
    return group > from / GROUP_CELLS ? UINT64_MAX : 0;
}

/* The object that starts at this cell. */
static inline Ref heap_object_at(const Heap *heap, size_t cell) {
    Kind kind = KIND_PAIR;
    while (!(heap_group(heap, cell / GROUP_CELLS)->starts[kind] & bit_at(cell))) kind++;
    return make_ref(cell, kind);
}

/* Removes the lowest of some objects of a group from the set, and returns it. */
static inline Ref heap_take_object(const Heap *heap, size_t group, uint64_t *objects) {
    return heap_object_at(heap, group * GROUP_CELLS + take_lowest_bit(objects));
}

static inline uint64_t *heap_marks(const Heap *heap) {
    return heap->marks.data;
}

static inline bool heap_is_marked(const Heap *heap, Ref ref) {
    return test_bit(heap_marks(heap), cell_of(ref));
}

/* In a heap with generations. Between collections, exactly the old objects are marked. */
static inline uint64_t *heap_old(const Heap *heap) {
    return heap->old.data;
}

static inline bool heap_is_old(const Heap *heap, Ref ref) {
    return test_bit(heap_old(heap), cell_of(ref));
}

static inline bool heap_is_young(const Heap *heap, Ref ref) {
    return ref != NIL && !heap_is_old(heap, ref);
}

static inline bool is_finalizable(const Heap *heap, Ref object) {
    return (heap_group_of(heap, object)->finalizable & bit_at(cell_of(object))) != 0;
}

void flag_finalizable(Heap *heap, Ref object, bool finalizable);

/* It counts as freed, though the sweep has yet to reach it. */
static inline bool heap_is_condemned(const Heap *heap, Ref ref) {
    return cell_of(ref) / GROUP_CELLS >= heap->unswept && !heap_is_marked(heap, ref);
}

static inline uint64_t heap_used_cells(const Heap *heap) {
    return heap->live.objects + heap->tail_cells;
}

uint64_t heap_bytes_in(const Heap *heap, size_t group, uint64_t objects);

bool heap_children_are_marked(const Heap *heap, Ref object); /* by its strong slots */
void heap_unmark(Heap *heap);
void heap_mark_all(Heap *heap);
void heap_reset_marks(Heap *heap, Cell from); /* only the old keep theirs, if there are any */

/* ---- Visiting ---- */

size_t heap_skip_empty_pages(const Heap *heap, size_t group);

/* The first group from this one on that may hold an object, or `top`. */
static inline size_t heap_next_group(const Heap *heap, size_t group) {
    const uint8_t *pages = heap->pages.data;
    if (LIKELY(group < heap->top && pages[group / PAGE_GROUPS] == PAGE_OCCUPIED)) return group;
    return heap_skip_empty_pages(heap, group);
}

#define FOR_EACH_GROUP(group, heap, first)                                   \
    for (size_t group = heap_next_group(heap, first); (group) < (heap)->top; \
         (group) = heap_next_group(heap, (group) + 1))

/* The first object that starts at or after the cell and has not been freed, or NIL. */
Ref heap_next_object(const Heap *heap, Cell from);

#define FOR_EACH_OBJECT(object, heap, first)                          \
    for (Ref object = heap_next_object(heap, first); (object) != NIL; \
         (object) = heap_next_object(heap, cell_of(object) + 1))

/* An invariant that takes a pass over the heap is checked only while that is quick. */
static inline bool heap_is_small(const Heap *heap) {
    return heap->top <= PAGE_GROUPS / 4;
}

bool heap_has_no_black_to_white(const Heap *heap); /* every marked object has marked children */

/* ---- Pages (pages.c) ---- */

bool heap_reserve(Heap *heap, uint64_t cells); /* makes cells [0, cells) exist */
void heap_free_tables(Heap *heap);
void heap_occupy(Heap *heap, Cell first, uint32_t count);
void heap_retire_if_empty(Heap *heap, size_t page);

/* Gives memory back to the system, but for what a heap of `cells` would need. True when done. */
bool heap_trim(Heap *heap, uint64_t cells, Budget *budget);

/* ---- Allocation (allocate.c) ---- */

bool heap_advance_cursor(Heap *heap);

/* These return the first of some free cells, or 0 when the heap cannot grow. */
Cell heap_search_for_run(Heap *heap, uint32_t count);

static inline Cell *heap_run_cursor(Heap *heap, uint32_t count) {
    return &heap->run_cursors[count < SHORT_RUN ? 0 : least(highest_bit(count), RUN_CLASSES - 1)];
}

/* Mostly the first gap is long enough, and lies in the cursor's own group. */
HOT_INLINE Cell heap_find_run(Heap *heap, uint32_t count) {
    Cell *cursor = heap_run_cursor(heap, count);
    size_t group = *cursor / GROUP_CELLS;
    if (UNLIKELY(count >= GROUP_CELLS || group >= heap->top))
        return heap_search_for_run(heap, count);
    uint64_t used = heap_group(heap, group)->used, free = ~used & bits_from(*cursor);
    if (UNLIKELY(used == 0 || free == 0)) return heap_search_for_run(heap, count);
    if (UNLIKELY(~(free >> lowest_bit(free)) & (bit_at(count) - 1)))
        return heap_search_for_run(heap, count);
    if (group <= heap->cursor) heap->free_at_cursor = 0; /* it may take some */
    return *cursor = (Cell)(group * GROUP_CELLS + lowest_bit(free));
}

static inline Cell heap_find_cell(Heap *heap) {
    if (UNLIKELY(heap->free_at_cursor == 0) && !heap_advance_cursor(heap)) return 0;
    return (Cell)(heap->cursor * GROUP_CELLS + take_lowest_bit(&heap->free_at_cursor));
}

HOT_INLINE Cell heap_find_cells(Heap *heap, Kind kind, uint32_t count) {
    return kind == KIND_PAIR || kind == KIND_INT ? heap_find_cell(heap)
                                                 : heap_find_run(heap, count);
}

/* Searches go on from this cell. Its group must have none free below it. They only
 * move forwards, so rewind after freeing. */
void heap_rewind(Heap *heap, Cell cell);

/* The group after the last in which an object can have been made since then. */
size_t heap_end_of_search(const Heap *heap);

void heap_flip_used_widely(Heap *heap, Cell first, uint32_t count);

HOT_INLINE void heap_flip_used(Heap *heap, Cell first, uint32_t count) {
    if (LIKELY(first % GROUP_CELLS + count <= GROUP_CELLS))
        /* NOLINTNEXTLINE(clang-analyzer-core.Undefined*): the count is never 0 */
        heap_group(heap, first / GROUP_CELLS)->used ^= UINT64_MAX >> (64 - count) << first % 64;
    else
        heap_flip_used_widely(heap, first, count);
}

/* Enters an object in the bitmaps, leaving its cells as they are. */
HOT_INLINE void heap_claim(Heap *heap, Ref ref, uint32_t cells) {
    heap_group_of(heap, ref)->starts[kind_of(ref)] |= bit_at(cell_of(ref));
    heap_flip_used(heap, cell_of(ref), cells);
    heap->tail_cells += cells - 1;
    if (is_weak(ref)) heap->weak_objects++;
    UNPOISON(heap_words(heap, ref), (size_t)cells * CELL_BYTES);
}

HOT_INLINE void heap_disclaim(Heap *heap, Ref ref, uint32_t cells) {
    heap_group_of(heap, ref)->starts[kind_of(ref)] &= ~bit_at(cell_of(ref));
    heap_flip_used(heap, cell_of(ref), cells);
    heap->tail_cells -= cells - 1;
    if (is_weak(ref)) heap->weak_objects--;
    POISON(heap_words(heap, ref), (size_t)cells * CELL_BYTES);
}

/* Makes an object of nil slots in free cells. */
HOT_INLINE Ref heap_place(Heap *heap, Cell cell, Kind kind, uint32_t slots, uint64_t bytes,
                          uint64_t id) {
    Ref ref = make_ref(cell, kind);
    uint32_t cells = cells_for(kind, slots);
    heap_claim(heap, ref, cells);
    heap_set_first_cell(heap, ref, kind == KIND_RECORD ? make_header(slots, bytes) : 0);
    if (cells == 2) heap_set_first_cell(heap, ref + CELL_BYTES, 0);
    if (cells > 2) memset(heap_words(heap, ref + CELL_BYTES), 0, (size_t)(cells - 1) * CELL_BYTES);
    heap->live.objects++;
    *heap_id(heap, ref) = id;
    heap->live.bytes += bytes;
    return ref;
}

/* Makes `count` ints with rising values and ids, or fewer if the heap cannot grow. */
uint64_t heap_place_ints(Heap *heap, uint64_t count, uint64_t first_value, uint64_t first_id);

/* Likewise for records with those headers, and with those addresses unless that is NULL. */
size_t heap_place_records(Heap *heap, const uint64_t *headers, size_t count, uint64_t first_id,
                          const uint64_t *addresses, Ref *records);

/* Frees some objects of a group, and adds them to `freed`. The caller corrects `live`. */
void heap_free(Heap *heap, size_t index, uint64_t objects, Tally *freed);

static inline void heap_subtract(Heap *heap, Tally freed) {
    heap->live.objects -= freed.objects;
    heap->live.bytes -= freed.bytes;
}

/* Frees everything at once, without looking at any object. */
void heap_empty(Heap *heap);

#endif
