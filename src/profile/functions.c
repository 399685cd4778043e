/* core.profiler() and its methods. */
#define _DEFAULT_SOURCE
#include <fcntl.h>
#include <locale.h>
#include <unistd.h>

#include "binding/binding.h"
#include "profile/findings.h"
#include "profile/script.h"

#define PROFILER_TYPE "gcsim.profiler"

enum { PROFILER = 1 }; /* the first argument of a method */

/* ---- Making one ---- */

static uint64_t integer_setting(lua_State *L, const char *name, lua_Integer low, lua_Integer high) {
    lua_getfield(L, 1, name);
    uint64_t value = (uint64_t)opt_integer(L, lua_gettop(L), name, low, high, low);
    lua_pop(L, 1);
    return value;
}

static Profiler *push_profiler(lua_State *L);

static int new_profiler(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    if (!layout_is_known())
        raise_error(L, "the profiler does not know the inside of this Lua: it needs a stock "
                       "64-bit Lua 5.4.3 or later, or 5.5");
    Profiler *profiler = push_profiler(L);
    ProfileSettings *settings = &profiler->settings;
    settings->frames = (int)integer_setting(L, "frames", 1, MAX_FRAMES);
    settings->sample = integer_setting(L, "sample", 1, TIME_MASK);
    settings->fixed_step = integer_setting(L, "step", 0, TIME_MASK);
    settings->after_ns = integer_setting(L, "after_ns", 0, LUA_MAXINTEGER);
    settings->every_ns = integer_setting(L, "every_ns", 0, LUA_MAXINTEGER);
    settings->wants_snapshot = lua_getfield(L, 1, "snapshot") != LUA_TNIL;
    settings->only_counts = lua_getfield(L, 1, "only_counts") != LUA_TNIL;
    lua_pop(L, 2);
    lua_getfield(L, 1, "trace");
    const luaL_Stream *trace = luaL_testudata(L, -1, LUA_FILEHANDLE);
    if (trace && trace->closef) trace_begin(&profiler->trace, trace->f);
    lua_setiuservalue(L, -2, 1);
    return 1;
}

static Profiler *check_profiler(lua_State *L) {
    return luaL_checkudata(L, PROFILER, PROFILER_TYPE);
}

static Profiler *check_unused(lua_State *L) {
    Profiler *profiler = check_profiler(L);
    luaL_argcheck(L, !profiler->main, PROFILER, "it has been used");
    return profiler;
}

/* Under the profiler's own work, only a finalizer can run the program's code. */
static Profiler *check_idle(lua_State *L) {
    Profiler *profiler = check_profiler(L);
    luaL_argcheck(L, profiler->sites.sites.data, PROFILER, "it has not been started, or is closed");
    if (profiler->tap && (profiler->is_collecting || lua_gc(L, LUA_GCISRUNNING) < 0))
        raise_error(L, "a finalizer cannot use the profiler");
    return profiler;
}

/* Also when the state is closed. */
static int close_profiler(lua_State *L) {
    Profiler *profiler = check_profiler(L);
    if (profiler_of(L) == profiler) profiler_stop(profiler, L);
    profiler_free(profiler);
    return 0;
}

/* ---- In this state ---- */

static void start_here(Profiler *profiler, lua_State *L, bool is_one_call) {
    if (profiler_of(L)) raise_error(L, "a profile is already being taken");
    lua_pushvalue(L, PROFILER);
    profiler_start(profiler, L, "(C code)", is_one_call);
}

static int start(lua_State *L) {
    start_here(check_unused(L), L, false);
    return 0;
}

static int stop(lua_State *L) {
    profiler_stop(check_idle(L), L);
    return 0;
}

static int collect(lua_State *L) {
    collect_for_report(check_idle(L), L);
    return 0;
}

/* Lua keeps the records of calls that have returned, for the next ones. `warm_up` gets their
 * number, and runs within the profile but unseen, so that nothing can undo its work before `f`
 * begins. */
static int call(lua_State *L) {
    enum { FUNCTION = 2, WARM_UP };
    Profiler *profiler = check_unused(L);
    lua_Integer spare_calls = 0;
    for (const LuaCall *spare = layout_of(L)->call->next; spare; spare = spare->next) spare_calls++;
    lua_settop(L, WARM_UP);
    start_here(profiler, L, true);
    profiler_mute(profiler, true);
    lua_pushinteger(L, spare_calls);
    int outcome = lua_pcall(L, 1, 0, 0);
    profiler_mute(profiler, false);
    if (outcome == LUA_OK) outcome = call_and_collect(profiler, L, 0, 0);
    profiler_stop(profiler, L);
    return outcome == LUA_OK ? 0 : lua_error(L);
}

/* As lua_pcall. The program may have chosen a locale that writes numbers in another way. */
static int call_in_plain_locale(lua_State *L, int arguments, int results) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), programs = uselocale(plain);
    int outcome = lua_pcall(L, arguments, results, 0);
    uselocale(programs);
    if (plain) freelocale(plain);
    return outcome;
}

static int unprofiled(lua_State *L) {
    Profiler *profiler = profiler_of(L);
    luaL_checktype(L, 1, LUA_TFUNCTION);
    if (profiler) profiler_mute(profiler, true);
    int outcome = call_in_plain_locale(L, lua_gettop(L) - 1, LUA_MULTRET);
    if (profiler && profiler == profiler_of(L)) profiler_mute(profiler, false);
    return outcome == LUA_OK ? lua_gettop(L) : lua_error(L);
}

/* ---- In a state of its own ---- */

enum { WORDS = 2, PRINTS_TO_STDERR, ON_PERIOD };

static lua_State *command_state;

static void call_on_period(void) {
    lua_pushvalue(command_state, ON_PERIOD);
    if (call_in_plain_locale(command_state, 0, 0) != LUA_OK) lua_pop(command_state, 1);
}

/* The script shares the process, so its folder and its standard output are put back afterwards. */
static int run(lua_State *L) {
    Profiler *profiler = check_unused(L);
    lua_settop(L, ON_PERIOD);
    CommandLine line = check_command_line(L, WORDS);
    char *error = lua_newuserdatauv(L, LONGEST_ERROR, 0);
    command_state = L;
    profiler->settings.on_period = call_on_period;
    fflush(stdout);
    int folder = open(".", O_RDONLY | O_CLOEXEC), output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (lua_toboolean(L, PRINTS_TO_STDERR)) dup2(STDERR_FILENO, STDOUT_FILENO);
    ScriptEnd end = profile_script(profiler, line, error);
    fflush(stdout);
    dup2(output, STDOUT_FILENO);
    close(output);
    bool has_returned = folder < 0 || fchdir(folder) == 0;
    if (folder >= 0) close(folder);
    if (!has_returned) raise_error(L, "cannot return to the folder that the script began in");

    if (!end.has_begun) return 0;
    lua_pushinteger(L, end.status);
    lua_pushstring(L, *error ? error : NULL);
    return 2;
}

/* ---- What it has found ---- */

static int findings(lua_State *L) {
    push_findings(L, check_idle(L), lua_toboolean(L, 2));
    return 1;
}

/* A snapshot is used up here. So there is none if it has not changed since the last call. */
static int import_snapshot(lua_State *L) {
    Profiler *profiler = luaL_checkudata(L, 2, PROFILER_TYPE);
    bool shows_leak = profiler->leaks.count > 0 && profiler->with_leak.graph.nodes > 0;
    Snapshot *snapshot = shows_leak ? &profiler->with_leak : &profiler->at_peak;
    if (snapshot->graph.nodes == 0) return 0;
    check_status(L, vm_import(box_to_change(L)->vm, &snapshot->graph));
    snapshot_clear(snapshot);
    lua_pushinteger(L, (lua_Integer)snapshot->live_bytes);
    return 1;
}

static Profiler *push_profiler(lua_State *L) {
    static const luaL_Reg methods[] = {{"start", start},
                                       {"stop", stop},
                                       {"collect", collect},
                                       {"call", call},
                                       {"run", run},
                                       {"findings", findings},
                                       {"close", close_profiler},
                                       {"__gc", close_profiler},
                                       {"__close", close_profiler},
                                       {NULL, NULL}};
    return push_object(L, sizeof(Profiler), PROFILER_TYPE, methods);
}

const luaL_Reg profile_functions[] = {{"profiler", new_profiler},
                                      {"unprofiled", unprofiled},
                                      {"import_snapshot", import_snapshot},
                                      {NULL, NULL}};
