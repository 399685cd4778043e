/* The shape of a heap, and what keeps most of it alive. */
#ifndef GCSIM_SURVEY_H
#define GCSIM_SURVEY_H

#include "core/gcsim.h"

typedef struct Retainer {
    uint64_t id, objects, bytes;
} Retainer;

/* An object's depth is the number of slots on the shortest chain to it, and its fan-out is the
 * number of its slots that are not nil. Every object named here by its id has a handle. */
typedef struct Survey {
    uint64_t objects, bytes, references, leaves;
    uint64_t depth_median, depth_max, fan_out_max;
    uint64_t widest; /* 0 if nothing is reachable */
    size_t retainer_count;
} Survey;

/* Fills an empty block with up to `wanted` Retainers: most bytes first, then most objects. */
Status vm_survey(Vm *vm, size_t wanted, Survey *survey, Buffer *retainers);

#endif
