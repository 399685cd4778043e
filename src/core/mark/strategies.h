/* What a mark strategy is, as the rest of the core sees it. */
#ifndef GCSIM_STRATEGIES_H
#define GCSIM_STRATEGIES_H

#include "core/base/choice.h"
#include "core/base/error.h"
#include "core/base/status.h"
#include "core/mark/support/root_set.h"
#include "core/mark/traits.h"
#include "core/measure/effort.h"

typedef struct Job Job;

/* Mark all that the roots lead to through strong slots, stopping at what is marked already.
 *
 * One collection may give a strategy many jobs: after the roots, the values of ephemerons and the
 * objects that wait for finalizers. So a small job must be quick, however large the heap is. */
struct Job {
    const Heap *heap;
    uint64_t max_depth, worklist, threads; /* the options of those names */
    Cell first_unmarked;                   /* every object below it is marked already */
    uint64_t expected_cells;               /* a guess at how many it will mark, or 0 */

    RootSet roots;
    size_t span, index; /* of the next root */
    bool out_of_roots;  /* next_root has last returned NIL */
    Via root_via;       /* of the root that it last returned */

    /* These may be NULL. `context` is theirs. */
    Ref (*more_roots)(Job *job);           /* after the spans; it sets `root_via` */
    void (*on_mark)(Job *job, Ref object); /* only the watched copies call it */
    void *context;

    Buffer *scratch;        /* for a worklist; it holds anything */
    Buffer *thread_scratch; /* for an array of such Buffers, which hold bitmaps */
    Log *log;

    Effort effort;        /* the result */
    Error *error;         /* or why there is none */
    uint64_t *other_work; /* gains a unit for each word of a bitmap that is searched */
};

/* A strategy that fails may leave any marks, but must leave every slot as it found it. */
typedef struct Strategy {
    Choice choice;
    Status (*mark)(Job *job);
    StrategyTraits traits;
} Strategy;

/* NULL past the end. The second list has the same strategies, compiled to report their steps. */
const Strategy *strategy_at(int index);
const Strategy *strategy_at_watched(int index);

int strategy_named(const char *name); /* the index of one that exists */

#endif
