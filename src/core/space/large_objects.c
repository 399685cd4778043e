/* A space for objects that are too large to move. Each takes whole pages, by first fit.
 *
 * Its range has no end, as if each object were mapped by itself. What limits it is another space,
 * which lends it the bytes and has so many fewer.
 *
 * Invariant: the lender knows how much is occupied here, except in the middle of a collection.
 * Time:      logarithmic to place one, and a look at each in a sweep.
 * Waste:     the rest of each object's last page. */
#include "core/base/map.h"
#include "core/space/spaces.h"
#include "core/space/support/free_list.h"

typedef struct LargeObjects {
    FitSpace pages;
    Space *lender;
    Runs blocks; /* one in each run */
    Map marked;  /* the starts of those that a sweep has kept. A minor one adds to them. */
} LargeObjects;

void large_objects_borrow_from(Space *space, Space *lender) {
    ((LargeObjects *)space)->lender = lender;
}

static uint64_t round_to_pages(uint64_t size) {
    return align_up(size, SPACE_PAGE);
}

static uint64_t spare_bytes(const LargeObjects *large) {
    return large->lender->kind->spare_bytes(large->lender);
}

static void borrow(const LargeObjects *large, uint64_t bytes) {
    large->lender->kind->set_lent_bytes(large->lender, bytes);
}

static Status place(Space *space, uint64_t count, Run *run) {
    (void)count;
    LargeObjects *large = (LargeObjects *)space;
    if (run->block > spare_bytes(large)) return STATUS_OK;
    if (!buffer_reserve(&large->blocks.runs, (large->blocks.count + 1) * sizeof(Run)) ||
        !map_reserve(&large->marked, large->blocks.count + 1))
        return STATUS_NO_MEMORY;
    TRY(free_list_place(list_of(space), lowest_fit, 0, 1, run));
    if (run->size > 0) ((Run *)large->blocks.runs.data)[large->blocks.count++] = *run;
    borrow(large, space->occupied + run->size);
    return STATUS_OK;
}

static void take_back(Space *space, Run run) {
    LargeObjects *large = (LargeObjects *)space;
    large->blocks.count -= blocks_in(run);
    fit_release(space, &run, 1);
    borrow(large, space->occupied);
}

static void begin_sweep(Space *space, bool is_minor) {
    LargeObjects *large = (LargeObjects *)space;
    const Run *blocks = large->blocks.runs.data;
    for (size_t i = 0; !is_minor && i < large->blocks.count; i++)
        map_take(&large->marked, blocks[i].start);
}

static void keep(Space *space, const Run *runs, size_t count) {
    for (size_t i = 0; i < count; i++)
        for (uint64_t offset = 0; offset < runs[i].size; offset += runs[i].block)
            map_put(&((LargeObjects *)space)->marked, runs[i].start + offset, true);
}

static void end_sweep(Space *space, bool is_minor) {
    (void)is_minor;
    LargeObjects *large = (LargeObjects *)space;
    Run *blocks = large->blocks.runs.data;
    size_t kept = 0;
    for (size_t i = 0; i < large->blocks.count; i++) {
        if (map_get(&large->marked, blocks[i].start)) {
            blocks[kept++] = blocks[i];
        } else {
            space->occupied -= blocks[i].size;
            fit_release(space, &blocks[i], 1);
        }
    }
    large->blocks.count = kept;
    borrow(large, space->occupied);
}

static Room room(Space *space) {
    const LargeObjects *large = (LargeObjects *)space;
    uint64_t pages = align_down(spare_bytes(large), SPACE_PAGE);
    return (Room){.largest_block = pages > large->lender->largest_object ? pages : 0};
}

static size_t regions(const Space *space, Region used[MOST_REGIONS_OF_A_SPACE]) {
    const Runs *list = &((const LargeObjects *)space)->blocks;
    const Run *blocks = list->runs.data;
    *used = (Region){.name = "large", .range = {space->range.start, space->range.start}};
    for (size_t i = 0; i < list->count; i++)
        used->range.end = most(used->range.end, blocks[i].start + blocks[i].size);
    return list->count > 0;
}

static void close_large_objects(Space *space) {
    buffer_free(&((LargeObjects *)space)->blocks.runs);
    map_free(&((LargeObjects *)space)->marked);
    fit_close(space);
}

const SpaceKind large_object_space = {
    .size = sizeof(LargeObjects),
    .open = fit_open,
    .close = close_large_objects,
    .round = round_to_pages,
    .place = place,
    .take_back = take_back,
    .begin_sweep = begin_sweep,
    .keep = keep,
    .end_sweep = end_sweep,
    .room = room,
    .regions = regions,
};
