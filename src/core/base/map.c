/* Linear probing, at most half full. No entry is separated from its home by an empty one. */
#include "core/base/map.h"

static size_t home_of(const Map *map, uint64_t key) {
    uint64_t hash = scramble(key);
    return scramble(hash ^ (hash >> 32)) >> (64 - highest_bit(map_capacity(map)));
}

/* The entry that holds the key, or the empty one where it belongs. */
static MapEntry *probe(const Map *map, uint64_t key) {
    MapEntry *entries = map->entries.data;
    size_t at = home_of(map, key);
    while (entries[at].value && entries[at].key != key) at = (at + 1) & (map_capacity(map) - 1);
    return &entries[at];
}

uint64_t map_get(const Map *map, uint64_t key) {
    return map->count ? probe(map, key)->value : 0;
}

bool map_reserve(Map *map, size_t count) {
    if (2 * count <= map_capacity(map)) return true;
    Map larger = {.count = map->count};
    if (!buffer_resize(&larger.entries, sizeof(MapEntry) << (highest_bit(2 * count + 7) + 1)))
        return false;
    const MapEntry *entries = map->entries.data;
    for (size_t i = 0; i < map_capacity(map); i++)
        if (entries[i].value) *probe(&larger, entries[i].key) = entries[i];
    map_free(map);
    *map = larger;
    return true;
}

bool map_put(Map *map, uint64_t key, uint64_t value) {
    if (!map_reserve(map, map->count + 1)) return false;
    MapEntry *entry = probe(map, key);
    map->count += entry->value == 0;
    *entry = (MapEntry){key, value};
    return true;
}

uint64_t map_take(Map *map, uint64_t key) {
    if (map->count == 0) return 0;
    MapEntry *entries = map->entries.data;
    size_t hole = (size_t)(probe(map, key) - entries), mask = map_capacity(map) - 1;
    uint64_t value = entries[hole].value;
    if (!value) return 0;
    for (size_t at = (hole + 1) & mask; entries[at].value; at = (at + 1) & mask) {
        if (((at - home_of(map, entries[at].key)) & mask) < ((at - hole) & mask)) continue;
        entries[hole] = entries[at];
        hole = at;
    }
    entries[hole].value = 0;
    map->count--;
    return value;
}

void map_free(Map *map) {
    buffer_free(&map->entries);
    map->count = 0;
}
