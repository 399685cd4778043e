#define _GNU_SOURCE
#include "profile/tap.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

#define LOAD(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define STORE(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed)

static Tap *taps;
static atomic_flag is_locked = ATOMIC_FLAG_INIT;

bool taps_try_lock(void) {
    return !atomic_flag_test_and_set_explicit(&is_locked, memory_order_acquire);
}

void taps_lock(void) {
    while (!taps_try_lock()) sched_yield();
}

void taps_unlock(void) {
    atomic_flag_clear_explicit(&is_locked, memory_order_release);
}

bool tap_is_ours(const Tap *tap) {
    return LOAD(tap->owner) == (uintptr_t)pthread_self();
}

static size_t entry_of(const Tap *tap, uintptr_t block) {
    return (block >> 4 ^ block >> 20) & LOAD(tap->filter_mask);
}

/* An entry that has overflowed stays full. */
void tap_watch(Tap *tap, uintptr_t block, int change) {
    size_t entry = entry_of(tap, block);
    int count = LOAD(tap->filter[entry]);
    if (count != UCHAR_MAX) STORE(tap->filter[entry], (unsigned char)(count + change));
}

/* For a new block, Lua passes its type as `old_size`. */
static void *allocate(void *data, void *block, size_t old_size, size_t size) {
    Tap *tap = data;
    bool is_heard =
        block ? LOAD(tap->filter[entry_of(tap, (uintptr_t)block)]) != 0 : old_size == LUA_TTHREAD;
    if (UNLIKELY(is_heard)) return profiler_allocate(tap, block, old_size, size);
    size_t had = block ? old_size : 0;
    if (size > had && tap_is_ours(tap)) {
        if (UNLIKELY(size - had >= tap->quiet_bytes))
            return profiler_allocate(tap, block, old_size, size);
        tap->quiet_bytes -= size - had;
        tap->quiet_blocks += !block;
    }
    return tap->inner(tap->inner_data, block, old_size, size);
}

/* ---- The process ---- */

static void before_fork(void) {
    taps_lock();
    for (Tap *tap = taps; tap; tap = tap->next)
        if (tap->profiler) profiler_before_fork(tap->profiler);
}

static void in_child(void) {
    for (Tap *tap = taps; tap; tap = tap->next)
        if (tap->profiler) profiler_in_child(tap->profiler);
    taps_unlock();
}

/* Closing a state unloads its modules, but a tap may be called after that. */
static void prepare_process(void) {
    Dl_info module;
    if (dladdr(&taps, &module)) dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    pthread_atfork(before_fork, taps_unlock, in_child);
}

/* ---- Opening and closing ---- */

/* An idle tap serves again if it is the allocator already, or would lead to the same one. */
static Tap *tap_for(lua_Alloc allocator, void *data) {
    if (allocator == allocate && !((Tap *)data)->profiler) return data;
    for (Tap *tap = taps; tap; tap = tap->next)
        if (!tap->is_installed && tap->inner == allocator && tap->inner_data == data) return tap;
    Tap *tap = calloc(1, sizeof *tap);
    if (!tap) return NULL;
    tap->inner = allocator;
    tap->inner_data = data;
    tap->next = taps;
    return taps = tap;
}

/* To watch all blocks or none, one entry of the filter is enough. */
static void watch_alike(Tap *tap, bool watches_all) {
    STORE(tap->filter_mask, 0);
    STORE(tap->filter[0], watches_all ? UCHAR_MAX : 0);
}

Tap *tap_open(lua_State *L, Profiler *profiler, bool watches_all) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_process);
    void *data;
    lua_Alloc allocator = lua_getallocf(L, &data);
    taps_lock();
    Tap *tap = tap_for(allocator, data);
    if (tap) {
        watch_alike(tap, watches_all);
        if (!watches_all) {
            for (size_t i = 0; i < FILTER_ENTRIES; i++) STORE(tap->filter[i], 0);
            STORE(tap->filter_mask, FILTER_ENTRIES - 1);
        }
        tap->quiet_bytes = tap->quiet_blocks = 0;
        tap->profiler = profiler;
        tap->is_installed = true;
        STORE(tap->owner, (uintptr_t)pthread_self());
        lua_setallocf(L, allocate, tap);
    }
    taps_unlock();
    return tap;
}

/* If a library has wrapped the tap since, it stays where it is and passes everything on. */
void tap_close(Tap *tap, lua_State *L) {
    void *data;
    taps_lock();
    STORE(tap->owner, 0);
    watch_alike(tap, false);
    tap->profiler = NULL;
    tap->is_installed = lua_getallocf(L, &data) != allocate || data != tap;
    if (!tap->is_installed) lua_setallocf(L, tap->inner, tap->inner_data);
    taps_unlock();
}
