/* size-classes: each page holds blocks of one size, as in Boehm's collector and most mallocs.
 *
 * A small block is rounded up to its class, and takes the lowest free cell of that class or else
 * starts the lowest free page. A large block takes whole pages, by first fit.
 *
 * Invariant: the free list has the free pages. A page of a class has a bit for each free cell, is
 *            never wholly free, and is in its class's queue unless it is full.
 * Time:      a few instructions for a cell, and logarithmic time for a page.
 * Waste:     the rounding, and free cells in the pages of a class that is no longer asked for. */
#include "core/base/processor.h"
#include "core/space/support/class_pages.h"
#include "core/space/support/free_list.h"

enum { LARGEST_SMALL = SPACE_PAGE / 2, CLASSES = LARGEST_SMALL / GRAIN };

/* Cells that a class has taken out of its lowest page, 64 at a time: bit i is the cell at
 * `start` + i * its size. */
typedef struct Handful {
    uint64_t cells, start;
} Handful;

typedef struct Classes {
    FitSpace free_pages;
    ClassPages pages;
    PageQueue with_room[CLASSES];
    Handful handfuls[CLASSES]; /* empty between calls */
} Classes;

/* The class of so many grains is the largest size that still gives a page as many cells: a smaller
 * one would save nothing. */
#define CLASS(grains) (SPACE_PAGE / (SPACE_PAGE / ((grains)*GRAIN)) / GRAIN * GRAIN)
#define FOUR(n) CLASS(n), CLASS((n) + 1), CLASS((n) + 2), CLASS((n) + 3)
#define SIXTEEN(n) FOUR(n), FOUR((n) + 4), FOUR((n) + 8), FOUR((n) + 12)
#define SIXTY_FOUR(n) SIXTEEN(n), SIXTEEN((n) + 16), SIXTEEN((n) + 32), SIXTEEN((n) + 48)

HOT_INLINE uint64_t class_of(uint64_t bytes) {
    static const uint16_t classes[1 + CLASSES] = {GRAIN, SIXTY_FOUR(1), SIXTY_FOUR(65)};
    return classes[(bytes + GRAIN - 1) / GRAIN];
}

static uint64_t round_to_class(uint64_t size) {
    return size > LARGEST_SMALL ? align_up(size, SPACE_PAGE) : class_of(size);
}

static PageQueue *queue_of(Space *space, uint64_t cell) {
    return &((Classes *)space)->with_room[cell / GRAIN - 1];
}

static ClassPages *pages_of(Space *space) {
    return &((Classes *)space)->pages;
}

HOT_INLINE void take_from_class(Space *space, uint64_t count, Run *run) {
    PageQueue *queue = queue_of(space, run->block);
    ClassPage *page = lowest_page(pages_of(space), queue);
    take_cells(page, count, run);
    if (UNLIKELY(page->free_cells == 0)) dequeue_page(pages_of(space), queue, page);
}

static Status start_page(Space *space, uint64_t cell) {
    ClassPages *pages = pages_of(space);
    Run run = {.block = SPACE_PAGE};
    if (!reserve_page(pages, queue_of(space, cell))) return STATUS_NO_MEMORY;
    TRY(free_list_place(list_of(space), lowest_fit, 0, 1, &run));
    if (run.size == 0) return STATUS_OK;
    add_page(pages, queue_of(space, cell), run.start, (uint32_t)cell);
    space->slack += SPACE_PAGE % cell;
    return STATUS_OK;
}

static Status place(Space *space, uint64_t count, Run *run) {
    if (run->block > LARGEST_SMALL)
        return free_list_place(list_of(space), lowest_fit, 0, count, run);
    if (queue_of(space, run->block)->count == 0) TRY(start_page(space, run->block));
    if (queue_of(space, run->block)->count > 0) take_from_class(space, count, run);
    return STATUS_OK;
}

/* ---- Many records ---- */

static bool take_handful(Space *space, uint64_t cell, Handful *handful) {
    PageQueue *queue = queue_of(space, cell);
    if (queue->count == 0 && (start_page(space, cell) != STATUS_OK || queue->count == 0))
        return false;
    ClassPage *page = lowest_page(pages_of(space), queue);
    size_t word = 0;
    while (page->free[word] == 0) word++;
    *handful = (Handful){page->free[word], page->start + 64 * word * cell};
    page->free[word] = 0;
    page->free_cells -= count_bits(handful->cells);
    if (page->free_cells == 0) dequeue_page(pages_of(space), queue, page);
    return true;
}

static void put_back(Space *space, uint64_t cell, Handful handful) {
    ClassPage *page = page_at(pages_of(space), handful.start);
    if (page->free_cells == 0) enqueue_page(pages_of(space), queue_of(space, cell), page);
    page->free[cells_in(page, handful.start - page->start) / 64] = handful.cells;
    page->free_cells += count_bits(handful.cells);
}

BIT_LOOP static size_t place_records(Space *space, const uint64_t *headers, size_t count,
                                     uint64_t *addresses) {
    Handful *handfuls = ((Classes *)space)->handfuls;
    uint64_t occupied = space->occupied, alarm = space->alarm, classes_used[CLASSES / 64] = {0};
    size_t placed = 0;
    for (; placed < count && occupied < alarm; placed++) {
        uint64_t bytes = header_bytes(headers[placed]);
        if (UNLIKELY(bytes > LARGEST_SMALL)) break;
        uint64_t cell = class_of(bytes), class = cell / GRAIN - 1;
        if (UNLIKELY(handfuls[class].cells == 0)) {
            if (!take_handful(space, cell, &handfuls[class])) break;
            set_bit(classes_used, class);
        }
        addresses[placed] = handfuls[class].start + take_lowest_bit(&handfuls[class].cells) * cell;
        occupied += cell;
    }
    for (size_t word = 0; word < COUNT_OF(classes_used); word++) {
        while (classes_used[word]) {
            size_t class = 64 * word + take_lowest_bit(&classes_used[word]);
            if (handfuls[class].cells) put_back(space, (class + 1) * GRAIN, handfuls[class]);
            handfuls[class].cells = 0;
        }
    }
    space->occupied = occupied;
    return placed;
}

/* ---- Freeing ---- */

static void give_up_page(Space *space, ClassPage *page, uint64_t cell) {
    free_list_release(list_of(space), &(Run){page->start, SPACE_PAGE, SPACE_PAGE}, 1);
    remove_page(pages_of(space), queue_of(space, cell), page);
    space->slack -= SPACE_PAGE % cell;
}

/* The run lies in one page. */
HOT_INLINE void release_cells(Space *space, Run run) {
    ClassPage *page = page_at(pages_of(space), run.start);
    if (UNLIKELY(page->free_cells == 0))
        enqueue_page(pages_of(space), queue_of(space, run.block), page);
    free_cells(page, run);
    if (UNLIKELY(page->free_cells == page->cells)) give_up_page(space, page, run.block);
}

BIT_LOOP static void release(Space *space, const Run *runs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Run run = runs[i];
        if (UNLIKELY(run.block > LARGEST_SMALL)) {
            free_list_release(list_of(space), &runs[i], 1);
            continue;
        }
        for (uint64_t room; run.size > (room = SPACE_PAGE - run.start % SPACE_PAGE);) {
            release_cells(space, (Run){run.start, room, run.block});
            run = (Run){run.start + room, run.size - room, run.block};
        }
        release_cells(space, run);
    }
}

static Room room(Space *space) {
    Room room = fit_room(space);
    for (uint64_t cell = LARGEST_SMALL; room.largest_block == 0 && cell > 0; cell -= GRAIN)
        if (queue_of(space, cell)->count > 0) room.largest_block = cell;
    return room;
}

static const char *remark(Space *space, uint64_t block) {
    if (size_of(space->range) == 0)
        return ", as this allocator uses only whole pages of 4096 bytes";
    bool is_other_class =
        free_list_largest(list_of(space)) == 0 && room(space).largest_block > block;
    return is_other_class ? ", but that is a cell of another size class" : "";
}

static bool open_classes(Space *space) {
    space->range.end = align_down(space->range.end, SPACE_PAGE);
    return fit_open(space);
}

static void close_classes(Space *space) {
    Classes *classes = (Classes *)space;
    close_pages(&classes->pages, classes->with_room, CLASSES);
    fit_close(space);
}

const SpaceKind size_class_space = {
    .choice = {"size-classes", "Pages of equal cells, and whole pages for a large block"},
    .size = sizeof(Classes),
    .has_holes = true,
    .open = open_classes,
    .close = close_classes,
    .round = round_to_class,
    .place = place,
    .place_records = place_records,
    .release = release,
    .room = room,
    .remark = remark,
    .regions = fit_regions,
};
