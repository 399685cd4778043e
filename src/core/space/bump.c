/* A bump space, for collectors that slide: each block goes right after the one before.
 *
 * Invariant: blocks lie end to end up to the cursor, and all above it is free. A dead one takes up
 *            room until a collection rewinds the cursor and places the survivors again.
 * Time:      an addition and a comparison.
 * Waste:     none. */
#include "core/space/spaces.h"

typedef struct Bump {
    Space space;
    uint64_t settled; /* the bytes of the last collection's survivors */
} Bump;

static bool open_bump(Space *space) {
    space->cursor = space->range;
    return true;
}

void bump_rewind(Space *space, bool only_the_new) {
    space->occupied = only_the_new ? ((Bump *)space)->settled : 0;
    space->cursor.start = space->range.start + space->occupied;
}

void bump_settle(Space *space) {
    ((Bump *)space)->settled = space->occupied;
}

static Room room(Space *space) {
    return (Room){size_of(space->cursor), align_down(size_of(space->cursor), space->alignment)};
}

static size_t regions(const Space *space, Region all[MOST_REGIONS_OF_A_SPACE]) {
    *all = (Region){.name = "heap", .range = space->range};
    if (space->is_endless) all->range.end = space->cursor.start;
    return 1;
}

const SpaceKind bump_space = {
    .size = sizeof(Bump),
    .open = open_bump,
    .room = room,
    .regions = regions,
};
