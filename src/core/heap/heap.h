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
 *   - The marks are no part of this. Dropping them undoes an unfinished mark.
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
    SPARE_SLOTS = 8, /* can be read past the end of any object */
    ID_SKEW = 24,    /* a cell and its id at equal page offsets would collide in the cache */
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

typedef struct Heap {
    Buffer cells, ids, links, side; /* for each cell: see their accessors */
    Buffer groups, marks;           /* for each group: a Group, and a word of mark bits */
    Buffer pages;                   /* for each page: its PageState, in a byte */
    size_t side_size;
    size_t capacity, top; /* in groups */
    size_t empty_pages;

    size_t cursor;                 /* the group where the search for one free cell goes on */
    uint64_t free_at_cursor;       /* some of that group's free cells, not yet handed out */
    Cell run_cursors[RUN_CLASSES]; /* where the searches go on for 2 to 3 cells, 4 to 7, ... */

    Tally live;          /* what has not been freed */
    uint64_t tail_cells; /* used cells that start nothing */
    uint64_t weak_objects, finalizable_objects;
    size_t unswept; /* from this group on, an unmarked object counts as freed */

    Buffer buckets;     /* the handle table */
    Buffer old_buckets; /* while it shrinks: the larger table that it replaces, */
    size_t old_bucket_count, unmoved_buckets; /* of which the lowest so many are still in use */
    uint64_t tracked_objects;

    uint64_t origin; /* the simulated address of cell 0 */
} Heap;

#define ALL_SWEPT SIZE_MAX

bool heap_open(Heap *heap, size_t side_size);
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
    if (kind_of(ref) == KIND_RECORD) return heap_first_cell(heap, ref) >> SLOT_COUNT_BITS;
    return bytes_for(kind_of(ref));
}

/* ---- Side tables ---- */

static inline uint64_t *heap_id(const Heap *heap, Ref ref) {
    return (uint64_t *)heap->ids.data + ID_SKEW + cell_of(ref);
}

/* The `side_size` bytes that the collector keeps for each cell. */
static inline void *heap_side(const Heap *heap, Ref ref) {
    return (char *)heap->side.data + cell_of(ref) * heap->side_size;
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

uint64_t heap_bytes_from(const Heap *heap, Cell from); /* of the objects from that cell on */

bool heap_children_are_marked(const Heap *heap, Ref object); /* by its strong slots */
void heap_unmark(Heap *heap, Cell from);
void heap_mark_range(Heap *heap, Cell from, Cell end); /* `from` rounds down to its group */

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
void heap_occupy(Heap *heap, Cell first, uint32_t count);
void heap_retire_if_empty(Heap *heap, size_t page);

/* Gives memory back to the system, but for what a heap of `cells` would need. True when done. */
bool heap_trim(Heap *heap, uint64_t cells, Budget *budget);

/* ---- Allocation (allocate.c) ---- */

bool heap_advance_cursor(Heap *heap);

/* These return the first of some free cells, or 0 when the heap cannot grow. */
Cell heap_find_run(Heap *heap, uint32_t count);

static inline Cell heap_find_cell(Heap *heap) {
    if (UNLIKELY(heap->free_at_cursor == 0) && !heap_advance_cursor(heap)) return 0;
    return (Cell)(heap->cursor * GROUP_CELLS + take_lowest_bit(&heap->free_at_cursor));
}

static inline Cell heap_find_cells(Heap *heap, uint32_t count) {
    return count == 1 ? heap_find_cell(heap) : heap_find_run(heap, count);
}

/* Searches go on from this cell. They only move forwards, so rewind after freeing. */
void heap_rewind(Heap *heap, Cell cell);

void heap_claim_tail(Heap *heap, Cell first, uint32_t count);
void heap_release_tail(Heap *heap, Cell first, uint32_t count);

/* Enters an object in the bitmaps, leaving its cells as they are. */
HOT_INLINE void heap_claim(Heap *heap, Ref ref, uint32_t cells) {
    Group *group = heap_group_of(heap, ref);
    group->used |= bit_at(cell_of(ref));
    group->starts[kind_of(ref)] |= bit_at(cell_of(ref));
    if (cells > 1) heap_claim_tail(heap, cell_of(ref) + 1, cells - 1);
    if (is_weak(ref)) heap->weak_objects++;
    UNPOISON(heap_words(heap, ref), (size_t)cells * CELL_BYTES);
}

HOT_INLINE void heap_disclaim(Heap *heap, Ref ref, uint32_t cells) {
    Group *group = heap_group_of(heap, ref);
    group->used &= ~bit_at(cell_of(ref));
    group->starts[kind_of(ref)] &= ~bit_at(cell_of(ref));
    if (cells > 1) heap_release_tail(heap, cell_of(ref) + 1, cells - 1);
    if (is_weak(ref)) heap->weak_objects--;
    POISON(heap_words(heap, ref), (size_t)cells * CELL_BYTES);
}

/* Makes an object of nil slots in free cells. */
HOT_INLINE Ref heap_place(Heap *heap, Cell cell, Kind kind, uint32_t slots, uint64_t bytes,
                          uint64_t id) {
    Ref ref = make_ref(cell, kind);
    uint32_t cells = cells_for(kind, slots);
    heap_claim(heap, ref, cells);
    memset(heap_words(heap, ref), 0, (size_t)cells * CELL_BYTES);
    if (kind == KIND_RECORD) heap_set_first_cell(heap, ref, bytes << SLOT_COUNT_BITS | slots);
    heap->live.objects++;
    *heap_id(heap, ref) = id;
    heap->live.bytes += bytes;
    return ref;
}

/* Makes `count` ints with rising values and ids, or fewer if the heap cannot grow. */
uint64_t heap_place_ints(Heap *heap, uint64_t count, uint64_t first_value, uint64_t first_id);

/* Frees some objects of a group, and adds them to `freed`. The caller corrects `live`. */
void heap_free(Heap *heap, size_t index, uint64_t objects, Tally *freed);

static inline void heap_subtract(Heap *heap, Tally freed) {
    heap->live.objects -= freed.objects;
    heap->live.bytes -= freed.bytes;
}

/* Frees everything at once, without looking at any object. */
void heap_empty(Heap *heap);

#endif
