/* The child process of a trial, which runs the script and counts Lua's memory. */
#define _DEFAULT_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include "binding/binding.h"
#include "profile/trial.h"

static const Trial *trial;

/* A library may share the allocator among threads. An atomic addition for each block would slow
 * every program, so the first thread has a count of its own. Only the sum of the two means
 * anything, since one thread may free what another made. */
static pthread_t first_thread;
static _Atomic uint64_t held_by_first, held_by_others;

static void set(_Atomic uint64_t *count, uint64_t value) {
    atomic_store_explicit(count, value, memory_order_relaxed);
}

/* It counts a block only once the system has granted it. A script may survive a refusal. */
static void count_change(size_t old_size, size_t size) {
    Outcome *outcome = trial->outcome;
    size_t growth = size > old_size ? size - old_size : 0;
    if (LIKELY(pthread_equal(pthread_self(), first_thread))) {
        set(&held_by_first, held_by_first + size - old_size);
        outcome->allocated_by_first += growth;
    } else {
        held_by_others += size - old_size;
        outcome->allocated_by_others += growth;
    }
    if (growth == 0) return;
    int64_t held = (int64_t)(held_by_first + held_by_others - trial->ballast_bytes);
    if (LIKELY(held <= (int64_t)outcome->peak_bytes)) return;
    set(&outcome->peak_bytes, (uint64_t)held);
    if (trial->most_bytes == 0 || (uint64_t)held <= trial->most_bytes) return;
    outcome->has_too_much = true;
    _exit(EXIT_FAILURE);
}

static void *allocate(void *data, void *block, size_t old_size, size_t size) {
    (void)data;
    if (!block) old_size = 0;
    void *resized = NULL;
    if (size == 0)
        free(block);
    else if ((resized = realloc(block, size)) == NULL)
        return NULL;
    count_change(old_size, size);
    return resized;
}

static int run_protected(lua_State *L) {
    lua_newuserdatauv(L, trial->ballast_bytes, 0);
    script_prepare(L, trial->line);
    lua_pushcfunction(L, script_traceback);
    int handler = lua_gettop(L);
    script_load(L, trial->line);
    trial_apply_setting(L, trial);
    trial->outcome->allocated_by_first = 0;
    return lua_pcall(L, lua_gettop(L) - handler - 1, 0, handler) == LUA_OK ? 0 : lua_error(L);
}

static void redirect(int descriptor, int target) {
    if (dup2(target >= 0 ? target : open("/dev/null", O_RDWR | O_CLOEXEC), descriptor) < 0)
        _exit(EXIT_FAILURE);
}

/* The timer's signal ends the process. */
static void limit_time(int timer, uint64_t ns) {
    struct timeval limit = {(time_t)(ns / 1000000000), (suseconds_t)(ns % 1000000000 / 1000)};
    setitimer(timer, &(struct itimerval){.it_value = limit}, NULL);
}

_Noreturn void trial_run_child(const Trial *present, int input) {
    trial = present;
    first_thread = pthread_self();
    redirect(STDIN_FILENO, input);
    redirect(STDOUT_FILENO, trial->output);
    redirect(STDERR_FILENO, trial->errors);
    limit_time(ITIMER_PROF, trial->most_cpu_ns);
    limit_time(ITIMER_REAL, trial->most_ns);
    lua_State *L = luaL_newstate();
    if (!L) _exit(EXIT_FAILURE);
    held_by_first = (uint64_t)lua_gc(L, LUA_GCCOUNT) * 1024 + (uint64_t)lua_gc(L, LUA_GCCOUNTB);
    lua_setallocf(L, allocate, NULL);
    lua_pushcfunction(L, run_protected);
    bool failed = lua_pcall(L, 0, 0, 0) != LUA_OK;
    trial->outcome->has_raised = failed;
    if (failed) script_complain(L, trial->line);
    lua_close(L);
    fflush(NULL);
    _exit(failed ? EXIT_FAILURE : EXIT_SUCCESS);
}
