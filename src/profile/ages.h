/* How long blocks live, on a clock that counts the bytes allocated. */
#ifndef GCSIM_AGES_H
#define GCSIM_AGES_H

#include "profile/sites.h"

/* A site and a time share one word. Times wrap round after 70 TB, and their differences hold. */
enum { TIME_BITS = 64 - SITE_BITS };
#define TIME_MASK ((UINT64_C(1) << TIME_BITS) - 1)

static inline uint64_t stamp_of(uint32_t site, uint64_t time) {
    return (uint64_t)site << TIME_BITS | (time & TIME_MASK);
}

static inline uint32_t site_in(uint64_t stamp) {
    return (uint32_t)(stamp >> TIME_BITS);
}

typedef struct Ages {
    Map counts; /* of blocks, by the stamp of their site and their rounded lifetime */
    uint64_t dead_bytes[TIME_BITS + 1]; /* by the number of bits in their lifetime */
} Ages;

/* Counts a lifetime that is known to within `step`. These return false when memory is short. */
bool ages_count(Ages *ages, uint32_t site, uint64_t lifetime, uint64_t step);
bool ages_copy(Ages *copy, const Ages *ages); /* the counts, into one that is empty */
bool ages_set_medians(const Ages *ages, Sites *sites);

#endif
