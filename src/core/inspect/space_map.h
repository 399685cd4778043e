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

/* A map costs a walk of the heap, so a new one needs a tenth more: a hundredth, if it is full. */
void space_map_keep_if_fuller(Vm *vm);

typedef struct SpaceRegion {
    const char *name;
    uint64_t from, to;
} SpaceRegion;

typedef struct SpaceLayout {
    SpaceRegion regions[3];
    size_t region_count; /* 0 without `heap_size` */
    uint64_t wanted;     /* the block that has just found no room, or 0 */
} SpaceLayout;

SpaceLayout vm_space_layout(const Vm *vm);
uint64_t vm_block_size(const Vm *vm, Ref object); /* 0 without `heap_size` */

#endif
