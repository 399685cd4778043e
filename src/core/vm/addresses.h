/* The simulated address of each object, in a VM with `heap_size`.
 *
 * A collector works on cells as ever, and only says which objects are dead. Their blocks go back to
 * the allocator, and if the collector moves objects, the survivors' blocks are laid end to end in
 * the order of their cells. None of that counts towards a pause's time. */
#ifndef GCSIM_ADDRESSES_H
#define GCSIM_ADDRESSES_H

#include "core/gcsim.h"
#include "core/heap/heap.h"

typedef struct Addresses Addresses;

bool addresses_open(Vm *vm);
void addresses_close(Vm *vm);

/* ---- Short cuts for the mutator. Where one gives nothing, the Placement knows what to do. ---- */

/* Finds the cells and the block for one object, unless a pause may be due. Otherwise returns 0. */
Cell addresses_take_one(Vm *vm, Kind kind, uint32_t cells, uint64_t bytes);

/* Takes blocks side by side for at most `count` objects of one cell, and returns how many. Then
 * addresses_hand_out gives the lowest to some cells at the heap's cursor, and the rest back. */
uint64_t addresses_take_alike(Vm *vm, Kind kind, uint64_t count);
void addresses_hand_out(Vm *vm, uint64_t cells);

/* heap_place_ints for ints that take up space. It stops where the next would need a pause. */
uint64_t addresses_place_ints(Vm *vm, uint64_t count, uint64_t first_value, uint64_t first_id);

/* ---- For collectors and pauses. Without `heap_size` these do nothing. ---- */

/* Call one of these before the objects' cells are freed. */
void addresses_release_unmarked(Vm *vm, Cell from);
void addresses_release(Vm *vm, Ref object);

void addresses_before_pause(Vm *vm);
void addresses_after_pause(Vm *vm); /* once the clock has stopped */

#endif
