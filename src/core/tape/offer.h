/* An offer: room for up to a group of pairs, taken at once. It has the cells and the simulated
 * blocks that they would get one by one, and ends where the next pair might start a pause. */
#ifndef GCSIM_OFFER_H
#define GCSIM_OFFER_H

#include "core/space/support/runs.h"
#include "core/vm/vm.h"

typedef struct Offer {
    uint64_t cells; /* a bit for each, in the group at the heap's cursor */
    Run blocks;     /* with `heap_size` */
} Offer;

/* Fills an offer of zeros, when a pair is the next thing to be allocated. It may stay empty. */
void offer_pairs(Vm *vm, Offer *offer);

/* Enters the `count` pairs that now lie in its lowest cells, `taken`, and gives the rest back. */
void offer_close(Vm *vm, const Offer *offer, uint64_t taken, uint64_t count);

#endif
