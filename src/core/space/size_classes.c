/* size-classes: each page holds blocks of one size, as in Boehm's collector and most mallocs.
 *
 * A small block is rounded up to its class, and takes the lowest free cell of that class or else
 * starts the lowest free page. A large block takes whole pages, by first fit.
 *
 * Invariant: `holes` has the free pages. Each class has its own holes, the free cells of its pages,
 *            and no page of a class is wholly free.
 * Time:      logarithmic in the number of holes.
 * Waste:     the rounding, and free cells in the pages of a class that is no longer asked for. */
#include "core/space/space.h"

enum { GRAIN = 16, LARGEST_SMALL = SPACE_PAGE / 2, CLASSES = LARGEST_SMALL / GRAIN };

static uint32_t cells_in_page(uint64_t cell) {
    return SPACE_PAGE / (uint32_t)cell;
}

/* The largest size that still gives a page as many cells: a smaller one would save nothing. */
static uint64_t round_to_class(uint64_t size) {
    if (size > LARGEST_SMALL) return align_up(size, SPACE_PAGE);
    return align_down(SPACE_PAGE / cells_in_page(align_up(size, GRAIN)), GRAIN);
}

static Holes *free_cells(const Space *space, uint64_t cell) {
    return (Holes *)space->classes.data + cell / GRAIN - 1;
}

static uint64_t usable_in_page(uint64_t cell) {
    return cells_in_page(cell) * cell;
}

static bool open_pages(Space *space) {
    space->size = align_down(space->size, SPACE_PAGE);
    if (!buffer_resize(&space->classes, CLASSES * sizeof(Holes))) return false;
    for (uint64_t cell = GRAIN; cell <= LARGEST_SMALL; cell += GRAIN)
        free_cells(space, cell)->border = SPACE_PAGE;
    return open_one_hole(space);
}

static Status start_page(Space *space, uint64_t cell) {
    Run page = {.block = SPACE_PAGE};
    if (!holes_reserve(free_cells(space, cell))) return STATUS_NO_MEMORY;
    TRY(place_first_fit(space, 1, &page));
    if (page.size > 0)
        holes_insert(free_cells(space, cell),
                     hole_of((Run){page.start, usable_in_page(cell), cell}));
    return STATUS_OK;
}

static Status place(Space *space, uint64_t count, Run *run) {
    if (run->block > LARGEST_SMALL) return place_first_fit(space, count, run);
    Holes *cells = free_cells(space, run->block);
    Cursor cursor;
    if (cells->largest == 0) TRY(start_page(space, run->block));
    if (holes_find(cells, run->block, 0, &cursor)) take_from_hole(cells, &cursor, count, run);
    return STATUS_OK;
}

static Status release_in_one_page(Space *space, Run run) {
    Holes *cells = free_cells(space, run.block);
    if (!holes_reserve(cells) || !holes_reserve(&space->holes)) return STATUS_NO_MEMORY;
    Hole whole = holes_merge(cells, hole_of(run)).whole;
    if (whole.size + run.block <= SPACE_PAGE) return STATUS_OK; /* some cell is still in use */

    Cursor cursor;
    holes_locate(cells, whole, &cursor);
    holes_remove(cells, &cursor);
    holes_merge(&space->holes, (Hole){hole_start(whole) + SPACE_PAGE, SPACE_PAGE});
    return STATUS_OK;
}

static Status release(Space *space, Run *run) {
    if (run->block > LARGEST_SMALL) return release_to_holes(space, run);
    while (run->size > 0) {
        uint64_t size = least(run->size, SPACE_PAGE - run->start % SPACE_PAGE);
        TRY(release_in_one_page(space, (Run){run->start, size, run->block}));
        run->start += size;
        run->size -= size;
    }
    return STATUS_OK;
}

static uint64_t largest_block(const Space *space) {
    if (largest_hole(space) > 0) return largest_hole(space);
    uint64_t cell = LARGEST_SMALL;
    while (cell > 0 && free_cells(space, cell)->largest == 0) cell -= GRAIN;
    return cell;
}

const Allocator size_class_allocator = {
    .choice = {"size-classes", "Pages of equal cells, and whole pages for a large block"},
    .open = open_pages,
    .round = round_to_class,
    .place = place,
    .release = release,
    .largest_block = largest_block,
};
