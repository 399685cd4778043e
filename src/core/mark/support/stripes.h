/* Which thread of `parallel` owns which part of the heap.
 * The heap is cut into stripes, stripe i belongs to lot i % LOTS, and each lot has one owner. */
#ifndef GCSIM_STRIPES_H
#define GCSIM_STRIPES_H

#include "core/heap/heap.h"

enum {
    STRIPE_SHIFT = 15, /* 4,096 cells, so that owners share no cache line of mark bits */
    LOTS = 256,
};

typedef struct Shares {
    size_t owners;
    uint8_t owner_of_lot[LOTS];
    uint16_t lots_held[MAX_THREADS];
} Shares;

static inline size_t owner_of(const Shares *shares, Ref object) {
    return shares->owner_of_lot[(object >> STRIPE_SHIFT) % LOTS];
}

Shares even_shares(size_t owners);

/* Passes one lot on, unless `from` would be left with less than half of an even share. */
void pass_a_lot(Shares *shares, size_t from, size_t to);

#endif
