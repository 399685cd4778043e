/* core.trial(): runs a script in a child process, under one setting of Lua's collector, and
 * measures its processor time and the most memory that Lua held. */
#define _DEFAULT_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "binding/binding.h"
#include "profile/script.h"

enum { COMMAND = 1, SETTINGS }; /* the arguments */

/* In memory that the parent shares, so it is there however the child ends. */
typedef struct Outcome {
    uint64_t peak_bytes;
    bool has_raised, has_too_much;
    char own_call[2 * LUA_IDSIZE]; /* the script's first change to the collector */
} Outcome;

typedef struct Trial {
    CommandLine line;
    const char *setting;
    uint64_t ballast_bytes; /* held from the start, to shift the cycles; no part of the peak */
    uint64_t most_bytes, most_cpu_ns, most_ns; /* 0 for no limit */
    int input, output, errors;                 /* descriptors; -1 for /dev/null */
    bool copies_input; /* then the script reads our standard input, and `input` gets a copy */
    Outcome *outcome;
} Trial;

/* ---- In the child ---- */

static Trial trial;
static uint64_t held_bytes;
static lua_CFunction collectgarbage;

static void *count_bytes(void *data, void *block, size_t old_size, size_t size) {
    (void)data;
    if (!block) old_size = 0;
    if (size == 0) {
        held_bytes -= old_size;
        free(block);
        return NULL;
    }
    uint64_t held = held_bytes + size - old_size;
    if (UNLIKELY(held > trial.outcome->peak_bytes + trial.ballast_bytes)) {
        trial.outcome->has_too_much = trial.most_bytes && held > trial.most_bytes;
        if (trial.outcome->has_too_much) _exit(EXIT_FAILURE);
    }
    block = realloc(block, size);
    if (!block) return NULL;
    held_bytes = held;
    if (held > trial.outcome->peak_bytes + trial.ballast_bytes)
        trial.outcome->peak_bytes = held - trial.ballast_bytes;
    return block;
}

static int note_own_setting(lua_State *L) {
    static const char *const changes[] = {"incremental", "generational", "setpause", "setstepmul",
                                          "stop"};
    const char *option = luaL_optstring(L, 1, "");
    char *call = trial.outcome->own_call;
    lua_Debug caller;
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        if (strcmp(option, changes[i]) != 0) continue;
        for (int level = 1; !*call && lua_getstack(L, level, &caller); level++)
            if (lua_getinfo(L, "Sl", &caller) && caller.what[0] != 'C')
                snprintf(call, sizeof trial.outcome->own_call, "collectgarbage(\"%s\") at %s:%d",
                         option, caller.short_src, caller.currentline);
    }
    return collectgarbage(L);
}

/* The setting comes where a user would paste it: after the script is compiled. */
static int run_protected(lua_State *L) {
    lua_newuserdatauv(L, trial.ballast_bytes, 0);
    script_prepare(L, trial.line);
    lua_pushcfunction(L, script_traceback);
    int handler = lua_gettop(L);
    script_load(L, trial.line);
    if (luaL_loadstring(L, trial.setting) != LUA_OK) lua_error(L);
    lua_call(L, 0, 0);
    collectgarbage = script_replace(L, "_G", "collectgarbage", note_own_setting);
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

_Noreturn static void run_child(int input) {
    redirect(STDIN_FILENO, input);
    redirect(STDOUT_FILENO, trial.output);
    redirect(STDERR_FILENO, trial.errors);
    limit_time(ITIMER_PROF, trial.most_cpu_ns);
    limit_time(ITIMER_REAL, trial.most_ns);
    lua_State *L = luaL_newstate();
    if (!L) _exit(EXIT_FAILURE);
    held_bytes = (uint64_t)lua_gc(L, LUA_GCCOUNT) * 1024 + (uint64_t)lua_gc(L, LUA_GCCOUNTB);
    lua_setallocf(L, count_bytes, NULL);
    lua_pushcfunction(L, run_protected);
    bool failed = lua_pcall(L, 0, 0, 0) != LUA_OK;
    trial.outcome->has_raised = failed;
    if (failed) script_complain(L, trial.line);
    lua_close(L);
    fflush(NULL);
    _exit(failed ? EXIT_FAILURE : EXIT_SUCCESS);
}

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

/* ---- In the parent ---- */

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
    if (child == 0) run_child(ends[READ]);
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

static int file_setting(lua_State *L, const char *name) {
    lua_getfield(L, SETTINGS, name);
    const luaL_Stream *stream = luaL_testudata(L, -1, LUA_FILEHANDLE);
    return stream && stream->closef ? fileno(stream->f) : -1;
}

static void read_arguments(lua_State *L) {
    luaL_checktype(L, SETTINGS, LUA_TTABLE);
    trial.line = check_command_line(L, COMMAND);
    lua_getfield(L, SETTINGS, "setting");
    trial.setting = check_string(L, lua_gettop(L), "setting");
    trial.ballast_bytes = integer_setting(L, "ballast_bytes");
    trial.most_bytes = integer_setting(L, "most_bytes");
    trial.most_cpu_ns = integer_setting(L, "most_cpu_ns");
    trial.most_ns = integer_setting(L, "most_ns");
    trial.input = file_setting(L, "input");
    trial.output = file_setting(L, "output");
    trial.errors = file_setting(L, "errors");
    lua_getfield(L, SETTINGS, "copies_input");
    trial.copies_input = lua_toboolean(L, -1);
}

static uint64_t nanoseconds(struct timeval time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

static void push_outcome(lua_State *L, const Outcome *outcome, int status, struct rusage usage) {
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    lua_newtable(L);
    set_integer(L, "cpu_ns", nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime));
    set_integer(L, "peak_bytes", outcome->peak_bytes);
    if (*outcome->own_call) set_string(L, "own_call", outcome->own_call);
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
