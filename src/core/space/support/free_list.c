#include "core/space/support/free_list.h"

static bool keeps_sizes(const FreeList *list) {
    return list->by_size.by_size;
}

static bool reserve_a_hole(FreeList *list) {
    return holes_reserve(&list->holes) && (!keeps_sizes(list) || holes_reserve(&list->by_size));
}

/* ---- Freeing ---- */

static void remove_if_any(Holes *holes, Hole hole) {
    if (hole.size == 0) return;
    Cursor cursor;
    holes_locate(holes, hole, &cursor);
    holes_remove(holes, &cursor);
}

static bool add_hole(FreeList *list, Hole hole) {
    if (!reserve_a_hole(list)) return false;
    Merger merger = holes_merge(&list->holes, hole);
    if (!keeps_sizes(list)) return true;
    remove_if_any(&list->by_size, merger.below);
    remove_if_any(&list->by_size, merger.above);
    holes_insert(&list->by_size, merger.whole);
    return true;
}

/* Turns the released blocks into holes. Those that there is no memory for wait until next time. */
static Status settle(FreeList *list) {
    Runs *released = &list->released;
    if (join_runs(released)) {
        if (holes_merge_all(&list->holes, keeps_sizes(list) ? &list->by_size : NULL, released))
            released->count = 0;
        buffer_trim(&released->runs, (list->blocks + released->count) * sizeof(Run));
    }
    for (const Run *runs = released->runs.data; released->count > 0; released->count--)
        if (!add_hole(list, hole_of(runs[released->count - 1]))) return STATUS_NO_MEMORY;
    return STATUS_OK;
}

void free_list_release(FreeList *list, const Run *runs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        list->blocks -= blocks_in(runs[i]);
        append_run(&list->released, (Run){runs[i].start, runs[i].size, ANY_BLOCK});
    }
}

/* ---- Placing ---- */

bool lowest_fit(const FreeList *list, uint64_t block, uint64_t rover, Cursor *hole) {
    (void)rover;
    return holes_find(&list->holes, block, 0, hole);
}

Status free_list_place(FreeList *list, Fit *fit, uint64_t rover, uint64_t count, Run *run) {
    if (list->released.count > 0) TRY(settle(list));
    if (!buffer_reserve(&list->released.runs, (list->blocks + count) * sizeof(Run)) ||
        (keeps_sizes(list) && !holes_reserve(&list->by_size)))
        return STATUS_NO_MEMORY;

    Cursor cursor;
    if (!fit(list, run->block, rover, &cursor)) return STATUS_OK;
    Hole hole = hole_at(&cursor);
    take_from(&(Range){hole_start(hole), hole.end}, count, run);
    holes_take(&list->holes, &cursor, run->size);
    if (keeps_sizes(list)) {
        holes_locate(&list->by_size, hole, &cursor);
        holes_take(&list->by_size, &cursor, run->size);
    }
    list->blocks += blocks_in(*run);
    list->furthest = most(list->furthest, run->start + run->size);
    return STATUS_OK;
}

uint64_t free_list_largest(FreeList *list) {
    (void)settle(list);
    return list->holes.largest;
}

bool free_list_open(FreeList *list, Range range) {
    return size_of(range) == 0 || add_hole(list, (Hole){range.end, size_of(range)});
}

void free_list_close(FreeList *list) {
    holes_free(&list->holes);
    holes_free(&list->by_size);
    buffer_free(&list->released.runs);
}

/* ---- As a space ---- */

bool fit_open(Space *space) {
    space->range.end = align_down(space->range.end, space->alignment);
    return free_list_open(list_of(space), space->range);
}

void fit_close(Space *space) {
    free_list_close(list_of(space));
}

void fit_release(Space *space, const Run *runs, size_t count) {
    free_list_release(list_of(space), runs, count);
}

Room fit_room(Space *space) {
    return (Room){size_of(space->range) - space->occupied, free_list_largest(list_of(space))};
}

size_t fit_regions(const Space *space, Region all[MOST_REGIONS_OF_A_SPACE]) {
    *all = (Region){.name = "heap", .range = space->range};
    if (space->is_endless) all->range.end = ((const FitSpace *)space)->list.furthest;
    return 1;
}
