#include "core/space/support/class_pages.h"

/* ---- A class's queue ---- */

static uint32_t number_of(const ClassPages *pages, const ClassPage *page) {
    return (uint32_t)(page - page_numbered(pages, 0));
}

static ClassPage *queued_at(const ClassPages *pages, const PageQueue *queue, uint32_t position) {
    return page_numbered(pages, ((const uint32_t *)queue->numbers.data)[position]);
}

static void put(const ClassPages *pages, const PageQueue *queue, uint32_t at, ClassPage *page) {
    ((uint32_t *)queue->numbers.data)[at] = number_of(pages, page);
    page->position = at;
}

/* Fills the gap at that position with the page, moving it up or down to where it belongs. */
static void sift(const ClassPages *pages, const PageQueue *queue, uint32_t gap, ClassPage *page) {
    for (; gap > 0 && queued_at(pages, queue, (gap - 1) / 2)->start > page->start;
         gap = (gap - 1) / 2)
        put(pages, queue, gap, queued_at(pages, queue, (gap - 1) / 2));
    for (uint32_t child; (child = 2 * gap + 1) < queue->count; gap = child) {
        child += child + 1 < queue->count &&
                 queued_at(pages, queue, child + 1)->start < queued_at(pages, queue, child)->start;
        if (queued_at(pages, queue, child)->start > page->start) break;
        put(pages, queue, gap, queued_at(pages, queue, child));
    }
    put(pages, queue, gap, page);
}

void enqueue_page(const ClassPages *pages, PageQueue *queue, ClassPage *page) {
    queue->count++;
    sift(pages, queue, queue->count - 1, page);
}

void dequeue_page(const ClassPages *pages, PageQueue *queue, const ClassPage *page) {
    ClassPage *last = queued_at(pages, queue, --queue->count);
    if (last != page) sift(pages, queue, page->position, last);
}

/* ---- Pages ---- */

bool reserve_page(ClassPages *pages, PageQueue *queue) {
    return buffer_reserve(&pages->entries, ((size_t)pages->last_number + 2) * sizeof(ClassPage)) &&
           buffer_reserve(&queue->numbers,
                          ((size_t)queue->pages_of_class + 1) * sizeof(uint32_t)) &&
           map_reserve(&pages->numbers, pages->numbers.count + 1);
}

void add_page(ClassPages *pages, PageQueue *queue, uint64_t start, uint32_t cell) {
    uint32_t number = pages->first_spare ? pages->first_spare : ++pages->last_number;
    ClassPage *page = page_numbered(pages, number);
    if (pages->first_spare) pages->first_spare = page->position;
    *page = (ClassPage){.start = start, .cells = SPACE_PAGE / cell};
    free_cells(page, (Run){start, (uint64_t)page->cells * cell, cell});
    map_put(&pages->numbers, start, number);
    queue->pages_of_class++;
    enqueue_page(pages, queue, page);
}

void remove_page(ClassPages *pages, PageQueue *queue, ClassPage *page) {
    dequeue_page(pages, queue, page);
    queue->pages_of_class--;
    map_take(&pages->numbers, page->start);
    page->position = pages->first_spare;
    pages->first_spare = number_of(pages, page);
    pages->latest = 0;
}

void close_pages(ClassPages *pages, PageQueue *queues, size_t count) {
    for (size_t i = 0; i < count; i++) buffer_free(&queues[i].numbers);
    buffer_free(&pages->entries);
    map_free(&pages->numbers);
}
