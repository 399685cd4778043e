/* A sorted set of holes, in which the first that is large enough is found in logarithmic time.
 *
 * The textbook keeps holes in a list, and walks it for every block. This gives the same answers
 * from a B-tree whose inner entries know the largest hole below them. */
#ifndef GCSIM_HOLES_H
#define GCSIM_HOLES_H

#include "core/space/support/runs.h"

/* A hole goes by its end, which stays the same when a block takes its low part. */
typedef struct Hole {
    uint64_t end, size;
} Hole;

static inline uint64_t hole_start(Hole hole) {
    return hole.end - hole.size;
}

static inline Hole hole_of(Run run) {
    return (Hole){run.start + run.size, run.size};
}

enum {
    NODE_ENTRIES = 16,
    MOST_LEVELS = 24, /* a further level takes eight times as many insertions as the last did */
};

/* An entry of an inner node sums up its child: the last end and the largest size in there.
 * The entries from `count` on are UNUSED, so a search need not know where they end. */
typedef struct HoleNode {
    Hole entries[NODE_ENTRIES];
    uint32_t children[NODE_ENTRIES];
    uint32_t count;
    uint32_t last_answer; /* of a search in this node; only a guess at the next */
} HoleNode;

/* All zeros is an empty set, in order of address. */
typedef struct Holes {
    bool by_size; /* in order of size instead, and then of address */
    Buffer nodes;
    uint32_t node_count, first_spare, root, levels;
    uint64_t count, largest;
} Holes;

/* A place in the set: the way down to it, with the leaf at level 0. Any change spoils it. */
typedef struct Cursor {
    HoleNode *node[MOST_LEVELS];
    uint32_t index[MOST_LEVELS];
} Cursor;

static inline Hole hole_at(const Cursor *cursor) {
    return cursor->node[0]->entries[cursor->index[0]];
}

bool holes_reserve(Holes *holes); /* for one insertion; call it before setting a cursor */
void holes_free(Holes *holes);

/* The first hole of at least `size` bytes that ends above `address`. False if there is none. */
bool holes_find(const Holes *holes, uint64_t size, uint64_t address, Cursor *cursor);

/* The place of a hole. If it is not in the set: of the next one, or the place after the last. */
void holes_locate(const Holes *holes, Hole hole, Cursor *cursor);

void holes_insert(Holes *holes, Hole hole);
void holes_remove(Holes *holes, const Cursor *cursor);

/* Takes `size` bytes from the low end of a hole. In order of size, that may be an insertion. */
void holes_take_among_many(Holes *holes, const Cursor *cursor, uint64_t size);

static inline void holes_take(Holes *holes, const Cursor *cursor, uint64_t size) {
    if (holes->count == 1 && size < holes->largest) /* as in a fresh heap or page */
        holes->largest = cursor->node[0]->entries[0].size -= size;
    else
        holes_take_among_many(holes, cursor, size);
}

/* A neighbour that was not there has size 0. */
typedef struct Merger {
    Hole below, above, whole;
} Merger;

/* An insertion that merges the hole with those that it touches. It needs the order of address. */
Merger holes_merge(Holes *holes, Hole hole);

/* The same for every run of a list that join_runs has sorted. It does nothing, and
 * returns false, if one by one is quicker or memory is short. `by_size`, unless it is NULL, gets
 * the same holes. */
bool holes_merge_all(Holes *holes, Holes *by_size, const Runs *freed);

#endif
