/* The barriers that collectors share. */
#ifndef GCSIM_BARRIERS_H
#define GCSIM_BARRIERS_H

#include "core/vm/observers.h"

/* For a collector with generations. This opens them too, and is false if memory is short. */
bool add_remembering_barrier(Vm *vm);

/* For a cycle of slices, which has it on only while it runs. */
extern const Barrier shading_barrier;

/* The values of the option `barrier` that each tells apart, for a collector's Traits. */
enum {
    REMEMBERING_CHOICES = 1U << BARRIER_DIJKSTRA | 1U << BARRIER_NONE,
    SHADING_CHOICES = REMEMBERING_CHOICES | 1U << BARRIER_STEELE | 1U << BARRIER_YUASA,
};

#endif
