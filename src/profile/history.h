/* The live heap over time, by site, in a space that does not grow with the run. */
#ifndef GCSIM_HISTORY_H
#define GCSIM_HISTORY_H

#include "profile/sites.h"

enum { PERIODS = 256 };

/* What survived one collection. */
typedef struct Sample {
    uint64_t time, live_bytes;
    Buffer by_site; /* of uint64_t; empty if there is no sample */
} Sample;

typedef struct History {
    Sample samples[PERIODS + 1]; /* the highest of each period, and then the end of the run */
    unsigned period_bits;
} History;

/* These return false when memory is short. */
bool history_add(History *history, const Sites *sites, uint64_t time, uint64_t live_bytes);
bool history_end(History *history, const Sites *sites, uint64_t time, uint64_t live_bytes);

void history_free(History *history);

static inline uint64_t sample_of_site(const Sample *sample, uint32_t site) {
    const uint64_t *bytes = sample->by_site.data;
    return site < sample->by_site.size / sizeof *bytes ? bytes[site] : 0;
}

#endif
