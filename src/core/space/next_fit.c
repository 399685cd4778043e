/* next-fit: first fit that goes on from where the last block went, and wraps round at the end.
 *
 * With a list of holes, that saves passing the small ones at the low end every time. But it cuts
 * into every large hole in turn, so it tends to need more room than first fit.
 *
 * Invariant: `rover` is the end of the block that was placed last.
 * Time:      logarithmic in the number of holes.
 * Waste:     the holes that are too small for what is asked. */
#include "core/space/support/free_list.h"

static bool next_fit(const FreeList *list, uint64_t block, uint64_t rover, Cursor *hole) {
    return holes_find(&list->holes, block, rover, hole) || holes_find(&list->holes, block, 0, hole);
}

static Status place(Space *space, uint64_t count, Run *run) {
    TRY(free_list_place(list_of(space), next_fit, space->rover, count, run));
    if (run->size > 0) space->rover = run->start + run->size;
    return STATUS_OK;
}

const SpaceKind next_fit_space = {
    .choice = {"next-fit", "The first hole that fits, from where the last block went"},
    .open = fit_open,
    .place = place,
    FIT_SPACE,
};
