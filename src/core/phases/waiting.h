/* Ephemerons that wait for their keys.
 *
 * Looking at every ephemeron again until nothing changes takes quadratic time on a chain. Here
 * each is filed under its key instead, and becomes ready the moment that key is reached. */
#ifndef GCSIM_WAITING_H
#define GCSIM_WAITING_H

#include "core/base/map.h"
#include "core/gcsim.h"

/* All zeros is empty. */
typedef struct Waiting {
    Map rings; /* from a key to a node of its ring */
    Block nodes;
    uint32_t node_count;
    uint32_t ready; /* the first of a list of nodes; 0 ends it */
} Waiting;

bool waiting_reserve(Waiting *waiting, size_t count); /* no add fails below `count` */
bool waiting_add(Waiting *waiting, Ref key, uint32_t ephemeron);
void waiting_wake_key(Waiting *waiting, Ref key);
uint32_t waiting_take_ready(Waiting *waiting); /* while `ready` is not 0 */
size_t waiting_bytes(const Waiting *waiting);
void waiting_free(Waiting *waiting);

static inline void waiting_wake(Waiting *waiting, Ref key) {
    if (UNLIKELY(waiting->rings.count > 0)) waiting_wake_key(waiting, key);
}

#endif
