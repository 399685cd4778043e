/* The tracer: tri-colour marking that can stop after any slot and go on later, and that knows
 * ephemerons, finalizers and weak slots.
 *
 * White is unmarked, grey is marked and on the tracer's stack, and black is marked and off it.
 * The incremental collector does all its marking here, a budget at a time. The others come here
 * with no budget, once the strong slots are done.
 *
 * The passes run in the order below. Each first turns all grey black, and returns true when it is
 * done, or false when the budget or the memory has run out. */
#ifndef GCSIM_TRACER_H
#define GCSIM_TRACER_H

#include "core/phases/waiting.h"
#include "core/vm/vm.h"

typedef struct Tracer {
    Vm *vm;
    Block greys;
    size_t grey_count;
    Waiting waiting;
    bool notes_grey; /* keep a bool in each object's note: is it grey, with no slot read yet? */
    bool failed;     /* memory ran out, so the marks are incomplete */

    Cell from;       /* where each pass over the heap begins */
    Cell cursor;     /* of the pass under way, or 0 */
    Tally survivors; /* all that it has marked */
    size_t unscanned_roots[SPANS];

    Effort effort;           /* since the last tracer_report */
    uint64_t chores, budget; /* units of work: chores are those that are not in `effort` */
} Tracer;

Tracer tracer_open(Vm *vm, Cell from); /* with no limit to its budget */
void tracer_close(Tracer *tracer);
void tracer_report(Tracer *tracer); /* adds its work to the pause */

static inline uint64_t tracer_budget_left(const Tracer *tracer) {
    uint64_t spent = tracer->effort.marked + tracer->effort.edges + tracer->chores;
    return tracer->failed ? 0 : tracer->budget - least(spent, tracer->budget);
}

bool tracer_blacken(Tracer *tracer, Ref object); /* marks it without a scan; true if it was white */
bool tracer_shade(Tracer *tracer, Ref ref);      /* white to grey; true if it was white */
void tracer_rescan(Tracer *tracer, Ref object);  /* black to grey */
bool tracer_drain(Tracer *tracer);

/* Shades the roots that there were at tracer_aim_at_roots. Later ones are the barrier's job. */
void tracer_aim_at_roots(Tracer *tracer);
bool tracer_scan_roots(Tracer *tracer);

/* Makes each white object that has a finalizer a root, without shading it. */
bool tracer_doom(Tracer *tracer);

/* Clears each weak object whose key is white. The doomed are shaded only after this. */
bool tracer_clear(Tracer *tracer);
void clear_weak_object(Vm *vm, Ref object);

/* All that remains to be done when the strong slots have been followed. */
Status tracer_finish(Tracer *tracer);

#endif
