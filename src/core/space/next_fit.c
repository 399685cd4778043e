/* next-fit: first fit that goes on from where the last block went, and wraps round at the end.
 *
 * With a list of holes, that saves passing the small ones at the low end every time. But it cuts
 * into every large hole in turn, so it tends to need more room than first fit.
 *
 * Invariant: `rover` is the end of the block that was placed last.
 * Time:      logarithmic in the number of holes.
 * Waste:     the holes that are too small for what is asked. */
#include "core/space/space.h"

static Status place(Space *space, uint64_t count, Run *run) {
    Cursor cursor;
    if (holes_find(&space->holes, run->block, space->rover, &cursor) ||
        holes_find(&space->holes, run->block, 0, &cursor)) {
        take_from_hole(&space->holes, &cursor, count, run);
        space->rover = run->start + run->size;
    }
    return STATUS_OK;
}

const Allocator next_fit_allocator = {
    .choice = {"next-fit", "The first hole that fits, from where the last block went"},
    .open = open_one_hole,
    .place = place,
    .release = release_to_holes,
    .release_all = release_all_to_holes,
    .largest_block = largest_hole,
};
