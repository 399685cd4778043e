/* A collector that the host supplies, and the memory in which it works.
 *
 * The VM keeps the true graph in its own heap, where the host's collector cannot reach it. That
 * collector gets an array of words instead, the mirror, in which each object has a copy. Whatever
 * it does to the words is compared with the true graph, so its worst mistake is only a Fault.
 *
 * This is what a host includes. Addresses count words from 1, and roots have negative ones. */
#ifndef GCSIM_MIRROR_H
#define GCSIM_MIRROR_H

#include "core/gcsim.h"

enum { WORD_BYTES = 8 };
#define MAX_MIRROR_BYTES (UINT64_C(1) << 32) /* so that an address fits in 32 bits */

/* A line of the collector's source, in the host's own numbering. 0 is unknown. */
typedef uint32_t SourceLine;

extern const struct Collector host_collector;

/* ---- The collector's functions ---- */

typedef enum Routine {
    ROUTINE_ALLOC,   /* takes a count of words, and gives an address or none */
    ROUTINE_COLLECT, /* a pause */
    ROUTINE_MINOR,   /* a pause */
    ROUTINE_WRITE,   /* takes the object, the address of the word, and its next value */
    ROUTINES,
} Routine;

extern const char *const routine_names[ROUTINES];

typedef struct Call {
    Routine routine;
    SourceLine definition;
    int64_t arguments[3];
    bool has_address; /* the answer of `alloc` */
    int64_t address;
} Call;

typedef struct MirrorHost {
    void *context;
    bool (*call)(void *context, Call *call); /* false if the function raised an error */
    SourceLine (*locate)(void *context);     /* the line that is using the memory now */
    Status (*report)(void *context);         /* makes mirror_failure() the present call's error */
} MirrorHost;

/* First this, so that the collector can prepare its words. */
Status mirror_open(Vm *vm, MirrorHost host);

/* Then this, for each function that it has. */
void mirror_define(Vm *vm, Routine routine, SourceLine definition);

/* ---- Failure. It is final: the collector's state cannot be trusted again. ---- */

/* Only the host knows labels and the names of roots, so a fault's text leaves places for them. */
#define NAME_OBJECT "\1"
#define NAME_OTHER "\2"
#define NAME_ROOT "\3"
#define NAME_CHAIN "\4" /* vm_take_chain() has it */

typedef struct Subject {
    uint64_t id; /* 0 if there is none */
    Kind kind;
} Subject;

typedef struct Fault {
    ErrorKind kind;
    SourceLine source_line;
    int64_t address;
    Subject object, other;
    Root root;
    char text[MAX_MESSAGE];
} Fault;

typedef enum Failure { FAILURE_NONE, FAILURE_FAULT, FAILURE_ERROR, FAILURE_NO_MEMORY } Failure;

Failure mirror_failure(const Vm *vm);
Fault mirror_take_fault(Vm *vm);

/* For what only the host can see: a value of the wrong type. */
void mirror_reject(Vm *vm, SourceLine source_line, const char *text);

/* ---- The memory (words.c). Each returns false once the collector has failed. ---- */

bool mirror_read(Vm *vm, int64_t address, int64_t *value);
bool mirror_write(Vm *vm, int64_t address, int64_t value);
bool mirror_size(Vm *vm, int64_t address, int64_t *words);
bool mirror_slots(Vm *vm, int64_t address, int64_t *slots);
bool mirror_move(Vm *vm, int64_t from, int64_t to);
bool mirror_free(Vm *vm, int64_t first, int64_t count);
bool mirror_begin_roots(Vm *vm);
bool mirror_next_root(Vm *vm, size_t *position, int64_t *address); /* from 0; address 0 ends */

/* ---- Questions, which cost the collector nothing (questions.c) ---- */

typedef struct MirrorState {
    uint64_t size, used, roots; /* in words */
    uint64_t wanted;            /* by the last call of `alloc` */
    uint64_t calls;
    Routine running; /* or ROUTINES */
} MirrorState;

MirrorState mirror_state(const Vm *vm);

/* A word of the heap or a root, and the id of the object that covers it, or 0. */
int64_t mirror_peek(const Vm *vm, int64_t address, uint64_t *owner);

/* The word of the root that vm_root_at() has at this index, or 0 if it has none yet. */
int64_t mirror_root_address(const Vm *vm, size_t index);

/* The words that hold what waiting stores may need; 0 past the last. */
int64_t mirror_temporary_root(const Vm *vm, size_t index);

/* The oldest unfreed garbage to which nothing points; or else the oldest, with `held` set. */
Status mirror_find_leak(const Vm *vm, Ref *leak, bool *held);

/* ---- The steps of a watched VM ---- */

typedef enum StepType {
    STEP_ALLOC, /* the calls, in the order of Routine */
    STEP_COLLECT,
    STEP_MINOR,
    STEP_BARRIER,
    STEP_RETURN,
    STEP_READ, /* what the collector does */
    STEP_WRITE,
    STEP_SIZE,
    STEP_SLOTS,
    STEP_ROOT,
    STEP_MOVE,
    STEP_FREE,
    STEP_FREED,
    STEP_PLACE, /* what the VM does */
    STEP_STORE,
    STEP_FAULT,
    STEP_TYPES,
} StepType;

typedef struct Step {
    StepType type;
    SourceLine source_line;
    int64_t address, value;
    uint64_t count, id;
} Step;

/* Moves the steps since the last call into an empty buffer. False if some were dropped. */
bool mirror_take_steps(Vm *vm, Buffer *steps, size_t *count);

#endif
