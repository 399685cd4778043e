/* A map for the ids in a file. Objects with near ids are used at near times, so here near keys
 * have near buckets. A Map scatters them, and would miss the cache on every line of a trace. */
#ifndef GCSIM_ID_MAP_H
#define GCSIM_ID_MAP_H

#include "core/base/bits.h"
#include "core/base/memory.h"

/* All zeros is empty. No value is 0. */
typedef struct IdMap {
    Buffer buckets, entries;
    uint32_t count, used, first_free;
} IdMap;

uint64_t id_map_get(const IdMap *map, uint64_t key);       /* 0 if it is absent */
bool id_map_put(IdMap *map, uint64_t key, uint64_t value); /* false when memory is short */
void id_map_remove(IdMap *map, uint64_t key);              /* which is there */
void id_map_free(IdMap *map);

#endif
