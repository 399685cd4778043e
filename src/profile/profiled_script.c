/* Profiles a script to its end, be that a return, an error, os.exit or a signal. */
#define _DEFAULT_SOURCE
#include <lauxlib.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/machine.h"
#include "profile/script.h"

enum { KILLED_BY = 128 }; /* plus the signal is the status that a shell would give */

/* A signal handler can only find what is global, so one script runs at a time. */
static struct {
    Profiler *profiler;
    CommandLine line;
    lua_State *state; /* after os.exit it is never closed, as under lua5.4 */
    bool is_closing, owes_generational_mode;
    jmp_buf way_out;
    int status;
    volatile sig_atomic_t signals, fatal_signal;
    uint64_t signalled_ns;
    lua_CFunction collectgarbage, sethook, gethook;
} run;

static void close_state(void) {
    if (run.is_closing) return;
    run.is_closing = true;
    lua_close(run.state);
}

/* Jumps out of the script's state, past any pcall. */
_Noreturn static void leave(lua_State *L, int status, bool closes) {
    if (run.profiler->root) profiler_end(run.profiler, L);
    profiler_stop(run.profiler);
    run.status = status;
    if (closes) close_state();
    longjmp(run.way_out, 1);
}

/* ---- Signals ---- */

static void handle_with(int signal, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler}; /* no SA_RESTART: a read must give up */
    sigfillset(&action.sa_mask);
    sigaction(signal, &action, NULL);
}

/* The first Ctrl-C is an error, which the script may catch. The second ends it, as SIGTERM does.
 * Should it be stuck in C, where no hook runs, one more ends the process. */
static void note_signal(int signal) {
    enum { ECHO_NS = 100000000 }; /* timeout(1) signals both a process and its group */
    uint64_t now = now_ns();
    if (run.signals > 0 && now - run.signalled_ns < ECHO_NS) return;
    run.signalled_ns = now;
    if (run.fatal_signal) {
        handle_with(signal, SIG_DFL);
        raise(signal);
    }
    if (++run.signals > 1 || signal != SIGINT) run.fatal_signal = signal;
    if (run.profiler && run.profiler->root) profiler_signal(run.profiler);
}

/* The error is raised again and again, until it has left every coroutine. */
static void obey_signal(lua_State *L) {
    if (run.fatal_signal) leave(L, KILLED_BY + run.fatal_signal, false);
    if (L == run.state) run.profiler->is_signalled = false;
    luaL_error(L, "interrupted!");
}

/* ---- Stand-ins for the standard library ---- */

static int exit_script(lua_State *L) {
    int status = lua_isboolean(L, 1) ? (lua_toboolean(L, 1) ? EXIT_SUCCESS : EXIT_FAILURE)
                                     : (int)luaL_optinteger(L, 1, EXIT_SUCCESS);
    leave(L, status, lua_toboolean(L, 2));
}

/* A full collection is faster in incremental mode. A script can only learn the mode by setting it,
 * so lua5.4's generational mode is put off until then. */
static int collect_garbage(lua_State *L) {
    const char *option = luaL_optstring(L, 1, "");
    if (run.owes_generational_mode &&
        (strcmp(option, "incremental") == 0 || strcmp(option, "generational") == 0)) {
        run.owes_generational_mode = false;
        lua_gc(L, LUA_GCGEN, 0, 0);
    }
    return run.collectgarbage(L);
}

static lua_State *thread_argument(lua_State *L) {
    return lua_isthread(L, 1) ? lua_tothread(L, 1) : L;
}

static int set_hook(lua_State *L) {
    lua_State *thread = thread_argument(L);
    int results = run.sethook(L);
    if (!lua_gethook(thread))
        profiler_set_hook(thread);
    else if (thread != run.state)
        run.profiler->hooked_coroutines++;
    return results;
}

/* A script that saves and restores the hook could not restore ours. */
static int get_hook(lua_State *L) {
    if (!profiler_has_hook(thread_argument(L))) return run.gethook(L);
    luaL_pushfail(L);
    return 1;
}

/* ---- The run ---- */

static int handle_error(lua_State *L) {
    profiler_end(run.profiler, L);
    run.profiler->is_muted = lua_isstring(L, 1); /* or its __tostring runs, and may fail */
    int results = script_traceback(L);
    run.profiler->is_muted = false;
    return results;
}

static int run_protected(lua_State *L) {
    script_prepare(L, run.line);
    script_replace(L, "os", "exit", exit_script);
    run.collectgarbage = script_replace(L, "_G", "collectgarbage", collect_garbage);
    run.sethook = script_replace(L, "debug", "sethook", set_hook);
    run.gethook = script_replace(L, "debug", "gethook", get_hook);
    run.owes_generational_mode = lua_gc(L, LUA_GCINC, 0, 0, 0) == LUA_GCGEN;

    lua_pushcfunction(L, handle_error);
    profiler_start(run.profiler, L, run.line.words[1]);
    script_load(L, run.line);
    int outcome = lua_pcall(L, lua_gettop(L) - 2, 0, 1);
    if (!run.profiler->has_ended) profiler_end(run.profiler, L);
    profiler_stop(run.profiler);
    return outcome == LUA_OK ? 0 : lua_error(L);
}

static void run_script(void) {
    if (setjmp(run.way_out) != 0) return;
    lua_pushcfunction(run.state, run_protected);
    if (lua_pcall(run.state, 0, 0, 0) == LUA_OK)
        run.status = EXIT_SUCCESS;
    else
        script_complain(run.state, run.line);
    profiler_stop(run.profiler);
    close_state();
}

int profile_script(Profiler *profiler, CommandLine line) {
    memset(&run, 0, sizeof run);
    run.profiler = profiler;
    run.line = line;
    run.status = EXIT_FAILURE;
    run.state = luaL_newstate();
    profiler->on_signal = obey_signal;
    profiler->lacks_memory = !run.state;
    if (!run.state) return run.status;

    handle_with(SIGINT, note_signal);
    handle_with(SIGTERM, note_signal);
    run_script();
    run.profiler = NULL; /* the handlers stay, so that a hasty Ctrl-C spares the report */
    return run.status;
}
