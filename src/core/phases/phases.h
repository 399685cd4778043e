/* The phases from which the collectors that stop the world are put together. */
#ifndef GCSIM_PHASES_H
#define GCSIM_PHASES_H

#include "core/vm/vm.h"

enum { FIRST_CELL = 1 };

/* The part of the heap that a collection works on: the cells from `from` on. For a minor one that
 * is the nursery, below which every object is marked already and no cell is free. */
typedef struct Region {
    Cell from;
    const uint32_t *slots; /* those below it that may point into it, among the heap's words */
    Span targets;          /* what they hold */
} Region;

#define WHOLE_HEAP ((Region){.from = FIRST_CELL})

/* ---- marking.c ---- */

/* The VM's roots that can lead to a cell from `from` on. */
RootSet roots_into(Vm *vm, Cell from);
RootSet roots_added_since(Vm *vm, size_t table_size); /* in this pause, for finalizers */

/* Marks the survivors, and clears the weak slots that lead elsewhere. It is the next two in turn.
 * When any of the three fails, the region's marks are dropped. */
Status mark_phase(Vm *vm, Region region);

/* Marks what the roots lead to through strong slots. */
Status mark_from_roots(Vm *vm, Region region);

/* Marks what ephemerons keep, and what is unreachable but has a finalizer to run. */
Status finish_marking(Vm *vm, Cell from);

/* ---- sweeping.c ---- */

/* Frees what is unmarked, and clears the marks. */
void sweep_phase(Vm *vm, Region region);

/* Its parts, for a collector that sweeps in slices or has marked only some of the survivors. */
void begin_sweep(Vm *vm, Cell from); /* the marks are final, and nothing has been freed yet */
void sweep_from(Vm *vm, Cell from);

/* Frees at most `limit` of a group's unmarked objects. True if that finished the group. */
bool sweep_group(Vm *vm, size_t group, uint64_t limit, Tally *freed);

/* ---- sliding.c ---- */

/* Call it before marking, so that sliding cannot fail. */
Status reserve_for_sliding(Vm *vm, Region region);

/* After a sweep, slides the objects together, and returns the first free cell. */
Cell slide_phase(Vm *vm, Region region);

#endif
