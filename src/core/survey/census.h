/* The reachable objects of a file, added up by label. */
#ifndef GCSIM_CENSUS_H
#define GCSIM_CENSUS_H

#include "core/formats/formats.h"

typedef struct LabelTotal {
    uint32_t label; /* among the census's labels */
    uint64_t objects, bytes;
    uint64_t retained_objects, retained_bytes; /* what any one of them alone keeps, counted once */
    uint64_t counted_until; /* while counting: where its last subtree ends, in preorder */
} LabelTotal;

typedef struct Census {
    Strings labels;
    Buffer totals; /* a LabelTotal for each label, most retained bytes first */
} Census;

/* Start from zeros, and free the census afterwards, whatever this returns. */
Status census_take(const Vm *vm, Census *census);
void census_free(Census *census);

#endif
