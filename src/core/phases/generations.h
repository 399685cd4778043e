/* Generations: which objects are old, and which old slots may hold a young one.
 *
 * An object is young until its collector promotes it. That is a bit beside its mark, so it may lie
 * in any cell and any space.
 *
 * Invariant: every old slot that holds a young object is in the remembered set, whose slots are
 *            roots for a minor collection. barrier/remembering.c sees to it between collections. */
#ifndef GCSIM_GENERATIONS_H
#define GCSIM_GENERATIONS_H

#include "core/phases/phases.h"

bool open_generations(Vm *vm); /* in the collector's `open`; false if memory is short */

/* Returns the size of the remembered set. */
size_t remember_slot(Vm *vm, const Ref *slot);
void remember_young_targets(Vm *vm, Ref object); /* of one that has been promoted without them */

/* Whether the old objects have taken over half of the room that the last full collection left
 * under the threshold and `max_heap`. That is Appel's rule for the next full one. */
bool have_old_objects_taken_half(const Vm *vm);

/* A minor collection starts with this, which says what it judges. */
Status begin_minor(Vm *vm, Scope *young);

/* After its sweep, any collection makes some or all of the young survivors old, */
void promote(Vm *vm, Ref object);
void promote_all(Vm *vm, Scope scope);

/* and ends with this. */
void end_generation(Vm *vm, Scope scope);

/* Sliding does not move the bits that say who is old, so these two go round it. */
Tally forget_ages(Vm *vm, Scope scope); /* returns what was young */
void make_all_old(Vm *vm, Scope scope);

#endif
