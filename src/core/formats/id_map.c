/* Chained buckets. Entries count from 1, so that 0 ends a chain. */
#include "core/formats/id_map.h"

typedef struct Entry {
    uint64_t key, value;
    uint32_t next; /* in its bucket, or among the free entries */
} Entry;

static Entry *entry_at(const IdMap *map, uint32_t number) {
    return (Entry *)map->entries.data + (number - 1);
}

static size_t bucket_count(const IdMap *map) {
    return map->buckets.size / sizeof(uint32_t);
}

/* Each run of 1024 keys starts somewhere else, so that no stride piles keys up. */
static uint32_t *bucket_for(const IdMap *map, uint64_t key) {
    uint64_t hash = scramble(key >> 10), start = scramble(hash ^ (hash >> 32)) >> 32;
    return (uint32_t *)map->buckets.data + ((start + key) & (bucket_count(map) - 1));
}

/* The link to the key's entry, or else the end of its chain. */
static uint32_t *link_to(const IdMap *map, uint64_t key) {
    uint32_t *link = bucket_for(map, key);
    while (*link && entry_at(map, *link)->key != key) link = &entry_at(map, *link)->next;
    return link;
}

uint64_t id_map_get(const IdMap *map, uint64_t key) {
    uint32_t number = map->count ? *link_to(map, key) : 0;
    return number ? entry_at(map, number)->value : 0;
}

/* This happens when the count is at its highest, so no entry is free. */
static bool grow(IdMap *map) {
    Buffer buckets = {0};
    size_t capacity = most(2 * (size_t)map->used, 1024);
    if (capacity > UINT32_MAX || !buffer_resize(&buckets, capacity * sizeof(uint32_t)))
        return false;
    if (!buffer_resize(&map->entries, capacity * sizeof(Entry))) {
        buffer_free(&buckets);
        return false;
    }
    buffer_free(&map->buckets);
    map->buckets = buckets;
    for (uint32_t number = 1; number <= map->used; number++) {
        uint32_t *bucket = bucket_for(map, entry_at(map, number)->key);
        entry_at(map, number)->next = *bucket;
        *bucket = number;
    }
    return true;
}

bool id_map_put(IdMap *map, uint64_t key, uint64_t value) {
    if (map->count * sizeof(Entry) == map->entries.size && !grow(map)) return false;
    uint32_t *link = link_to(map, key);
    if (*link == 0) {
        *link = map->first_free ? map->first_free : ++map->used;
        map->first_free = entry_at(map, *link)->next;
        *entry_at(map, *link) = (Entry){.key = key};
        map->count++;
    }
    entry_at(map, *link)->value = value;
    return true;
}

void id_map_remove(IdMap *map, uint64_t key) {
    uint32_t *link = link_to(map, key), number = *link;
    *link = entry_at(map, number)->next;
    entry_at(map, number)->next = map->first_free;
    map->first_free = number;
    map->count--;
}

void id_map_free(IdMap *map) {
    buffer_free(&map->buckets);
    buffer_free(&map->entries);
    *map = (IdMap){0};
}
