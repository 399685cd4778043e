/* The tracer: tri-colour marking that can stop after any slot, and go on later.
 *
 * White is unmarked, grey is marked and on the tracer's stack, and black is marked and off it.
 * The incremental collector does all its marking here, a budget at a time. So that no step is long,
 * the tracer follows an ephemeron as it comes to it, and scans a huge record in pieces. */
#ifndef GCSIM_TRACER_H
#define GCSIM_TRACER_H

#include "core/heap/waiting.h"
#include "core/vm/vm.h"

typedef struct Tracer {
    Vm *vm;
    Buffer greys;
    size_t grey_count;
    Waiting waiting;
    bool flags_grey; /* keep is_wholly_grey() true */
    bool failed;     /* memory ran out, so the marks are incomplete */

    Cell from;       /* where each pass over the heap begins */
    Cell cursor;     /* of the pass under way, or 0 */
    Tally survivors; /* all that it has marked */
    size_t unscanned_roots[SPANS];

    /* Units of work since the last tracer_report, and how many are allowed. */
    Effort effort;
    uint64_t other_work; /* besides objects marked and slots read */
    uint64_t budget;
} Tracer;

Tracer tracer_open(Vm *vm, Cell from); /* with no limit to its budget */
void tracer_close(Tracer *tracer);
void tracer_report(Tracer *tracer); /* adds its work to the pause */

/* Gives most of its memory back, and then it can mark no more. True when done. */
bool tracer_trim(Tracer *tracer, Budget *budget);

static inline uint64_t tracer_budget_left(const Tracer *tracer) {
    uint64_t spent = tracer->effort.marked + tracer->effort.edges + tracer->other_work;
    return tracer->failed ? 0 : tracer->budget - least(spent, tracer->budget);
}

/* It is grey, and none of its slots has been read. The flag is a bool in the heap's side table. */
static inline bool is_wholly_grey(const Heap *heap, Ref object) {
    return *(bool *)heap_side(heap, object);
}

/* The first two return true if the object was white. */
bool tracer_shade(Tracer *tracer, Ref ref, Via via);      /* white to grey */
bool tracer_blacken(Tracer *tracer, Ref object, Via via); /* white to black, with no scan */
void tracer_rescan(Tracer *tracer, Ref object);           /* black to grey */

/* Turns all grey black. This and the next return false when the budget or the memory runs out. */
bool tracer_drain(Tracer *tracer);

/* Marks from the roots that there were at tracer_begin_roots. Later ones are the barrier's job. */
bool tracer_scan_roots(Tracer *tracer);
void tracer_begin_roots(Tracer *tracer);

#endif
