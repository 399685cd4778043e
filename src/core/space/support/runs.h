/* Blocks that lie side by side, and lists of those. */
#ifndef GCSIM_RUNS_H
#define GCSIM_RUNS_H

#include "core/base/bits.h"
#include "core/base/memory.h"

/* The bytes [start, start + size), which blocks fill side by side. */
typedef struct Run {
    uint64_t start, size;
    uint64_t block; /* the size of each */
} Run;

enum { ANY_BLOCK = 1 }; /* as a run's `block`, where the sizes no longer matter */

static inline uint64_t blocks_in(Run run) {
    return run.size == run.block ? 1 : run.size / run.block;
}

typedef struct Runs {
    Buffer runs;
    size_t count;
} Runs;

/* There must be room. Neighbours are often taken or freed in a row, and then make one run. */
HOT_INLINE void append_run(Runs *list, Run run) {
    Run *end = (Run *)list->runs.data + list->count;
    if (list->count > 0 && end[-1].start + end[-1].size == run.start &&
        end[-1].block == run.block) {
        end[-1].size += run.size;
    } else {
        *end = run;
        list->count++;
    }
}

typedef enum RunKey { BY_START, BY_SIZE } RunKey;

/* Keeps equals in their order. The result is in one of the two arrays. */
const Run *sort_runs(Run *runs, Run *spare, size_t count, RunKey key);

/* Sorts a long list by address and joins neighbours. That only saves time, so it returns false for
 * a short list, or when memory is short. */
bool join_runs(Runs *list);

#endif
