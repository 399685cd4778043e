/* best-fit: a block goes in the smallest hole that fits, and among those in the lowest.
 *
 * That spares the large holes, and leaves slivers that nothing fits in.
 *
 * Invariant: two sets have the same holes. The one in order of size finds the best, and the one in
 *            order of address finds a freed block's neighbours.
 * Time:      logarithmic in the number of holes, in each of the two.
 * Waste:     the slivers. */
#include "core/space/space.h"

static bool open_both(Space *space) {
    space->holes_by_size.by_size = true;
    if (!open_one_hole(space) || !holes_reserve(&space->holes_by_size)) return false;
    if (space->size > 0) holes_insert(&space->holes_by_size, (Hole){space->size, space->size});
    return true;
}

static Status place(Space *space, uint64_t count, Run *run) {
    Cursor best, same;
    if (run->block > largest_hole(space)) return STATUS_OK;
    if (!holes_reserve(&space->holes_by_size)) return STATUS_NO_MEMORY;
    holes_locate(&space->holes_by_size, (Hole){.size = run->block}, &best);
    holes_locate(&space->holes, hole_at(&best), &same);
    take_from_hole(&space->holes_by_size, &best, count, run);
    holes_take(&space->holes, &same, run->size);
    return STATUS_OK;
}

static void remove_if_any(Holes *holes, Hole hole) {
    if (hole.size == 0) return;
    Cursor cursor;
    holes_locate(holes, hole, &cursor);
    holes_remove(holes, &cursor);
}

static Status release(Space *space, Run *run) {
    Holes *by_size = &space->holes_by_size;
    if (!holes_reserve(&space->holes) || !holes_reserve(by_size)) return STATUS_NO_MEMORY;
    Merger merger = holes_merge(&space->holes, hole_of(*run));
    remove_if_any(by_size, merger.below);
    remove_if_any(by_size, merger.above);
    holes_insert(by_size, merger.whole);
    return STATUS_OK;
}

static bool release_all(Space *space, const Runs *list) {
    return holes_merge_all(&space->holes, &space->holes_by_size, list);
}

const Allocator best_fit_allocator = {
    .choice = {"best-fit", "The smallest hole that fits"},
    .open = open_both,
    .place = place,
    .release = release,
    .release_all = release_all,
    .largest_block = largest_hole,
};
