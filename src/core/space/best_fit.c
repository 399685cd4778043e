/* best-fit: a block goes in the smallest hole that fits, and among those in the lowest.
 *
 * That spares the large holes, and leaves slivers that nothing fits in.
 *
 * Invariant: two sets have the same holes. The one in order of size finds the best, and the one in
 *            order of address finds a freed block's neighbours.
 * Time:      logarithmic in the number of holes, in each of the two.
 * Waste:     the slivers. */
#include "core/space/support/free_list.h"

static bool smallest_fit(const FreeList *list, uint64_t block, uint64_t rover, Cursor *hole) {
    (void)rover;
    if (block > list->holes.largest) return false;
    holes_locate(&list->by_size, (Hole){.size = block}, hole);
    holes_locate(&list->holes, hole_at(hole), hole);
    return true;
}

static Status place(Space *space, uint64_t count, Run *run) {
    return free_list_place(list_of(space), smallest_fit, 0, count, run);
}

static bool open_both(Space *space) {
    list_of(space)->by_size.by_size = true;
    return fit_open(space);
}

const SpaceKind best_fit_space = {
    .choice = {"best-fit", "The smallest hole that fits"},
    .open = open_both,
    .place = place,
    FIT_SPACE,
};
