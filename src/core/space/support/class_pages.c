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

static void enter(const ClassPages *pages, uint32_t number) {
    uint32_t *bucket = bucket_of(pages, page_numbered(pages, number)->start);
    page_numbered(pages, number)->next = *bucket;
    *bucket = number;
}

/* It grows only when there is no spare entry, so every entry is a page. */
static bool reserve_bucket(ClassPages *pages) {
    if (pages->first_spare || 2 * ((uint64_t)pages->last_number + 1) <= bit_at(pages->bucket_bits))
        return true;
    Buffer larger = {0};
    if (!buffer_resize(&larger, sizeof(uint32_t) << (pages->bucket_bits + 2))) return false;
    buffer_free(&pages->buckets);
    pages->buckets = larger;
    pages->bucket_bits += 2;
    for (uint32_t number = 1; number <= pages->last_number; number++) enter(pages, number);
    return true;
}

bool reserve_page(ClassPages *pages, PageQueue *queue) {
    return buffer_reserve(&pages->entries, ((size_t)pages->last_number + 2) * sizeof(ClassPage)) &&
           buffer_reserve(&queue->numbers,
                          ((size_t)queue->pages_of_class + 1) * sizeof(uint32_t)) &&
           reserve_bucket(pages);
}

void add_page(ClassPages *pages, PageQueue *queue, uint64_t start, uint32_t cell) {
    uint32_t number = pages->first_spare ? pages->first_spare : ++pages->last_number;
    ClassPage *page = page_numbered(pages, number);
    if (pages->first_spare) pages->first_spare = page->next;
    *page =
        (ClassPage){.start = start, .cells = SPACE_PAGE / cell, .inverse = UINT32_MAX / cell + 1};
    free_cells(page, (Run){start, (uint64_t)page->cells * cell, cell});
    enter(pages, number);
    queue->pages_of_class++;
    enqueue_page(pages, queue, page);
}

void remove_page(ClassPages *pages, PageQueue *queue, ClassPage *page) {
    dequeue_page(pages, queue, page);
    queue->pages_of_class--;
    uint32_t *link = bucket_of(pages, page->start);
    while (page_numbered(pages, *link) != page) link = &page_numbered(pages, *link)->next;
    *link = page->next;
    page->next = pages->first_spare;
    pages->first_spare = number_of(pages, page);
}

void close_pages(ClassPages *pages, PageQueue *queues, size_t count) {
    for (size_t i = 0; i < count; i++) buffer_free(&queues[i].numbers);
    buffer_free(&pages->entries);
    buffer_free(&pages->buckets);
}
