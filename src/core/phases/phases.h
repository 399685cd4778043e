/* The phases from which the collectors that stop the world are put together.
 *
 * Each works on the cells from `from` on. A full collection passes FIRST_CELL. A minor one passes
 * the start of the nursery, below which every object is marked already and no cell is free. */
#ifndef GCSIM_PHASES_H
#define GCSIM_PHASES_H

#include "core/vm/vm.h"

enum { FIRST_CELL = 1 };

/* The roots that can lead to a cell from `from` on. */
RootSet roots_into(Vm *vm, Cell from);

/* Runs the VM's strategy and nothing else. On failure, its marks are dropped. */
Status run_strategy(Vm *vm, Cell from, Span remembered);

/* That, and then the ephemerons, finalizers and weak slots. The marks are the survivors. */
Status mark_phase(Vm *vm, Cell from, Span remembered);

/* Frees what is unmarked, and clears the marks. */
void sweep_phase(Vm *vm, Cell from);

/* Frees at most `limit` of a group's unmarked objects. True if that finished the group. */
bool sweep_group(Vm *vm, size_t group, uint64_t limit, Tally *freed);

/* After a sweep, slides the objects together, and returns the first free cell. `slots` lists
 * those below `from` that may point above it, as indices into the heap's words. */
Cell slide_phase(Vm *vm, Cell from, const uint32_t *slots, size_t slot_count);

/* Call it before marking, so that sliding cannot fail. */
Status reserve_for_sliding(Vm *vm, Cell from);

#endif
