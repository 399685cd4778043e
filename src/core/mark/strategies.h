/* What a mark strategy is, as the rest of the core sees it. */
#ifndef GCSIM_STRATEGIES_H
#define GCSIM_STRATEGIES_H

#include "core/mark/traits.h"
#include "core/measure/events.h"
#include "core/vm/roots.h"

/* Mark all that the roots lead to through strong slots, stopping at what is marked already. */
typedef struct Job {
    Vm *vm;
    const Heap *heap;
    const Config *config;
    RootSet roots;
    size_t span, index;    /* of the next root */
    Cell first_unmarked;   /* every object below it is marked already */
    Block *scratch;        /* for a worklist; it holds anything */
    Block *thread_scratch; /* for an array of such Blocks, one for each thread */
    Log *log;
    Effort effort; /* the result */
} Job;

/* A strategy that fails may leave any marks, but must leave every slot as it found it. */
typedef struct Strategy {
    Choice choice;
    Status (*mark)(Job *job);
    StrategyTraits traits;
} Strategy;

/* NULL past the end. The second list has the same strategies, compiled to log their steps. */
const Strategy *strategy_at(int index);
const Strategy *strategy_at_watched(int index);

int strategy_named(const char *name); /* the index of one that exists */

extern const Strategy hosted_strategy;

#endif
