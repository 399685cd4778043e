/* Bump allocation, for collectors that slide: each block goes right after the one before.
 *
 * Invariant: blocks fill [0, top), and all above is free. Only the latest blocks can be released,
 *            to undo their placing. A collection slides the survivors together and sets `top`.
 * Time:      an addition and a comparison.
 * Waste:     none. */
#include "core/space/space.h"

static uint64_t room(const Space *space) {
    return align_down(space->size - space->top, space->alignment);
}

static Status place(Space *space, uint64_t count, Run *run) {
    fill_run(run, space->top, room(space), count);
    space->top += run->size;
    return STATUS_OK;
}

static Status release(Space *space, Run *run) {
    space->top -= run->size;
    return STATUS_OK;
}

const Allocator bump_allocator = {.place = place, .release = release, .largest_block = room};
