/* Two halves, for a collector that copies: bump allocation in one, with the other kept free.
 *
 * Copying a large block would cost too much, so it takes whole pages in a range of its own, by
 * first fit, and never moves. That range is endless, as it is for a collector that maps each.
 *
 * Invariant: 2 * small + large <= size, so every small block could be copied.
 * Time:      an addition and a comparison, for a small block.
 * Waste:     the copy reserve: as much again as the small blocks take. */
#include "core/space/space.h"

uint64_t second_half(const Space *space) {
    return align_down(space->size / 2, space->alignment);
}

uint64_t first_large_address(const Space *space) {
    return align_up(space->size, SPACE_PAGE);
}

static bool open_large_range(Space *space) {
    Run range = {.start = first_large_address(space)};
    range.size = INT64_MAX - range.start;
    return release_to_holes(space, &range) == STATUS_OK;
}

static uint64_t round_if_large(uint64_t size) {
    return size > LARGEST_COPIED ? align_up(size, SPACE_PAGE) : size;
}

static uint64_t room(const Space *space) {
    return space->size - 2 * (space->top - space->base) - space->large_bytes;
}

static Status place(Space *space, uint64_t count, Run *run) {
    if (run->block <= LARGEST_COPIED) {
        fill_run(run, space->top, room(space) / 2, count);
        space->top += run->size;
    } else if (run->block <= room(space)) {
        TRY(place_first_fit(space, 1, run));
        space->large_bytes += run->size;
    }
    return STATUS_OK;
}

static Status release(Space *space, Run *run) {
    if (run->block <= LARGEST_COPIED) {
        space->top -= run->size;
    } else {
        TRY(release_to_holes(space, run));
        space->large_bytes -= run->size;
    }
    return STATUS_OK;
}

static uint64_t largest_block(const Space *space) {
    uint64_t pages = align_down(room(space), SPACE_PAGE);
    return pages > LARGEST_COPIED
               ? pages
               : least(align_down(room(space) / 2, space->alignment), LARGEST_COPIED);
}

const Allocator semispace_allocator = {
    .open = open_large_range,
    .round = round_if_large,
    .place = place,
    .release = release,
    .largest_block = largest_block,
};
