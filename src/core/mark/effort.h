/* What marking is allowed, and what it took. */
#ifndef GCSIM_EFFORT_H
#define GCSIM_EFFORT_H

#include <stdint.h>

#define NO_LIMIT UINT64_MAX
#define MAX_THREADS 256

typedef struct Effort {
    uint64_t marked, edges, worklist_peak, scratch_bytes;
} Effort;

#endif
