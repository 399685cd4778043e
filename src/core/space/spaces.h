/* The kinds of space, and what a collector can ask of each besides. */
#ifndef GCSIM_SPACES_H
#define GCSIM_SPACES_H

#include "core/space/space.h"

/* ---- Free lists, among which the option `allocator` chooses ---- */

Choices allocator_choice;
const SpaceKind *allocator_at(int index); /* NULL past the end */

extern const SpaceKind size_class_space;

/* ---- bump.c ---- */

extern const SpaceKind bump_space;

/* Frees all blocks, or those placed since the last time, so that the survivors can be placed
 * again. Then say that they have been. */
void bump_rewind(Space *space, bool only_the_new);
void bump_settle(Space *space);

/* ---- semispace.c ---- */

extern const SpaceKind semispace;

void semispace_flip(Space *space);             /* to the empty half, for the survivors to move to */
Range semispace_idle_half(const Space *space); /* after a flip, the one that they come from */
void semispace_name_halves(Space *space, const char *first, const char *second);

/* ---- large_objects.c ---- */

extern const SpaceKind large_object_space;

void large_objects_borrow_from(Space *space, Space *lender);

#endif
