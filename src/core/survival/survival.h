/* When each object dies, and what follows from that: lifetimes, and the peak of the live heap. */
#ifndef GCSIM_SURVIVAL_H
#define GCSIM_SURVIVAL_H

#include "core/gcsim.h"
#include "core/heap/heap.h"

enum { AGE_CLASSES = 65 };

/* What objects take, with no hole between them. */
typedef enum Measure {
    IN_BYTES,
    IN_BLOCKS,     /* each rounded up to the alignment */
    IN_SEMISPACES, /* with the reserve for a copy */
    IN_CLASSES,    /* each rounded up to its size class */
    MEASURES,
} Measure;

/* An object's lifetime is the bytes allocated after it while it was reachable. */
typedef struct Lifetimes {
    Tally allocated;
    Tally died[AGE_CLASSES];  /* class k: with a lifetime below 2^k, and in no earlier class */
    uint64_t peaks[MEASURES]; /* of the reachable objects, with the one being allocated */
} Lifetimes;

/* For a VM that has not allocated yet, and that marks and sweeps. With `checks_uses`, it also
 * refuses a trace that uses an unreachable object, whose deaths would mean nothing. */
Status vm_measure_lifetimes(Vm *vm, bool checks_uses);

/* As of the latest pause, so collect first. NULL if the VM does not measure them. */
const Lifetimes *vm_lifetimes(const Vm *vm);

#endif
