/* first-fit: a block goes in the lowest hole that fits.
 *
 * Small leftovers gather at the low end, and the high end stays whole for large blocks.
 *
 * Invariant: no two holes touch, as a block that is freed merges with its neighbours.
 * Time:      logarithmic in the number of holes, to place a block or to free it.
 * Waste:     the holes that are too small for what is asked. */
#include "core/space/support/free_list.h"

static Status place(Space *space, uint64_t count, Run *run) {
    return free_list_place(list_of(space), lowest_fit, 0, count, run);
}

const SpaceKind first_fit_space = {
    .choice = {"first-fit", "The lowest hole that fits"},
    .open = fit_open,
    .place = place,
    FIT_SPACE,
};
