/* Why a call was refused: a message for people, and a kind and an object for programs. */
#ifndef GCSIM_ERROR_H
#define GCSIM_ERROR_H

#include <stdint.h>

#include "core/base/status.h"

#define MAX_MESSAGE 512

typedef enum ErrorKind {
    ERROR_OUT_OF_MEMORY, /* the heap is full, although it has been collected */
    ERROR_MACHINE,       /* the machine has no more memory */
    ERROR_THRASHING,     /* the heap is so nearly full that the program hardly moves */
    ERROR_LIMIT,         /* one of the limits that the manual states */
    ERROR_INPUT,         /* a file is damaged */
    ERROR_FREED,         /* the program used an object that has been freed */
    ERROR_DEPTH,         /* recursion went too deep */
    ERROR_VERIFY,        /* an invariant of the heap does not hold */

    /* The faults of a marker or a collector. */
    ERROR_LOST,       /* a reachable object was left unmarked, or freed */
    ERROR_GARBAGE,    /* an unreachable one was marked */
    ERROR_UNRESTORED, /* a slot was changed during marking, and not changed back */
    ERROR_STALE,      /* a pointer leads to where an object was */
    ERROR_CORRUPT,    /* a root or a reachable word was changed */
    ERROR_OVERLAP,    /* an object was put on top of another */
    ERROR_BOUNDS,     /* an address lies outside the heap */
    ERROR_ADDRESS,    /* no object starts at an address */
    ERROR_PROTOCOL,   /* a call came at the wrong time, or with the wrong type */
    ERROR_LOAD,       /* it lacks a function, or has one that is unknown */
    ERROR_KINDS,
} ErrorKind;

extern const char *const error_kind_names[ERROR_KINDS];

#define NO_OBJECT 0

typedef struct Error {
    ErrorKind kind;
    uint64_t object;       /* the id of the one that the message is about, or NO_OBJECT */
    uint64_t wanted_bytes; /* for ERROR_OUT_OF_MEMORY; set_error leaves it */
    char message[MAX_MESSAGE];
} Error;

/* Fills the error in, and returns STATUS_REFUSED. */
Status set_error(Error *error, ErrorKind kind, uint64_t object, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
