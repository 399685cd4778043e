/* How long objects stay reachable, on a clock that counts the bytes allocated. */
#ifndef GCSIM_SURVIVAL_H
#define GCSIM_SURVIVAL_H

#include "core/gcsim.h"
#include "core/heap/heap.h"

enum { AGE_CLASSES = 65 };

/* An object's lifetime is the bytes allocated after it while it was reachable. */
typedef struct Lifetimes {
    Tally allocated;
    Tally died[AGE_CLASSES]; /* class k: with a lifetime below 2^k, and in no earlier class */
} Lifetimes;

/* For a VM that has not allocated yet, and whose collector neither moves nor has barriers. It marks
 * and sweeps from now on, and its pauses include the measuring. */
Status vm_measure_lifetimes(Vm *vm);

/* Of the objects freed so far, so collect first. NULL if the VM does not measure them. */
const Lifetimes *vm_lifetimes(const Vm *vm);

#endif
