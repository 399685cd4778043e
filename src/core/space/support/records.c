/* Placing many records in one call. */
#include "core/space/space.h"

/* For as long as they fit at the cursor, which only a space that does not round has. */
static size_t bump_records(Space *space, const uint64_t *headers, size_t count,
                           uint64_t *addresses) {
    uint64_t next = space->cursor.start, end = space->cursor.end, alignment = space->alignment;
    uint64_t largest = space->largest_object;
    size_t placed = 0;
    for (; placed < count; placed++) {
        uint64_t bytes = header_bytes(headers[placed]), block = align_up(most(bytes, 1), alignment);
        if (UNLIKELY(bytes > largest || next + block > end)) break;
        addresses[placed] = next;
        next += block;
    }
    space->occupied += next - space->cursor.start;
    space->cursor.start = next;
    return placed;
}

size_t space_place_records(Space *space, const uint64_t *headers, size_t count,
                           uint64_t *addresses) {
    size_t placed = 0;
    while (placed < count && space->occupied < space->alarm) {
        space_settle(space);
        if (space->kind->place_records)
            placed += space->kind->place_records(space, headers + placed, count - placed,
                                                 addresses + placed);
        else if (space->alarm == NO_LIMIT)
            placed += bump_records(space, headers + placed, count - placed, addresses + placed);
        if (placed == count || header_bytes(headers[placed]) > space->largest_object ||
            space->occupied >= space->alarm)
            break;
        Run run = {.block = block_for(space, header_bytes(headers[placed]))};
        if (space_place(space, 1, &run) != STATUS_OK || run.size == 0) break;
        addresses[placed++] = run.start;
    }
    return placed;
}
