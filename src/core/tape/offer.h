/* An offer: room for up to a group of pairs, taken at once. It has the cells and the simulated
 * blocks that they would get one by one, and ends where the next pair might start a pause. */
#ifndef GCSIM_OFFER_H
#define GCSIM_OFFER_H

#include "core/vm/vm.h"

/* Call it when a pair is the next thing to be allocated. It returns a bit for each cell on offer,
 * in the group at the heap's cursor. Unless there are none, close the offer. */
uint64_t offer_pairs(Vm *vm, uint64_t most_pairs);

/* Enters the `count` pairs that now lie in its lowest cells, `taken`, and gives the rest back. */
void offer_close(Vm *vm, uint64_t taken, uint64_t count);

#endif
