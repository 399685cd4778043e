/* Lifetimes are rounded before they are counted, so that a longer run needs hardly more counters:
 * to a quarter of a step at most, or to eight significant bits if that is coarser. */
#include "profile/ages.h"

#include <stdlib.h>

enum { SIGNIFICANT_BITS = 8 };

bool ages_count(Ages *ages, uint32_t site, uint64_t lifetime, uint64_t step) {
    uint64_t unit = bit_at(highest_bit(step / 4 | lifetime >> (SIGNIFICANT_BITS - 1) | 1));
    uint64_t key = stamp_of(site, (lifetime + unit / 2) & ~(unit - 1));
    return map_put(&ages->counts, key, map_get(&ages->counts, key) + 1);
}

bool ages_copy(Ages *copy, const Ages *ages) {
    const Buffer *entries = &ages->counts.entries;
    if (!buffer_resize(&copy->counts.entries, entries->size)) return false;
    if (entries->size > 0) memcpy(copy->counts.entries.data, entries->data, entries->size);
    copy->counts.count = ages->counts.count;
    return true;
}

static int by_key(const void *a, const void *b) {
    uint64_t first = ((const MapEntry *)a)->key, second = ((const MapEntry *)b)->key;
    return (first > second) - (first < second);
}

bool ages_set_medians(const Ages *ages, Sites *sites) {
    Buffer memory = {0};
    if (!buffer_resize(&memory, (ages->counts.count + 1) * sizeof(MapEntry))) return false;
    const MapEntry *entries = ages->counts.entries.data;
    MapEntry *sorted = memory.data;
    size_t count = 0;
    for (size_t i = 0; i < map_capacity(&ages->counts); i++)
        if (entries[i].value) sorted[count++] = entries[i];
    qsort(sorted, count, sizeof *sorted, by_key);

    for (uint32_t site = 0; site < sites->site_count; site++)
        site_at(sites, site)->median_lifetime = 0;
    uint64_t shorter = 0; /* the blocks of this site that lived less long */
    for (size_t i = 0; i < count; i++) {
        Site *site = site_at(sites, site_in(sorted[i].key));
        if (i == 0 || site_in(sorted[i - 1].key) != site_in(sorted[i].key))
            shorter = site->died_young;
        if (2 * shorter < site->followed) site->median_lifetime = sorted[i].key & TIME_MASK;
        shorter += sorted[i].value;
    }
    buffer_free(&memory);
    return true;
}
