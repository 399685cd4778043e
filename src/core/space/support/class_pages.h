/* The pages of size classes: which of a page's cells are free, and which is a class's lowest page
 * with room. */
#ifndef GCSIM_CLASS_PAGES_H
#define GCSIM_CLASS_PAGES_H

#include "core/base/map.h"
#include "core/space/space.h"

enum { GRAIN = 16 }; /* the smallest cell, and the step between two classes */

typedef struct ClassPage {
    uint64_t start;
    uint64_t free[SPACE_PAGE / GRAIN / 64]; /* a bit for each cell */
    uint32_t cells, free_cells;
    uint32_t position; /* in its queue; in a spare entry, the number of the next spare one */
} ClassPage;

/* A binary heap of pages, with the lowest first. It has room for all of its class. */
typedef struct PageQueue {
    Buffer numbers;
    uint32_t count, pages_of_class;
} PageQueue;

/* All zeros is empty. Entries are numbered from 1. */
typedef struct ClassPages {
    Buffer entries;
    uint32_t last_number, first_spare;
    Map numbers;     /* by the page's start */
    uint32_t latest; /* the one that page_at found last, or 0 */
} ClassPages;

bool reserve_page(ClassPages *pages, PageQueue *queue); /* so that add_page cannot fail */
void add_page(ClassPages *pages, PageQueue *queue, uint64_t start, uint32_t cell);
void remove_page(ClassPages *pages, PageQueue *queue, ClassPage *page);
void enqueue_page(const ClassPages *pages, PageQueue *queue, ClassPage *page);
void dequeue_page(const ClassPages *pages, PageQueue *queue, const ClassPage *page);
void close_pages(ClassPages *pages, PageQueue *queues, size_t count);

static inline ClassPage *page_numbered(const ClassPages *pages, uint32_t number) {
    return (ClassPage *)pages->entries.data + number;
}

static inline ClassPage *lowest_page(const ClassPages *pages, const PageQueue *queue) {
    return page_numbered(pages, *(const uint32_t *)queue->numbers.data);
}

static inline ClassPage *page_at(ClassPages *pages, uint64_t address) {
    uint64_t start = align_down(address, SPACE_PAGE);
    if (pages->latest == 0 || page_numbered(pages, pages->latest)->start != start)
        pages->latest = (uint32_t)map_get(&pages->numbers, start);
    return page_numbered(pages, pages->latest);
}

/* Fills the run with the page's lowest free cell, and at most `count` in all that follow it. */
static inline void take_cells(ClassPage *page, uint64_t count, Run *run) {
    uint64_t *word = page->free;
    while (*word == 0) word++;
    unsigned first = lowest_bit(*word);
    uint64_t beyond = ~(*word >> first);
    count = least(count, beyond ? lowest_bit(beyond) : 64);
    *word ^= UINT64_MAX >> (64 - count) << first;
    page->free_cells -= (uint32_t)count;
    run->start = page->start + (64 * (uint64_t)(word - page->free) + first) * run->block;
    run->size = count * run->block;
}

static inline void free_cells(ClassPage *page, Run run) {
    uint32_t first = (uint32_t)(run.start - page->start) / (uint32_t)run.block;
    uint32_t end = first + (uint32_t)blocks_in(run);
    page->free_cells += end - first;
    for (uint32_t count; first < end; first += count) {
        count = (uint32_t)least(end - first, 64 - first % 64);
        page->free[first / 64] |= UINT64_MAX >> (64 - count) << first % 64;
    }
}

#endif
