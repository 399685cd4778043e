/* Pictures of the simulated address space, for a report and for the viewer. */
#ifndef GCSIM_SPACE_MAP_H
#define GCSIM_SPACE_MAP_H

#include "core/gcsim.h"

enum { MAP_BINS = 512 };

/* What a byte can be used for. The rest are holes. */
typedef enum Use {
    USE_LIVE,
    USE_GARBAGE,
    USE_PADDING, /* in a block, but beyond its object */
    USE_RESERVE, /* in the half that a copying collector keeps free */
    USES,
} Use;

typedef struct SpaceMap {
    uint64_t start_ns, size, occupied_bytes, largest_block;
    uint64_t bin_bytes;
    uint64_t bytes[USES][MAP_BINS];
} SpaceMap;

/* From now on, keeps a map of the space at its fullest. The time that takes is left out of every
 * figure. It does nothing without `heap_size`. */
Status vm_keep_space_map(Vm *vm);
const SpaceMap *vm_space_map(Vm *vm); /* NULL if none is kept */

#endif
