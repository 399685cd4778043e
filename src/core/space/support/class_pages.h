/* The pages of size classes: which of a page's cells are free, and which is a class's lowest page
 * with room. */
#ifndef GCSIM_CLASS_PAGES_H
#define GCSIM_CLASS_PAGES_H

#include "core/space/space.h"

enum { GRAIN = 16 }; /* the smallest cell, and the step between two classes */

typedef struct ClassPage {
    uint64_t start;
    uint64_t free[SPACE_PAGE / GRAIN / 64]; /* a bit for each cell */
    uint32_t cells, free_cells;
    uint32_t inverse;  /* 2^32 over the size of a cell, rounded up: to multiply is quicker */
    uint32_t position; /* in its queue */
    uint32_t next;     /* the number of the next page in its bucket, or of the next spare entry */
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
    Buffer buckets; /* a chained hash table of the numbers, by the page's start */
    uint32_t bucket_bits;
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

/* Neighbouring pages get neighbouring buckets, and each lap around the table starts elsewhere. */
static inline uint32_t *bucket_of(const ClassPages *pages, uint64_t address) {
    uint64_t page = address / SPACE_PAGE, lap = page >> pages->bucket_bits;
    return (uint32_t *)pages->buckets.data +
           ((page + (scramble(lap) >> 32)) & (bit_at(pages->bucket_bits) - 1));
}

static inline ClassPage *page_at(const ClassPages *pages, uint64_t address) {
    ClassPage *page = page_numbered(pages, *bucket_of(pages, address));
    while (UNLIKELY(address - page->start >= SPACE_PAGE)) page = page_numbered(pages, page->next);
    return page;
}

/* Fills the run with the page's lowest free cell, and at most `count` in all that follow it. */
static inline void take_cells(ClassPage *page, uint64_t count, Run *run) {
    uint64_t *word = page->free;
    while (*word == 0) word++;
    unsigned first = lowest_bit(*word);
    uint64_t beyond = ~(*word >> first);
    if (count > 1) count = least(count, beyond ? lowest_bit(beyond) : 64);
    *word ^= UINT64_MAX >> (64 - count) << first;
    page->free_cells -= (uint32_t)count;
    run->start = page->start + (64 * (uint64_t)(word - page->free) + first) * run->block;
    run->size = count * run->block;
}

static inline uint64_t cells_in(const ClassPage *page, uint64_t bytes) {
    return bytes * page->inverse >> 32;
}

HOT_INLINE void free_cells(ClassPage *page, Run run) {
    uint64_t first = cells_in(page, run.start - page->start), count = cells_in(page, run.size);
    page->free_cells += (uint32_t)count;
    for (; UNLIKELY(first % 64 + count > 64); first = align_down(first, 64) + 64) {
        page->free[first / 64] |= bits_from(first);
        count -= 64 - first % 64;
    }
    page->free[first / 64] |= UINT64_MAX >> (64 - count) << first % 64;
}

#endif
