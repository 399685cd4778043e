/* A trial runs a script in a child process, under one setting of Lua's collector. */
#ifndef GCSIM_TRIAL_H
#define GCSIM_TRIAL_H

#include <stdbool.h>
#include <stdint.h>

#include "profile/script.h"

/* In memory that the parent shares, so it is there however the child ends. */
typedef struct Outcome {
    _Atomic uint64_t peak_bytes;
    /* Since the script began, by its first thread and by all others: a measure of its work. */
    uint64_t allocated_by_first;
    _Atomic uint64_t allocated_by_others;
    bool has_raised, has_too_much;
    bool is_stopped;         /* the script has stopped the collector, and not restarted it */
    char own_calls[1 << 14]; /* how it set the collector: lines of "CALL\tFILE:LINE" */
} Outcome;

typedef struct Trial {
    CommandLine line;
    const char *setting;    /* a statement, or NULL to leave the script as it is */
    const char *own_place;  /* "FILE:LINE" of the call that it replaces, or NULL for the top */
    bool replaces_stop;     /* whether collectgarbage("stop") counts as a setting */
    uint64_t ballast_bytes; /* held from the start, to shift the cycles; no part of the peak */
    uint64_t most_bytes, most_cpu_ns, most_ns; /* 0 for no limit */
    int input, output, errors;                 /* descriptors; -1 for /dev/null */
    bool copies_input; /* then the script reads our standard input, and `input` gets a copy */
    Outcome *outcome;
} Trial;

/* trial_child.c */
_Noreturn void trial_run_child(const Trial *present, int input);

/* trial_setting.c: call it just before the script starts. It may raise an error. */
void trial_apply_setting(lua_State *L, const Trial *present);

#endif
