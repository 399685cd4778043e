/* A tape: the calls that a program made, recorded once so that any number of VMs can replay them.
 *
 * The program runs in one VM, and the host notes each call that succeeded there. A replay makes the
 * same calls in the same order, so it collects at the same moments and ends with the same counters.
 * That holds only for a program that never asks what the collector did: the host sees to that. */
#ifndef GCSIM_TAPE_H
#define GCSIM_TAPE_H

#include "core/tape/reel.h"

#define MAX_TAPE_BYTES (UINT32_MAX / 2)

/* Beside each are its values, then its numbers, then whether it has a result. */
typedef enum Op {
    OP_EMPTY_PAIR, /* ; -> the pair */
    OP_JOIN,       /* ; -> the pair of the top two entries */
    OP_PUSH,       /* value; -> what was pushed */
    OP_POP,        /* ; count -> the former top */
    OP_GET,        /* object; slot -> what it holds. The object is not a weak one. */
    OP_SET,        /* object, value; slot */
    OP_TOUCH,      /* object. The program read something that never changes, such as its kind. */
    OP_LOAD,       /* ; id -> the object that has it, by its handle. The recorder adds these. */
    OP_RECORD,     /* ; slots, bytes -> the record */
    OP_PEEK,       /* ; depth -> that entry */
    OP_TWO,        /* first, second; kind -> a pair, a weak reference or an ephemeron */
    OP_BUILD,      /* ; shape, pairs, seed -> its root */
    OP_CHURN,      /* ; rounds */

    /* These name a root by the RootId that it had in the recording. */
    OP_SET_ROOT,    /* value; root. It makes a named root if there is none. */
    OP_REMOVE_ROOT, /* ; root */
    OP_ROOT,        /* ; root -> what it holds */

    OP_PAUSE,         /* ; kind */
    OP_SET_THRESHOLD, /* ; threshold */
    OP_RESET_STATS,

    OP_REEL, /* ; the number of the reel that holds a trace */
    OP_END_CHUNK,
    OPS,
} Op;

enum { CALL_VALUES = 2, CALL_NUMBERS = 3 };

typedef struct TapeCall {
    Op op;
    Ref result;
    Value values[CALL_VALUES];
    uint64_t numbers[CALL_NUMBERS];
} TapeCall;

/* All zeros is empty. */
typedef struct Tape {
    Buffer code;
    size_t size;
    unsigned registers; /* it uses none from this one on */
    bool keeps_spares;
    Buffer reels;
    size_t reel_count, size_of_reels;
} Tape;

static inline size_t tape_bytes(const Tape *tape) {
    return tape->size + tape->size_of_reels;
}

void tape_free(Tape *tape);

/* ---- Recording ---- */

/* Set the first two, and leave the rest zero. The VM is new, and must never move an object. */
typedef struct Recorder {
    const Vm *vm;
    size_t limit; /* on the tape's size; at most MAX_TAPE_BYTES */

    Tape tape;
    Status status; /* after a failure it notes no more. STATUS_REFUSED: the limit was passed. */
    Buffer chunk;  /* the calls that are not yet on the tape */
    size_t chunk_size;
    Reel reel;    /* of the trace that is being read */
    Buffer cells; /* a CellNote for each cell of the heap */
} Recorder;

/* Notes a call that has just succeeded. None of the objects in it has been freed since. */
Status recorder_note(Recorder *recorder, const TapeCall *call);

/* A trace goes on a reel, which becomes part of the tape at its end. `noted` is what a function of
 * reel.h has returned. */
void recorder_begin_reel(Recorder *recorder);
Status recorder_check_reel(Recorder *recorder, bool noted);
Status recorder_end_reel(Recorder *recorder);

Status recorder_finish(Recorder *recorder, Tape *tape); /* hands the tape over */
void recorder_close(Recorder *recorder);

/* ---- Replaying ---- */

bool vm_is_new(const Vm *vm); /* it has had no object and no root */

/* Replays a tape in a new VM. Before each pause and after each chunk it gives the host's context to
 * `poll`, whose failure stops it. ERROR_FREED names an object that the tape uses and this VM has
 * given up. */
Status vm_play(Vm *vm, const Tape *tape, Status (*poll)(void *context));

#endif
