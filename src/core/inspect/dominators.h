/* The dominator tree of the reachable objects.
 *
 * An object dominates another if every chain from a root to that other passes through it. So it
 * alone keeps alive exactly what it dominates. Only strong slots count here: an ephemeron's value
 * needs two objects at once, which no tree can say. */
#ifndef GCSIM_DOMINATORS_H
#define GCSIM_DOMINATORS_H

#include "core/gcsim.h"
#include "core/heap/heap.h"

/* Vertex 0 stands for all the roots. The rest are objects, each after its dominators. */
typedef struct Dominators {
    uint32_t count;
    Buffer objects;  /* a Ref for each vertex */
    Buffer parents;  /* for each vertex, in 32 bits: its nearest dominator */
    Buffer retained; /* a Tally for each vertex */
} Dominators;

/* Start from zeros, and free the tree afterwards, whatever this returns. */
Status dominators_build(const Vm *vm, Dominators *tree);

/* Fills an empty block with the vertices in preorder: all that one dominates comes right after it.
 */
Status dominators_preorder(const Dominators *tree, Buffer *order);

void dominators_free(Dominators *tree);

#endif
