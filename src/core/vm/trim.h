/* At the end of a cycle: giving back the memory that the next one will not need.
 * Both are for use in a pause, and return true when they are done. */
#ifndef GCSIM_TRIM_H
#define GCSIM_TRIM_H

#include "core/gcsim.h"
#include "core/heap/heap.h"

bool trim_heap(const Vm *vm, Heap *heap, Budget *budget); /* the VM's, or a second space */
bool trim_vm(Vm *vm, Budget *budget);                     /* its heap, roots and worklists */

#endif
