/* A simulated address space, and the allocators that place blocks in it.
 *
 * Only numbers are kept, so a space of any size takes memory only for its holes. An object occupies
 * a block: its bytes, at least 1, rounded up to the alignment and as the allocator needs. */
#ifndef GCSIM_SPACE_H
#define GCSIM_SPACE_H

#include "core/base/choice.h"
#include "core/base/status.h"
#include "core/space/support/holes.h"
#include "core/space/support/runs.h"

enum { SPACE_PAGE = 4096 };

typedef struct Allocator Allocator;

/* Each allocator uses the fields that it needs. */
typedef struct Space {
    const Allocator *allocator;
    uint64_t size, alignment;
    Holes holes;
    Holes holes_by_size;  /* best-fit */
    uint64_t rover;       /* next-fit */
    Buffer classes;       /* size-classes: a Holes for each */
    uint64_t base, top;   /* where objects move: blocks lie end to end in [base, top) */
    uint64_t large_bytes; /* semispaces */
} Space;

struct Allocator {
    Choice choice;
    bool (*open)(Space *space); /* may round `size` down to what it can use */

    /* Rounds an aligned size up further. NULL if it does not, and then it frees any range alike. */
    uint64_t (*round)(uint64_t size);

    /* Places one or more blocks of `run->block` bytes, at most `count`, where it would put them
     * one by one. It leaves `run->size` at 0 if none fits. */
    Status (*place)(Space *space, uint64_t count, Run *run);

    /* Frees the run, and leaves in it whatever it had no memory to free. */
    Status (*release)(Space *space, Run *run);

    /* May be NULL. Frees all of a long list in order of address, or else none. */
    bool (*release_all)(Space *space, const Runs *list);

    uint64_t (*largest_block)(const Space *space); /* that would fit now */
};

/* The allocators for collectors that do not move objects. */
Choices allocator_choice;
const Allocator *allocator_at(int index); /* NULL past the end */

/* Those for the ones that do. After a collection, the survivors are placed again. */
extern const Allocator bump_allocator, semispace_allocator;

enum { LARGEST_COPIED = 8192 }; /* a larger block stays where it is between semispaces */
uint64_t second_half(const Space *space);
uint64_t first_large_address(const Space *space);

bool space_open(Space *space, const Allocator *allocator, uint64_t size, uint64_t alignment);
void space_close(Space *space);

/* `unit` is a power of two. */
static inline uint64_t align_down(uint64_t size, uint64_t unit) {
    return size & ~(unit - 1);
}

static inline uint64_t align_up(uint64_t size, uint64_t unit) {
    return align_down(size + unit - 1, unit);
}

static inline uint64_t block_size(const Space *space, uint64_t bytes) {
    uint64_t size = align_up(most(bytes, 1), space->alignment);
    return space->allocator->round ? space->allocator->round(size) : size;
}

/* ---- For the allocators ---- */

/* Starts the run at `start`, with as many blocks as fit in `room`, but at most `count`. */
static inline void fill_run(Run *run, uint64_t start, uint64_t room, uint64_t count) {
    run->start = start;
    if (room >= run->block)
        run->size = run->block * (count == 1 ? 1 : least(count, room / run->block));
}

/* Fills the run from the low end of the hole at the cursor. */
static inline void take_from_hole(Holes *holes, const Cursor *cursor, uint64_t count, Run *run) {
    fill_run(run, hole_start(hole_at(cursor)), hole_at(cursor).size, count);
    holes_take(holes, cursor, run->size);
}

/* first_fit.c: others build on these. They use `space->holes`. */
bool open_one_hole(Space *space);
Status place_first_fit(Space *space, uint64_t count, Run *run);
Status release_to_holes(Space *space, Run *run);
bool release_all_to_holes(Space *space, const Runs *list);
uint64_t largest_hole(const Space *space);

#endif
