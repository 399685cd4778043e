/* Profiles a script to its end, be that a return, an error, os.exit or a signal. */
#define _DEFAULT_SOURCE
#include <fcntl.h>
#include <lauxlib.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/machine.h"
#include "profile/profiler.h"
#include "profile/script.h"

enum { KILLED_BY = 128 }; /* plus the signal is the status that a shell would give */

/* A signal handler can only find what is global, so one script runs at a time. */
static struct {
    Profiler *profiler;
    CommandLine line;
    lua_State *state; /* after os.exit it is never closed, as under lua5.4 */
    bool is_closing, is_error_handled;
    jmp_buf way_out;
    ScriptEnd end;
    char *error;
    volatile sig_atomic_t signals, fatal_signal, is_interrupted;
    uint64_t signalled_ns;
} run;

static void close_state(void) {
    if (run.is_closing) return;
    run.is_closing = true;
    lua_close(run.state);
}

/* Jumps out of the script's state, past any pcall. */
_Noreturn static void leave(lua_State *L, int status, bool closes) {
    collect_for_report(run.profiler, L);
    profiler_stop(run.profiler, L);
    run.end.status = status;
    if (closes) close_state();
    longjmp(run.way_out, 1);
}

static int exit_script(lua_State *L) {
    int status = lua_isboolean(L, 1) ? (lua_toboolean(L, 1) ? EXIT_SUCCESS : EXIT_FAILURE)
                                     : (int)luaL_optinteger(L, 1, EXIT_SUCCESS);
    leave(L, status, lua_toboolean(L, 2));
}

/* ---- Signals ---- */

/* The error is raised again and again, until it has left every coroutine. */
static void obey_signal(lua_State *L, lua_Debug *event) {
    (void)event;
    if (run.fatal_signal) leave(L, KILLED_BY + run.fatal_signal, false);
    bool is_interrupted = run.is_interrupted;
    if (L == run.state) run.is_interrupted = false;
    if (!run.is_interrupted) lua_sethook(L, NULL, 0, 0);
    if (is_interrupted) luaL_error(L, "interrupted!");
}

static void handle_with(int signal, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler}; /* no SA_RESTART: a read must give up */
    sigfillset(&action.sa_mask);
    sigaction(signal, &action, NULL);
}

/* The first Ctrl-C is an error, which the script may catch. The second ends it, as SIGTERM does.
 * Should it be stuck in C, where no hook runs, one more ends the process. So does SIGTERM in a
 * child that the script has forked, which has no profile to write. */
static void note_signal(int signal) {
    enum { ECHO_NS = 100000000 }; /* timeout(1) signals both a process and its group */
    uint64_t now = now_ns();
    if (run.signals > 0 && now - run.signalled_ns < ECHO_NS) return;
    run.signalled_ns = now;
    if (run.fatal_signal || (signal != SIGINT && run.profiler && run.profiler->is_forked)) {
        handle_with(signal, SIG_DFL);
        raise(signal);
    }
    if (++run.signals > 1 || signal != SIGINT) run.fatal_signal = signal;
    run.is_interrupted = true;
    if (run.profiler) profiler_interrupt(run.profiler, obey_signal);
}

/* ---- The run ---- */

/* The interpreter has run LUA_INIT before gcsim began, and what that printed has been seen. The
 * script's state needs its effects too. */
static void run_lua_init_quietly(lua_State *L) {
    int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC), kept[STDERR_FILENO + 1];
    for (int output = STDOUT_FILENO; output <= STDERR_FILENO; output++) {
        kept[output] = fcntl(output, F_DUPFD_CLOEXEC, 0);
        dup2(nothing, output);
    }
    lua_pushcfunction(L, script_run_lua_init);
    int outcome = lua_pcall(L, 0, 0, 0);
    fflush(stdout);
    for (int output = STDOUT_FILENO; output <= STDERR_FILENO; output++) {
        dup2(kept[output], output);
        close(kept[output]);
    }
    close(nothing);
    if (outcome != LUA_OK) lua_error(L);
}

/* The last collection comes while the calls that failed still hold their values. */
static int handle_error(lua_State *L) {
    collect_for_report(run.profiler, L);
    run.is_error_handled = true;
    if (!lua_isstring(L, 1)) return script_traceback(L); /* its __tostring runs, and may fail */
    profiler_mute(run.profiler, true);
    int results = script_traceback(L);
    profiler_mute(run.profiler, false);
    return results;
}

static int run_protected(lua_State *L) {
    script_open(L, run.line);
    script_replace(L, "os", "exit", exit_script);
    run_lua_init_quietly(L);
    lua_pushcfunction(L, handle_error);
    lua_pushlightuserdata(L, run.profiler);
    profiler_start(run.profiler, L, run.line.words[1], true);
    script_load(L, run.line);
    run.end.has_begun = true;
    int outcome = call_and_collect(run.profiler, L, lua_gettop(L) - 2, 1);
    if (outcome != LUA_OK && !run.is_error_handled) collect_for_report(run.profiler, L);
    profiler_stop(run.profiler, L);
    return outcome == LUA_OK ? 0 : lua_error(L);
}

static void run_script(void) {
    if (setjmp(run.way_out) != 0) return;
    lua_pushcfunction(run.state, run_protected);
    int outcome = lua_pcall(run.state, 0, 0, 0);
    profiler_stop(run.profiler, run.state);
    if (outcome == LUA_OK) {
        run.end.status = EXIT_SUCCESS;
    } else {
        script_complain(run.state, run.line);
        if (lua_type(run.state, -1) == LUA_TSTRING)
            (void)snprintf(run.error, LONGEST_ERROR, "%s", lua_tostring(run.state, -1));
    }
    close_state();
}

ScriptEnd profile_script(Profiler *profiler, CommandLine line, char error[LONGEST_ERROR]) {
    pid_t process = getpid();
    memset(&run, 0, sizeof run);
    run.profiler = profiler;
    run.line = line;
    run.end.status = EXIT_FAILURE;
    run.error = error;
    *error = '\0';
    run.state = luaL_newstate();
    if (!run.state) return run.end;

    handle_with(SIGINT, note_signal);
    handle_with(SIGTERM, note_signal);
    run_script();
    if (getpid() != process) exit(run.end.status); /* the report is the parent's to write */
    run.profiler = NULL; /* the handlers stay, so that a hasty Ctrl-C spares the report */
    return run.end;
}
