/* The tap stands between Lua and its allocator. Most requests pass straight through it. The
 * profiler hears only of a request that uses up the quiet bytes, and of a block that it watches.
 *
 * A library may keep the allocator, wrap it, or call it from other system threads. So a tap is
 * never freed, only its owner's thread counts requests, and any thread may report a watched block.
 */
#ifndef GCSIM_TAP_H
#define GCSIM_TAP_H

#include <lua.h>
#include <stdatomic.h>

#include "core/base/bits.h"

enum { FILTER_ENTRIES = 1 << 16 };

typedef struct Profiler Profiler;

typedef struct Tap {
    lua_Alloc inner;
    void *inner_data;
    atomic_uintptr_t owner;             /* a system thread; 0 while nothing listens */
    uint64_t quiet_bytes, quiet_blocks; /* those that may still pass, and those that have */
    atomic_size_t filter_mask;

    Profiler *profiler; /* under the lock, as all below */
    bool is_installed;
    struct Tap *next;
    atomic_uchar filter[FILTER_ENTRIES]; /* how many watched addresses fall on each entry */
} Tap;

/* Makes this system thread the owner. NULL when memory is short. */
Tap *tap_open(lua_State *L, Profiler *profiler, bool watches_all);
void tap_close(Tap *tap, lua_State *L);

bool tap_is_ours(const Tap *tap);                      /* whether this system thread is its owner */
void tap_watch(Tap *tap, uintptr_t block, int change); /* by 1 or -1, under the lock */

/* One lock guards every tap and profiler. It is never held while Lua or its allocator runs. */
void taps_lock(void);
bool taps_try_lock(void); /* a signal handler may call it */
void taps_unlock(void);

/* ---- What a tap tells its profiler ---- */

/* As a lua_Alloc. It passes the request on itself. */
void *profiler_allocate(Tap *tap, void *block, size_t old_size, size_t size);

/* Under the lock. */
void profiler_before_fork(Profiler *profiler);
void profiler_in_child(Profiler *profiler);

#endif
