/* Watches a real Lua state, through its allocator and a hook. It is no part of the VM. */
#ifndef GCSIM_PROFILER_H
#define GCSIM_PROFILER_H

#include <signal.h>

#include "core/formats/graph.h"
#include "profile/ages.h"
#include "profile/history.h"
#include "profile/registers.h"
#include "profile/trace.h"

typedef struct Hook {
    lua_Hook function;
    int mask, count;
} Hook;

/* Fill in the settings, and leave the rest zero. */
typedef struct Profiler {
    /* Settings */
    int frames;
    uint64_t fixed_step; /* the bytes between collections; 0 to follow the live heap */
    bool wants_snapshot;
    Trace trace;                     /* if it has a file */
    void (*on_signal)(lua_State *L); /* the hook calls it as long as `is_signalled` is set */

    /* The state */
    lua_State *root; /* the thread that the profile began in; NULL once it has stopped */
    lua_State *volatile running;
    const void *outermost; /* the call of the function that is profiled */
    lua_Alloc allocator;
    void *allocator_data;
    Hook earlier_hook;
    lua_CFunction resume, wrapped; /* set if there may be coroutines from before the profile */
    volatile sig_atomic_t is_signalled;
    bool is_collecting, has_ended;
    bool is_muted; /* what is allocated now is not the program's */
    Map blocks;    /* by address: the stamp of each block's site and birth */
    uint64_t held_bytes, step, last_collection, next_collection;
    uint64_t next_clearing; /* of dead registers */
    Newborn newborn;
    uint32_t first_grown; /* a list of sites */

    /* The findings */
    Sites sites;
    Ages ages;
    History history;
    Graph snapshot;
    uint64_t clock; /* the bytes allocated so far */
    uint64_t allocations, collections, peak_live_bytes, longest_step, snapshot_live_bytes;
    uint64_t stopped_bytes;      /* allocated while the program had stopped the collector */
    uint64_t hooked_allocations; /* made while the program's hook had replaced ours */
    uint64_t hooked_coroutines;
    bool lacks_memory; /* then the findings are void */
} Profiler;

/* `script` names what is allocated while no Lua function runs. */
void profiler_start(Profiler *profiler, lua_State *L, const char *script);

/* Call it first, if the state may have coroutines already. */
void profiler_expect_coroutines(Profiler *profiler, lua_State *L);

/* The last collection. Call it while the program's variables still hold their values. */
void profiler_end(Profiler *profiler, lua_State *L);

/* Gives the state its allocator and its hook back, and completes the findings. */
void profiler_stop(Profiler *profiler);
void profiler_free(Profiler *profiler);

Profiler *profiler_of(lua_State *L); /* or NULL */
bool profiler_has_hook(lua_State *thread);
void profiler_set_hook(lua_State *thread);
void profiler_signal(Profiler *profiler); /* for a signal handler */

#endif
