/* A picture of the simulated address space at its worst, for a report.
 *
 * Just before a collection any heap is full. What tells collectors apart is how they leave it, so
 * the map is taken after a collection: that which left the smallest largest hole. */
#ifndef GCSIM_SPACE_MAP_H
#define GCSIM_SPACE_MAP_H

#include "core/gcsim.h"
#include "core/vm/spaces.h"

enum { MAP_BINS = 512 };

/* What a byte of a region can be used for. The rest are holes. */
typedef enum Use {
    USE_LIVE,
    USE_GARBAGE,
    USE_PADDING, /* in a block, but beyond its object */
    USE_RESERVE, /* in the half that a copying collector keeps free */
    USES,
} Use;

typedef enum Moment {
    MOMENT_COLLECTION,    /* right after one */
    MOMENT_ALLOCATION,    /* under a collector that frees at each */
    MOMENT_END,           /* of a run in which nothing was collected */
    MOMENT_OUT_OF_MEMORY, /* after the collection that could not make room */
    MOMENTS,
} Moment;

typedef struct SpaceMap {
    Moment moment;
    uint64_t start_ns, size, bin_bytes;
    SpaceFigures figures;
    Region regions[MOST_REGIONS];
    size_t region_count;
    uint64_t bytes[USES][MAP_BINS];
} SpaceMap;

/* From now on, keeps that map. The time that takes is left out of every figure. It does nothing
 * without `heap_size`. */
Status vm_keep_space_map(Vm *vm);
const SpaceMap *vm_space_map(Vm *vm, bool is_out_of_memory); /* NULL if none is kept */

#endif
