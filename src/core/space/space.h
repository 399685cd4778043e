/* A space: a range of simulated addresses, and a way to give them out and take them back.
 *
 * The cells of the heap hold the graph in any case. A space decides where each object would lie in
 * a real heap, and so when that is full. It keeps only numbers, so its memory follows what is in it
 * and not its size. An object occupies a block: its bytes, at least 1, rounded up to the alignment
 * and as the space needs.
 *
 * Each kind of space is one file, and has a struct that begins with a Space. */
#ifndef GCSIM_SPACE_H
#define GCSIM_SPACE_H

#include "core/base/choice.h"
#include "core/base/status.h"
#include "core/measure/events.h"
#include "core/space/support/runs.h"

enum {
    SPACE_PAGE = 4096,
    LARGEST_COPIED = 8192, /* a larger object would cost too much to move */
};

#define ENDLESS \
    (UINT64_C(1) << 50) /* the size of a space that has no end, and yet exact as a double */

typedef struct Range {
    uint64_t start, end;
} Range;

typedef struct SpaceKind SpaceKind;

typedef struct Space {
    const SpaceKind *kind;
    Range range;
    bool is_endless;
    uint64_t alignment;
    Log *log;

    /* Free addresses, from whose start any block is taken while it fits. The VM does that by
     * itself, and calls `place` only when one does not. A free list leaves it empty. */
    Range cursor;
    uint64_t occupied; /* the sum of its blocks */
    uint64_t swept;    /* what its last sweep left of that, in a space that has `keep` */
    uint64_t slack;    /* bytes that are in no block, and can be in none */
    uint64_t rover;    /* where the latest run ended, in a space whose choice depends on that */

    /* Counts often free the latest block before the next is wanted. That leaves a free list as it
     * was, so without a rover it would choose that block again, and need not hear of either. */
    Run latest; /* empty once the kind has heard of anything else */
    bool is_latest_freed;

    /* Its collector may set these. */
    uint64_t largest_object, largest_request; /* what is larger goes to the next space */
    uint64_t alarm;                           /* a slice is due once this much is occupied */
    bool sits_out_minors;                     /* only a full collection sweeps it */
} Space;

typedef struct Room {
    uint64_t free_bytes, largest_block; /* that would fit now */
} Room;

/* A part of a space, as a picture should show it. */
typedef struct Region {
    const char *name;
    Range range;                    /* as far as it has been used, if it has no end */
    bool is_reserve;                /* it is kept empty, to copy into */
    uint64_t block_size, line_size; /* its grid, or zeros */
} Region;

enum { MOST_REGIONS_OF_A_SPACE = 2 };

/* Any function that a kind has no use for is NULL. */
struct SpaceKind {
    Choice choice;
    size_t size; /* of its struct, which starts as zeros but for the Space */
    bool has_holes;
    bool (*open)(Space *space); /* may lower the end of its range to what it can use */
    void (*close)(Space *space);

    uint64_t (*round)(uint64_t aligned_bytes); /* further up, to the size of the block */

    /* Places one or more blocks of `run->block` bytes, at most `count`, where it would put them one
     * by one. It leaves `run->size` at 0 if none fits. */
    Status (*place)(Space *space, uint64_t count, Run *run);

    /* Places the first few of some records, up to the alarm, if it can do that quickly. */
    size_t (*place_records)(Space *space, const uint64_t *headers, size_t count,
                            uint64_t *addresses);

    /* Undoes the latest placing, where it is not enough to release or to move the cursor back. */
    void (*take_back)(Space *space, Run run);

    /* A space learns in one of two ways what is free, and neither can fail. It hears of each block
     * that has died, */
    void (*release)(Space *space, const Run *runs, size_t count);

    /* or in a sweep, of each that has survived. A minor sweep tells only of the young. */
    void (*begin_sweep)(Space *space, bool is_minor);
    void (*keep)(Space *space, const Run *runs, size_t count);
    void (*end_sweep)(Space *space, bool is_minor);

    /* Large objects lie elsewhere, but count against the size of a space that lends them room. */
    uint64_t (*spare_bytes)(const Space *space);
    void (*set_lent_bytes)(Space *space, uint64_t bytes);

    Room (*room)(Space *space);
    const char *(*remark)(Space *space, uint64_t block); /* if a refusal would puzzle a reader */
    size_t (*regions)(const Space *space, Region regions[MOST_REGIONS_OF_A_SPACE]);
};

static inline uint64_t size_of(Range range) {
    return range.end - range.start;
}

static inline bool lies_in(Range range, uint64_t address) {
    return address - range.start < size_of(range);
}

HOT_INLINE uint64_t block_for(const Space *space, uint64_t bytes) {
    uint64_t aligned = align_up(most(bytes, 1), space->alignment);
    return space->kind->round ? space->kind->round(aligned) : aligned;
}

/* Fills the run from the start of the range, with as many blocks as fit but at most `count`. */
HOT_INLINE bool take_from(Range *range, uint64_t count, Run *run) {
    if (size_of(*range) < run->block) return false;
    run->start = range->start;
    run->size = run->block * (count == 1 ? 1 : least(count, size_of(*range) / run->block));
    range->start += run->size;
    return true;
}

/* Tells the kind if the latest block was freed. Call it before any of a free list's functions. */
static inline void space_settle(Space *space) {
    if (space->is_latest_freed) space->kind->release(space, &space->latest, 1);
    space->is_latest_freed = false;
    space->latest.size = 0;
}

HOT_INLINE Status space_place(Space *space, uint64_t count, Run *run) {
    if (take_from(&space->cursor, count, run)) {
        /* The usual case, where there is no free list. */
    } else if (space->is_latest_freed && count == 1 && run->block == space->latest.size) {
        *run = (Run){space->latest.start, run->block, run->block};
        space->is_latest_freed = false;
    } else if (space->kind->place) {
        Run placed = *run; /* so that the caller's can stay in registers */
        space_settle(space);
        TRY(space->kind->place(space, count, &placed));
        *run = (Run){placed.start, placed.size, run->block};
        if (count == 1 && space->rover == 0) space->latest = *run;
    }
    space->occupied += run->size;
    return STATUS_OK;
}

/* Places records one after another, up to the first that does not fit, is too large for the space
 * or comes after its alarm. Returns how many it has placed. */
size_t space_place_records(Space *space, const uint64_t *headers, size_t count,
                           uint64_t *addresses);

/* Frees one run, in a space that has `release`. */
static inline void space_release(Space *space, Run run) {
    space->occupied -= run.size;
    if (run.start == space->latest.start && run.size == space->latest.size) {
        space->is_latest_freed = true;
        return;
    }
    space_settle(space);
    space->kind->release(space, &run, 1);
}

/* Undoes the placing of the latest run. */
void space_take_back(Space *space, Run run);

#endif
