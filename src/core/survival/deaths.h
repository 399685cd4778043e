/* Dates every death exactly, however seldom the VM collects. */
#ifndef GCSIM_DEATHS_H
#define GCSIM_DEATHS_H

#include "core/heap/waiting.h"
#include "core/survival/survival.h"

/* Set `vm`, and leave the rest zero. */
typedef struct Deaths {
    Vm *vm;
    Lifetimes lifetimes;
    Buffer lives;         /* a Life for each cell */
    Buffer moments;       /* a Moment for the latest pause, and for each allocation since */
    uint64_t id_at_pause; /* of the last object before that pause */
    bool parity;          /* of the pauses */
    Buffer stack;
    Waiting ephemerons;
} Deaths;

bool deaths_see_birth(Deaths *deaths, Ref object); /* false when memory is short */
void deaths_see_loss(Deaths *deaths, Ref object);  /* of one reference to it */
Status deaths_date_all(Deaths *deaths);            /* before each pause */
void deaths_close(Deaths *deaths);

#endif
