/* size-classes: each page holds blocks of one size, as in Boehm's collector and most mallocs.
 *
 * A small block is rounded up to its class, and takes the lowest free cell of that class or else
 * starts the lowest free page. A large block takes whole pages, by first fit.
 *
 * Invariant: the free list has the free pages. A page of a class has a bit for each free cell, is
 *            never wholly free, and is in its class's queue unless it is full.
 * Time:      a few instructions for a cell, and logarithmic time for a page.
 * Waste:     the rounding, and free cells in the pages of a class that is no longer asked for. */
#include "core/space/support/class_pages.h"
#include "core/space/support/free_list.h"

enum { LARGEST_SMALL = SPACE_PAGE / 2, CLASSES = LARGEST_SMALL / GRAIN };

typedef struct Classes {
    FitSpace free_pages;
    ClassPages pages;
    PageQueue with_room[CLASSES];
} Classes;

/* The largest size that still gives a page as many cells: a smaller one would save nothing. */
static uint64_t round_to_class(uint64_t size) {
    if (size > LARGEST_SMALL) return align_up(size, SPACE_PAGE);
    uint32_t cell = (uint32_t)align_up(size, GRAIN);
    if (cell * cell <= SPACE_PAGE * GRAIN) return cell; /* so small that each step costs a cell */
    return align_down(SPACE_PAGE / (SPACE_PAGE / cell), GRAIN);
}

static PageQueue *queue_of(Space *space, uint64_t cell) {
    return &((Classes *)space)->with_room[cell / GRAIN - 1];
}

static Status start_page(Space *space, uint64_t cell) {
    ClassPages *pages = &((Classes *)space)->pages;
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
    ClassPages *pages = &((Classes *)space)->pages;
    PageQueue *queue = queue_of(space, run->block);
    if (queue->count == 0) TRY(start_page(space, run->block));
    if (queue->count == 0) return STATUS_OK;

    ClassPage *page = lowest_page(pages, queue);
    take_cells(page, count, run);
    if (page->free_cells == 0) dequeue_page(pages, queue, page);
    return STATUS_OK;
}

/* The run lies in one page. */
static void release_cells(Space *space, Run run) {
    ClassPages *pages = &((Classes *)space)->pages;
    PageQueue *queue = queue_of(space, run.block);
    ClassPage *page = page_at(pages, run.start);
    if (page->free_cells == 0) enqueue_page(pages, queue, page);
    free_cells(page, run);
    if (page->free_cells < page->cells) return;
    free_list_release(list_of(space), &(Run){page->start, SPACE_PAGE, SPACE_PAGE}, 1);
    remove_page(pages, queue, page);
    space->slack -= SPACE_PAGE % run.block;
}

static void release(Space *space, const Run *runs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Run run = runs[i];
        if (run.block > LARGEST_SMALL) free_list_release(list_of(space), &run, 1);
        while (run.block <= LARGEST_SMALL && run.size > 0) {
            uint64_t size = least(run.size, SPACE_PAGE - run.start % SPACE_PAGE);
            release_cells(space, (Run){run.start, size, run.block});
            run = (Run){run.start + size, run.size - size, run.block};
        }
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
    .release = release,
    .room = room,
    .remark = remark,
    .regions = fit_regions,
};
