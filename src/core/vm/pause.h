/* A pause: the frame around a collector's work that times it, checks it and reports it. */
#ifndef GCSIM_PAUSE_H
#define GCSIM_PAUSE_H

#include "core/gcsim.h"
#include "core/heap/heap.h"

/* Everything up to knowing the survivors is marking, and everything after it is sweeping. */
typedef enum Clock { CLOCK_STOPPED, CLOCK_MARK, CLOCK_SWEEP } Clock;

typedef struct Pause {
    PauseRecord record; /* the collector adds its effort, its moves and other work here */
    Clock clock;
    uint64_t clock_since;
    Tally before;
    uint64_t cells_before, handles_before;
    Cell moved_from;     /* no object has moved to a lower cell; 0 if none has moved at all */
    uint64_t cycle_work; /* objects marked and slots read since the policy was last asked */
} Pause;

/* Runs a pause of that kind, or the next larger one that the collector has. */
Status pause_run(Vm *vm, PauseKind kind, Cause cause);

/* The same in two halves, for a collector that finds itself in a pause. It begins marking. */
Status pause_begin(Vm *vm, PauseKind kind, Cause cause);
Status pause_end(Vm *vm);

/* Charges the time from now on to `clock`, and returns the one that was running. */
Clock pause_switch(Vm *vm, Clock clock);

void pause_add_effort(Vm *vm, Effort effort);

#endif
