/* A free list: the holes of a space, which merge as blocks are freed. Spaces that are built on it
 * differ in which hole they choose. */
#ifndef GCSIM_FREE_LIST_H
#define GCSIM_FREE_LIST_H

#include "core/space/space.h"
#include "core/space/support/holes.h"

/* All zeros is a list with no holes. */
typedef struct FreeList {
    Holes holes;
    Holes by_size; /* the same holes, if its `by_size` is set */

    /* Freed blocks wait here until a hole is next wanted, since a sweep's are best merged together.
     * It has room for every block, so that freeing cannot fail. */
    Runs released;
    uint64_t blocks;
    uint64_t furthest; /* the end of the highest block that there has been */
} FreeList;

bool free_list_open(FreeList *list, Range range);
void free_list_close(FreeList *list);

/* Finds the hole from which a block should come, among those in order of address. */
typedef bool Fit(const FreeList *list, uint64_t block, uint64_t rover, Cursor *hole);
Fit lowest_fit;

/* As SpaceKind's `place` and `release`. */
Status free_list_place(FreeList *list, Fit *fit, uint64_t rover, uint64_t count, Run *run);
void free_list_release(FreeList *list, const Run *runs, size_t count);

uint64_t free_list_largest(FreeList *list);

/* ---- A space that is nothing but a free list ---- */

typedef struct FitSpace {
    Space space;
    FreeList list;
} FitSpace;

static inline FreeList *list_of(Space *space) {
    return &((FitSpace *)space)->list;
}

bool fit_open(Space *space);
void fit_close(Space *space);
void fit_release(Space *space, const Run *runs, size_t count);
Room fit_room(Space *space);
size_t fit_regions(const Space *space, Region all[MOST_REGIONS_OF_A_SPACE]);

/* All of its SpaceKind but the name, `open` and `place`. */
#define FIT_SPACE                                                                            \
    .size = sizeof(FitSpace), .has_holes = true, .close = fit_close, .release = fit_release, \
    .room = fit_room, .regions = fit_regions

#endif
