/* The references that keep one object alive. */
#ifndef GCSIM_HOLDERS_H
#define GCSIM_HOLDERS_H

#include "core/gcsim.h"

typedef struct Holder {
    uint64_t id; /* of a reachable object, which has a handle; NO_OBJECT for a root */
    uint32_t slot;
    Root root;
} Holder;

/* Fills an empty block with the roots that hold it, then the strong slots, nearest first. */
Status vm_holders(Vm *vm, Ref object, Buffer *holders, size_t *count);

#endif
