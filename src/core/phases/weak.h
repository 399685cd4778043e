/* What happens to finalizers and weak slots once the strongly reachable objects are marked.
 *
 * Two passes over the heap, in this order. The objects that the first makes roots are marked only
 * after the second, so that a weak slot never leads to an object whose finalizer is due. */
#ifndef GCSIM_WEAK_H
#define GCSIM_WEAK_H

#include "core/phases/tracer.h"

/* Both passes, with no budget. */
Status queue_finalizers_and_clear(Vm *vm, Cell from);

/* Each first turns all grey black. It returns true when it is done, or false when the tracer's
 * budget or the memory has run out. */
bool queue_finalizers(Tracer *tracer); /* makes each white object that has one a root */
bool clear_weak_slots(Tracer *tracer); /* of each weak object whose key is white */

void clear_weak_object(Vm *vm, Ref object);

#endif
