/* Ephemerons that wait for their keys.
 *
 * Looking at every ephemeron again until nothing changes takes quadratic time on a chain. Here
 * each is filed under its key instead, and becomes ready the moment that key is reached.
 * No call takes longer for a large table, so a slice can afford any of them. */
#ifndef GCSIM_WAITING_H
#define GCSIM_WAITING_H

#include "core/base/budget.h"
#include "core/heap/object.h"

/* All zeros is empty. */
typedef struct Waiting {
    Buffer buckets, nodes;
    uint32_t bucket_count, node_count;
    uint32_t key_count;
    uint32_t ready; /* the first of a list of nodes; 0 ends it */
} Waiting;

bool waiting_reserve(Waiting *waiting, size_t count); /* no add fails below `count` */
bool waiting_add(Waiting *waiting, Ref key, uint32_t ephemeron);
void waiting_wake_key(Waiting *waiting, Ref key);
uint32_t waiting_take_ready(Waiting *waiting); /* while `ready` is not 0 */
size_t waiting_bytes(const Waiting *waiting);
void waiting_free(Waiting *waiting);

/* Gives most of its memory back, and then nothing can be added or woken. True when done. */
bool waiting_trim(Waiting *waiting, Budget *budget);

static inline void waiting_wake(Waiting *waiting, Ref key) {
    if (UNLIKELY(waiting->key_count > 0)) waiting_wake_key(waiting, key);
}

#endif
