/* Tells a leak from data that is only large. A leak is live bytes that keep growing and are never
 * given back. What is alive at the exit would not do: by then a function's locals are gone. */
#ifndef GCSIM_LEAKS_H
#define GCSIM_LEAKS_H

#include "profile/history.h"

typedef struct Leak {
    uint32_t place;
    uint32_t point; /* of the history: the latest, or the last before the program dropped it all */
    uint64_t bytes; /* there */
} Leak;

typedef struct Leaks {
    Buffer list; /* the largest first */
    uint32_t count;
} Leaks;

static inline Leak *leak_at(const Leaks *leaks, uint32_t index) {
    return (Leak *)leaks->list.data + index;
}

/* `sample` is the mean bytes between sampled blocks. False when memory is short. */
bool leaks_find(Leaks *leaks, const History *history, const Sites *sites, uint64_t sample);

/* Whether the history has enough points for an empty list to mean something. */
bool leaks_can_be_judged(const History *history);

/* The least growth that would count as a leak. */
uint64_t smallest_leak(uint64_t sample);

/* How much higher the whole heap is late in the run than before, in any manner; 0 if little. */
uint64_t heap_rise(const History *history, uint64_t sample);

#endif
