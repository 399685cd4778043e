/* Two halves, for a collector that copies: bump allocation in one, with the other kept free.
 *
 * Invariant: twice what is occupied, and what is lent to large objects, fit in its size. So every
 *            block could be copied.
 * Time:      an addition and a comparison.
 * Waste:     the copy reserve: as much again as the blocks take. */
#include "core/space/spaces.h"

typedef struct Halves {
    Space space;
    Region halves[2];
    int present; /* the one in use */
    uint64_t lent, most_occupied;
} Halves;

static void set_cursor(Halves *h) {
    uint64_t start = h->halves[h->present].range.start;
    h->space.cursor =
        (Range){start + h->space.occupied, start + (size_of(h->space.range) - h->lent) / 2};
}

static bool open_halves(Space *space) {
    Halves *h = (Halves *)space;
    uint64_t middle = space->range.start + align_down(size_of(space->range) / 2, space->alignment);
    h->halves[0] = (Region){.name = "half 1", .range = {space->range.start, middle}};
    h->halves[1] = (Region){.name = "half 2", .range = {middle, space->range.end}};
    set_cursor(h);
    return true;
}

void semispace_flip(Space *space) {
    Halves *h = (Halves *)space;
    h->present = !h->present;
    h->most_occupied = most(h->most_occupied, space->occupied);
    space->occupied = 0;
    set_cursor(h);
}

Range semispace_idle_half(const Space *space) {
    const Halves *h = (const Halves *)space;
    return h->halves[!h->present].range;
}

void semispace_name_halves(Space *space, const char *first, const char *second) {
    ((Halves *)space)->halves[0].name = first;
    ((Halves *)space)->halves[1].name = second;
}

static uint64_t spare_bytes(const Space *space) {
    return size_of(space->range) - 2 * space->occupied - ((const Halves *)space)->lent;
}

static void set_lent_bytes(Space *space, uint64_t bytes) {
    ((Halves *)space)->lent = bytes;
    set_cursor((Halves *)space);
}

static Room room(Space *space) {
    uint64_t largest = align_down(size_of(space->cursor), space->alignment);
    return (Room){spare_bytes(space), least(largest, space->largest_object)};
}

static size_t regions(const Space *space, Region both[MOST_REGIONS_OF_A_SPACE]) {
    const Halves *h = (const Halves *)space;
    for (int i = 0; i < 2; i++) {
        both[i] = h->halves[i];
        both[i].is_reserve = i != h->present;
        if (space->is_endless)
            both[i].range.end = both[i].range.start + most(h->most_occupied, space->occupied);
    }
    return 2;
}

const SpaceKind semispace = {
    .size = sizeof(Halves),
    .open = open_halves,
    .spare_bytes = spare_bytes,
    .set_lent_bytes = set_lent_bytes,
    .room = room,
    .regions = regions,
};
