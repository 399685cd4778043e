/* Roots that a trace does not spell out. It counts on two things that a collector cannot know:
 *
 *   - A new object is safe until its thread's next line, whatever other threads do first.
 *   - While a lock is held, an object that loses its last reference may get another.
 *
 * So such objects are pinned: each is a root for the while. A lock pins nothing for a tracing
 * collector that runs at its own pace, which GarCoSim's locks do not hold off either. */
#ifndef GCSIM_PINS_H
#define GCSIM_PINS_H

#include "core/gcsim.h"

/* Set `vm`, and leave the rest zero. */
typedef struct Pins {
    Vm *vm;

    /* Only an allocation frees anything, so the newest object needs no root before the next one. */
    Ref newest;
    uint64_t newest_thread;
    Map new_objects; /* the RootIds of the earlier ones, by thread */

    uint64_t locks, locking_thread;
    Map locked_objects; /* RootIds, by the object's id */
} Pins;

void pins_close(Pins *pins); /* unpins everything */

/* Whether pins_see_thread can have any effect. */
static inline bool pins_await_thread(const Pins *pins) {
    return pins->newest != NIL || pins->new_objects.count > 0;
}

Status pins_see_thread(Pins *pins, uint64_t thread); /* as a line of that thread begins */

/* Allocates a record for a thread. `*object` is on no stack. */
Status pins_allocate(Pins *pins, uint64_t thread, uint32_t slots, uint64_t bytes, Ref *object);

void pins_lock(Pins *pins, uint64_t thread);
void pins_unlock(Pins *pins);
Status pins_keep_if_locked(Pins *pins, Ref object); /* as it loses a reference; may be NIL */

#endif
