/* core.trial(): runs a script in a child process, under one setting of Lua's collector, and
 * measures its processor time and its memory. This file is the parent's side. */
#define _DEFAULT_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "binding/binding.h"
#include "profile/trial.h"

enum { COMMAND = 1, SETTINGS }; /* the arguments */

#ifdef __APPLE__
enum { RESIDENT_UNIT = 1 }; /* the bytes that ru_maxrss counts in */
#else
enum { RESIDENT_UNIT = 1024 };
#endif

static Trial trial;

/* A pipe can be read only once, and may never end. So it is copied only as the script reads it. */
_Noreturn static void run_copier(int to_script) {
    char buffer[1 << 16];
    ssize_t size;
    while ((size = read(STDIN_FILENO, buffer, sizeof buffer)) > 0) {
        if (write(trial.input, buffer, (size_t)size) != size) _exit(EXIT_FAILURE);
        if (write(to_script, buffer, (size_t)size) != size) break;
    }
    _exit(EXIT_SUCCESS);
}

static pid_t fork_child(void) {
    pid_t child = fork();
#ifdef __linux__
    if (child == 0) prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    return child;
}

/* Returns 0, or the number of an error. */
static int run_and_wait(int *status, struct rusage *usage) {
    enum { READ, WRITE };
    int ends[2] = {trial.input, -1}, copier_status = 0;
    pid_t copier = 0;
    fflush(NULL);
    if (trial.copies_input) {
        if (pipe(ends) != 0) return errno;
        copier = fork_child();
        close(ends[copier == 0 ? READ : WRITE]);
        if (copier == 0) run_copier(ends[WRITE]);
    }
    pid_t child = copier < 0 ? -1 : fork_child();
    if (child == 0) trial_run_child(&trial, ends[READ]);
    int error = child < 0 || wait4(child, status, 0, usage) < 0 ? errno : 0;
    if (copier > 0) {
        kill(copier, SIGKILL);
        waitpid(copier, &copier_status, 0);
    }
    if (trial.copies_input) close(ends[READ]);
    return WIFEXITED(copier_status) && WEXITSTATUS(copier_status) != 0 ? ENOSPC : error;
}

static uint64_t integer_setting(lua_State *L, const char *name) {
    lua_getfield(L, SETTINGS, name);
    return (uint64_t)opt_integer(L, lua_gettop(L), name, 0, LUA_MAXINTEGER, 0);
}

static const char *string_setting(lua_State *L, const char *name) {
    if (lua_getfield(L, SETTINGS, name) == LUA_TNIL) return NULL;
    return check_string(L, lua_gettop(L), name);
}

static bool boolean_setting(lua_State *L, const char *name) {
    lua_getfield(L, SETTINGS, name);
    return lua_toboolean(L, -1);
}

static int file_setting(lua_State *L, const char *name) {
    lua_getfield(L, SETTINGS, name);
    const luaL_Stream *stream = luaL_testudata(L, -1, LUA_FILEHANDLE);
    return stream && stream->closef ? fileno(stream->f) : -1;
}

static void read_arguments(lua_State *L) {
    luaL_checktype(L, SETTINGS, LUA_TTABLE);
    luaL_checkstack(L, 2 * LUA_MINSTACK, NULL); /* each setting stays on it */
    trial.line = check_command_line(L, COMMAND);
    trial.setting = string_setting(L, "setting");
    trial.own_place = string_setting(L, "own_place");
    trial.replaces_stop = boolean_setting(L, "replaces_stop");
    trial.ballast_bytes = integer_setting(L, "ballast_bytes");
    trial.most_bytes = integer_setting(L, "most_bytes");
    trial.most_cpu_ns = integer_setting(L, "most_cpu_ns");
    trial.most_ns = integer_setting(L, "most_ns");
    trial.input = file_setting(L, "input");
    trial.output = file_setting(L, "output");
    trial.errors = file_setting(L, "errors");
    trial.copies_input = boolean_setting(L, "copies_input");
}

static uint64_t nanoseconds(struct timeval time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

static void push_outcome(lua_State *L, const Outcome *outcome, int status, struct rusage usage) {
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    lua_newtable(L);
    set_integer(L, "cpu_ns", nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime));
    set_integer(L, "peak_bytes", outcome->peak_bytes);
    set_integer(L, "process_peak_bytes", (uint64_t)usage.ru_maxrss * RESIDENT_UNIT);
    set_integer(L, "allocated_bytes", outcome->allocated_by_first + outcome->allocated_by_others);
    set_string(L, "own_calls", outcome->own_calls);
    lua_pushboolean(L, outcome->is_stopped);
    lua_setfield(L, -2, "is_stopped");
    lua_pushboolean(L, outcome->has_raised);
    lua_setfield(L, -2, "has_raised");
    if (outcome->has_too_much)
        set_string(L, "exceeded", "most_bytes");
    else if (signal == SIGPROF && trial.most_cpu_ns)
        set_string(L, "exceeded", "most_cpu_ns");
    else if (signal == SIGALRM && trial.most_ns)
        set_string(L, "exceeded", "most_ns");
    else if (signal)
        set_string(L, "signal", strsignal(signal));
    else
        set_integer(L, "status", (uint64_t)WEXITSTATUS(status));
}

static int run_trial(lua_State *L) {
    read_arguments(L);
    trial.outcome =
        mmap(NULL, sizeof(Outcome), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
    if (trial.outcome == MAP_FAILED) check_status(L, STATUS_NO_MEMORY);
    /* Parent and child share the position in the input. Neither reads it through a buffer here. */
    off_t start = trial.copies_input ? 0 : lseek(trial.input, 0, SEEK_CUR);
    struct rusage usage = {0};
    int status = 0, error = run_and_wait(&status, &usage);
    lseek(trial.input, start, SEEK_SET);
    Outcome outcome = *trial.outcome;
    munmap(trial.outcome, sizeof outcome);
    if (error) raise_error(L, "cannot run the script: %s", strerror(error));
    push_outcome(L, &outcome, status, usage);
    return 1;
}

static int memory_of_machine(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)least(memory_limit(), LUA_MAXINTEGER));
    return 1;
}

const luaL_Reg trial_functions[] = {
    {"trial", run_trial}, {"memory_limit", memory_of_machine}, {NULL, NULL}};
