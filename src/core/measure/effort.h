/* What marking took, in figures that do not depend on the machine. */
#ifndef GCSIM_EFFORT_H
#define GCSIM_EFFORT_H

#include <stdint.h>

typedef struct Effort {
    uint64_t marked, edges, worklist_peak, scratch_bytes;
} Effort;

#endif
