/* Checks on a collector's work. None of them counts towards a pause's time. */
#ifndef GCSIM_VERIFY_H
#define GCSIM_VERIFY_H

#include "core/inspect/walk.h"

/* Before the sweep: all that the walk reaches is marked. With `exact_from`, a cell that is not 0,
 * nothing else that the pause judges is, from there on. `culprit` names what did the marking. */
Status verify_marks(Vm *vm, Walk walk, Cell exact_from, const char *culprit);

/* From now on, each collection must leave the heap's invariants and the reachable graph intact. */
Status vm_verify_every_pause(Vm *vm);

#endif
