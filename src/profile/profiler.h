/* Watches a real Lua state from its allocator. It is no part of the VM.
 *
 *   tap.c          passes most requests on, and brings the rest here
 *   sampling.c     follows the sampled blocks, from their births to their deaths
 *   coroutines.c   finds the running coroutine, and calls.c, lines.c and stacks.c its stack
 *   collections.c  forces collections, to learn what is live
 *   leaks.c        judges the history of those, and holders.c says who holds a leak */
#ifndef GCSIM_PROFILER_H
#define GCSIM_PROFILER_H

#include "core/formats/graph.h"
#include "profile/ages.h"
#include "profile/hooks.h"
#include "profile/leaks.h"
#include "profile/pieces.h"
#include "profile/stacks.h"
#include "profile/tap.h"
#include "profile/trace.h"

enum { BYTES_BETWEEN_LOOKS = 1024 }; /* at the time of day, while something waits for it */

typedef struct ProfileSettings {
    int frames;
    uint64_t sample;     /* the mean bytes between sampled blocks; 1 for all */
    uint64_t fixed_step; /* the bytes between collections; 0 for the default */
    bool wants_snapshot;
    bool only_counts;  /* it forces no collection */
    uint64_t after_ns; /* nothing is counted until so much time has passed */
    uint64_t every_ns; /* between calls of `on_period`; 0 for none */
    void (*on_period)(void);
} ProfileSettings;

typedef struct Snapshot {
    Graph graph;
    uint64_t live_bytes;
} Snapshot;

static inline void snapshot_clear(Snapshot *snapshot) {
    graph_free(&snapshot->graph);
    snapshot->graph = (Graph){0};
}

/* Fill in the settings and the trace, and leave the rest zero. */
struct Profiler {
    ProfileSettings settings;
    Trace trace; /* if it has a file */

    /* The state that is watched */
    Tap *tap; /* NULL unless it runs */
    LuaThread *main, *first;
    const LuaCall *floor; /* if not NULL, only the calls above this one in `first` are in stacks */
    Coroutines coroutines;
    LuaThread *newborn; /* a thread that is not set up yet */
    Loan loan;
    _Atomic(lua_Hook) interruption;

    /* Sampling */
    uint64_t time[CLOCKS];
    uint64_t until_sample, granted; /* bytes; the second are those that the tap may pass quietly */
    uint64_t random;
    uint64_t begin_ns; /* not 0 while it waits for that time */
    int mutes;         /* while there are any, what is allocated is not the program's */
    bool refuses_table;
    Pieces pieces;
    uint64_t held_bytes;

    /* Collections */
    uint64_t step, last_collection, next_collection[CLOCKS], next_period_ns, next_look;
    uint64_t earlier_objects, heap_bytes; /* made before the profile; and all that is live */
    uint64_t judged_at[CLOCKS], last_capture;
    int patience;
    bool is_collecting, is_period_over;
    const LuaThread *collector; /* during lua_gc: the thread that called it, and its call then */
    const LuaCall *collecting_call;
    uintptr_t shrunk_stack; /* a block that is about to replace a larger one */
    size_t shrunk_size;
    uint32_t first_grown; /* a list of sites */

    /* The findings */
    Sites sites;
    Stacks stacks;
    Ages ages;
    History history;
    Leaks leaks;
    Snapshot at_peak, with_leak;
    uint64_t collections, peak_live_bytes, longest_step;
    uint64_t stopped_bytes; /* allocated while the program had stopped the collector */
    bool has_other_threads; /* of the system, which allocated through the tap */
    bool is_forked;         /* this process is a child of the one that began the profile */
    bool lacks_memory;      /* then nothing more is counted */
};

/* The value on top of L's stack is popped, and kept until the stop. With `is_one_call`, the stacks
 * begin above the running C function. `host` names what is allocated while no Lua function runs. */
void profiler_start(Profiler *profiler, lua_State *L, const char *host, bool is_one_call);
void profiler_stop(Profiler *profiler, lua_State *L);
void profiler_free(Profiler *profiler); /* once it has stopped */

Profiler *profiler_of(lua_State *L); /* or NULL */

/* For a signal handler. It gives every active thread this hook, at its next instruction. */
void profiler_interrupt(Profiler *profiler, lua_Hook hook);

/* As taps_unlock, but it first delivers an interruption that came meanwhile. */
void profiler_unlock(Profiler *profiler);

static inline Site *site_of_piece(const Profiler *profiler, const Piece *piece) {
    return site_at(&profiler->sites, tally_at(&profiler->stacks, piece->tally)->site);
}

static inline bool is_exact(const Profiler *profiler) {
    return profiler->settings.sample == 1;
}

/* Whether collections come often enough to give lifetimes. */
static inline bool has_steps(const Profiler *profiler) {
    return is_exact(profiler) || profiler->settings.fixed_step > 0;
}

/* ---- sampling.c ---- */

uint64_t next_gap(Profiler *profiler); /* the bytes up to the next sample */

/* Leaves out what is allocated from now on, or takes that back. */
void profiler_mute(Profiler *profiler, bool is_muted);

/* These three are called under the lock. */
void profiler_read_tap(Profiler *profiler); /* brings the clocks up to date */
void profiler_set_tap(Profiler *profiler);  /* tells it what may pass quietly */
void profiler_adopt(Profiler *profiler, LuaThread *thread);

/* ---- collections.c ---- */

void plan_collection(Profiler *profiler, lua_State *L);

/* For the allocator, under the lock. */
void collect_soon_if_due(Profiler *profiler);

/* Collects, and completes the leaks and the snapshots. Within a finalizer it does nothing. */
void collect_for_report(Profiler *profiler, lua_State *L);

/* Calls the function below its arguments, as lua_pcall does with no results. If that returns, it
 * collects for a report, with the function's locals as they were at its end. */
int call_and_collect(Profiler *profiler, lua_State *L, int arguments, int handler);

bool is_still_held(const Profiler *profiler, const Leak *leak);

/* ---- layout_test.c ---- */

/* Whether this Lua's private structures are those of lua_layout.h. */
bool layout_is_known(void);

#endif
