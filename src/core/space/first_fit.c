/* first-fit: a block goes in the lowest hole that fits.
 *
 * Small leftovers gather at the low end, and the high end stays whole for large blocks.
 *
 * Invariant: no two holes touch, as a block that is freed merges with its neighbours.
 * Time:      logarithmic in the number of holes, to place a block or to free it.
 * Waste:     the holes that are too small for what is asked. */
#include "core/space/space.h"

bool open_one_hole(Space *space) {
    space->size = align_down(space->size, space->alignment);
    Run all = {.size = space->size};
    return all.size == 0 || release_to_holes(space, &all) == STATUS_OK;
}

Status place_first_fit(Space *space, uint64_t count, Run *run) {
    Cursor cursor;
    if (holes_find(&space->holes, run->block, 0, &cursor))
        take_from_hole(&space->holes, &cursor, count, run);
    return STATUS_OK;
}

Status release_to_holes(Space *space, Run *run) {
    if (!holes_reserve(&space->holes)) return STATUS_NO_MEMORY;
    holes_merge(&space->holes, hole_of(*run));
    return STATUS_OK;
}

bool release_all_to_holes(Space *space, const Runs *list) {
    return holes_merge_all(&space->holes, NULL, list);
}

uint64_t largest_hole(const Space *space) {
    return space->holes.largest;
}

const Allocator first_fit_allocator = {
    .choice = {"first-fit", "The lowest hole that fits"},
    .open = open_one_hole,
    .place = place_first_fit,
    .release = release_to_holes,
    .release_all = release_all_to_holes,
    .largest_block = largest_hole,
};
