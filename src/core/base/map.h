/* A hash map from 64-bit keys to 64-bit values. A value of 0 means that the key is absent. */
#ifndef GCSIM_MAP_H
#define GCSIM_MAP_H

#include "core/base/bits.h"
#include "core/base/memory.h"

typedef struct MapEntry {
    uint64_t key, value;
} MapEntry;

/* All zeros is an empty map. Visit it by skipping the entries whose value is 0. */
typedef struct Map {
    Buffer entries;
    size_t count;
} Map;

static inline size_t map_capacity(const Map *map) {
    return map->entries.size / sizeof(MapEntry);
}

uint64_t map_get(const Map *map, uint64_t key);
bool map_put(Map *map, uint64_t key, uint64_t value); /* false when memory is short */
uint64_t map_take(Map *map, uint64_t key);            /* removes it, and returns its value */
bool map_reserve(Map *map, size_t count);             /* no put fails below `count` keys */
void map_free(Map *map);

#endif
