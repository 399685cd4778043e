/* Which thread of `parallel` owns which part of the heap.
 * The heap is cut into stripes, stripe i belongs to set i % STRIPE_SETS, and each set has one
 * owner. */
#ifndef GCSIM_STRIPES_H
#define GCSIM_STRIPES_H

#include "core/base/machine.h"
#include "core/heap/heap.h"

enum {
    STRIPE_SHIFT = 15, /* 4,096 cells, so that owners share no cache line of mark bits */
    STRIPE_SETS = 256,
};

typedef struct Shares {
    size_t owners;
    uint8_t owner_of_set[STRIPE_SETS];
    uint16_t sets_held[MAX_THREADS];
} Shares;

static inline size_t owner_of(const Shares *shares, Ref object) {
    return shares->owner_of_set[(object >> STRIPE_SHIFT) % STRIPE_SETS];
}

Shares even_shares(size_t owners);

/* Moves one set of stripes between owners, unless `from` would be left with less than half of an
 * even share. */
void give_stripes(Shares *shares, size_t from, size_t to);

#endif
