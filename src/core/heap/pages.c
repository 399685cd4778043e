/* The heap's memory: growing it, knowing which pages hold objects, and giving the rest back.
 * Passes skip the pages that hold nothing, so their cost follows the heap as it is now. */
#include "core/base/spares.h"
#include "core/heap/heap.h"

enum { SPARE_PAGES = 16 }; /* never given back: touching them again would cost more */

typedef struct Table {
    Buffer *buffer;
    size_t page_bytes, extra_bytes;
} Table;

enum { TABLES = 8 };

static void list_tables(Heap *heap, Table tables[TABLES]) {
    tables[0] = (Table){&heap->cells, (size_t)PAGE_CELLS * CELL_BYTES, SPARE_SLOTS * sizeof(Ref)};
    tables[1] = (Table){&heap->ids, PAGE_CELLS * sizeof(uint64_t), ID_SKEW * sizeof(uint64_t)};
    tables[2] = (Table){&heap->links, PAGE_CELLS * sizeof(Ref), 0};
    tables[3] = (Table){&heap->side, PAGE_CELLS * heap->extras.side_size, 0};
    tables[4] = (Table){&heap->groups, PAGE_GROUPS * sizeof(Group), 0};
    tables[5] = (Table){&heap->marks, PAGE_GROUPS * sizeof(uint64_t), 0};
    size_t address_size = heap->extras.addresses ? sizeof(uint64_t) : 0;
    size_t old_size = heap->extras.generations ? sizeof(uint64_t) : 0;
    tables[6] = (Table){&heap->addresses, PAGE_CELLS * address_size, ADDRESS_SKEW * address_size};
    tables[7] = (Table){&heap->old, PAGE_GROUPS * old_size, 0};
}

static bool needs_no_zeros(const Heap *heap, const Buffer *table) {
    return table == &heap->cells || table == &heap->ids || table == &heap->addresses;
}

void heap_free_tables(Heap *heap) {
    Table tables[TABLES];
    list_tables(heap, tables);
    for (size_t i = 0; i < TABLES; i++)
        (needs_no_zeros(heap, tables[i].buffer) ? buffer_free_to_spare
                                                : buffer_free)(tables[i].buffer);
    buffer_free(&heap->pages);
}

static size_t pages_for(size_t groups) {
    return (groups + PAGE_GROUPS - 1) / PAGE_GROUPS;
}

static void poison_free_cells(const Heap *heap) {
    POISON(heap->cells.data, heap->cells.size);
    FOR_EACH_GROUP(group, heap, 0) {
        for (uint64_t used = heap_group(heap, group)->used; used;) {
            Ref cell = make_ref(group * GROUP_CELLS + take_lowest_bit(&used), 0);
            UNPOISON(heap_words(heap, cell), CELL_BYTES);
        }
    }
}

/* After a failure some tables are larger than the capacity needs, which does no harm. */
static bool resize(Heap *heap, size_t groups) {
    Table tables[TABLES];
    list_tables(heap, tables);
    UNPOISON(heap->cells.data, heap->cells.size);
    bool resized = buffer_reserve(&heap->pages, pages_for(groups));
    for (size_t i = 0; resized && i < TABLES; i++) {
        size_t size = groups * (tables[i].page_bytes / PAGE_GROUPS) + tables[i].extra_bytes;
        resized = needs_no_zeros(heap, tables[i].buffer)
                      ? buffer_resize_from_spare(tables[i].buffer, size)
                      : buffer_resize(tables[i].buffer, size);
    }
    if (resized || groups < heap->capacity) heap->capacity = groups;
    if (POISONING) poison_free_cells(heap);
    return resized;
}

bool heap_reserve(Heap *heap, uint64_t cells) {
    size_t groups = (cells + GROUP_CELLS - 1) / GROUP_CELLS;
    if (groups <= heap->capacity) return true;
    if (cells > MAX_CELLS) return false;
    groups = most(groups, least(2 * heap->capacity, MAX_CELLS / GROUP_CELLS));
    return resize(heap, groups < PAGE_GROUPS ? groups : pages_for(groups) * PAGE_GROUPS);
}

void heap_occupy(Heap *heap, Cell first, uint32_t count) {
    uint8_t *pages = heap->pages.data;
    size_t last = (size_t)first + count - 1;
    for (size_t page = first / PAGE_CELLS; page <= last / PAGE_CELLS; page++) {
        heap->empty_pages -= pages[page] == PAGE_EMPTY;
        pages[page] = PAGE_OCCUPIED;
    }
    heap->top = most(heap->top, last / GROUP_CELLS + 1);
}

size_t heap_skip_empty_pages(const Heap *heap, size_t group) {
    if (group >= heap->top) return heap->top;
    const uint8_t *pages = heap->pages.data;
    size_t page = group / PAGE_GROUPS;
    const uint8_t *next = memchr(pages + page, PAGE_OCCUPIED, pages_for(heap->top) - page);
    return next ? (size_t)(next - pages) * PAGE_GROUPS : heap->top;
}

void heap_retire_if_empty(Heap *heap, size_t page) {
    uint8_t *pages = heap->pages.data;
    /* The allocator's fast path takes cells at the cursor without looking at the page. */
    if (pages[page] != PAGE_OCCUPIED || page == heap->cursor / PAGE_GROUPS) return;
    for (size_t group = page * PAGE_GROUPS; group < least((page + 1) * PAGE_GROUPS, heap->top);
         group++)
        if (heap_group(heap, group)->used) return;
    pages[page] = PAGE_EMPTY;
    heap->empty_pages++;
}

/* Releases the highest empty pages, as allocation fills the lowest first. A run takes in pages
 * that were released before, because neighbours share the system's pages in the small tables. */
static void release_empty_pages(Heap *heap, size_t spare) {
    Table tables[TABLES];
    list_tables(heap, tables);
    uint8_t *pages = heap->pages.data;
    for (size_t page = pages_for(heap->capacity); heap->empty_pages > spare; page--) {
        size_t end = page, empty_before = heap->empty_pages;
        for (; pages[page - 1] != PAGE_OCCUPIED && heap->empty_pages > spare; page--) {
            heap->empty_pages -= pages[page - 1] == PAGE_EMPTY;
            pages[page - 1] = PAGE_RELEASED;
        }
        for (size_t i = 0; heap->empty_pages < empty_before && i < TABLES; i++)
            buffer_release(tables[i].buffer, page * tables[i].page_bytes + tables[i].extra_bytes,
                           end * tables[i].page_bytes + tables[i].extra_bytes);
    }
}

/* A sweep retires a page at its last group, which the page that holds `top` may not have. */
static void lower_top(Heap *heap) {
    const uint8_t *pages = heap->pages.data;
    size_t occupied = pages_for(heap->top);
    heap_retire_if_empty(heap, occupied - 1);
    while (pages[occupied - 1] != PAGE_OCCUPIED) occupied--;
    heap->top = least(heap->top, occupied * PAGE_GROUPS);
}

bool heap_trim(Heap *heap, uint64_t cells, Budget *budget) {
    const uint8_t *pages = heap->pages.data;
    size_t wanted = (cells - least(cells, heap_used_cells(heap))) / PAGE_CELLS;
    size_t spare = wanted + wanted / 8 + SPARE_PAGES;
    lower_top(heap);
    if (heap->empty_pages <= spare + SPARE_PAGES) return true;
    if (*budget == 0) return false;

    size_t count = least(heap->empty_pages - spare, most(*budget / PAGE_GROUPS, 1));
    release_empty_pages(heap, heap->empty_pages - count);
    spend(budget, count * PAGE_GROUPS);
    if (heap->empty_pages > spare + SPARE_PAGES) return false;

    size_t resident = pages_for(heap->capacity);
    while (pages[resident - 1] == PAGE_RELEASED) resident--;
    if (heap->capacity / 4 > resident * PAGE_GROUPS) resize(heap, 2 * resident * PAGE_GROUPS);
    return true;
}
