/* core.profile_call() and core.profile_script(), and their findings as Lua tables. */
#define _DEFAULT_SOURCE
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "binding/binding.h"
#include "profile/script.h"

enum { SNAPSHOT_VM = 1, PROGRAM, SETTINGS }; /* the arguments; the first may be nil */

enum { SMALLEST_WITH_HISTORY = 1000 }; /* in live bytes: a lesser site is no leak, and no layer */

/* ---- The findings ---- */

static void set_line(lua_State *L, const Sites *sites, const Place *line) {
    set_string(L, "source", source_at(sites, line->source));
    set_integer(L, "line", line->line);
}

static void set_place(lua_State *L, const Sites *sites, uint32_t place) {
    const Place *lines[MAX_FRAMES];
    int count = sites_lines(sites, place, lines);
    set_integer(L, "place", place);
    set_line(L, sites, lines[0]);
    if (count == 1) return;
    lua_createtable(L, count - 1, 0);
    for (int i = 1; i < count; i++) {
        lua_createtable(L, 0, 2);
        set_line(L, sites, lines[i]);
        lua_rawseti(L, -2, i);
    }
    lua_setfield(L, -2, "callers");
}

static void append_integer(lua_State *L, uint64_t value) {
    lua_pushinteger(L, (lua_Integer)value);
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

static void push_site(lua_State *L, const Profiler *profiler, uint32_t number) {
    const Site *site = site_at(&profiler->sites, number);
    lua_newtable(L);
    set_place(L, &profiler->sites, site->place);
    set_string(L, "type", block_type_names[site->type]);
    set_integer(L, "objects", site->objects);
    set_integer(L, "bytes", site->bytes);
    set_integer(L, "peak_live_bytes", site->peak_live_bytes);
    set_integer(L, "lifetime_p50", site->median_lifetime);
    set_integer(L, "surviving_bytes", site->held_bytes);
    if (site->peak_live_bytes < SMALLEST_WITH_HISTORY) return;
    lua_newtable(L);
    for (size_t i = 0; i <= PERIODS; i++) {
        const Sample *sample = &profiler->history.samples[i];
        if (sample->by_site.data) append_integer(L, sample_of_site(sample, number));
    }
    lua_setfield(L, -2, "history");
}

static void push_sites(lua_State *L, const Profiler *profiler) {
    lua_newtable(L);
    for (uint32_t site = SITE_EARLIER; site < profiler->sites.site_count; site++) {
        if (site_at(&profiler->sites, site)->bytes == 0) continue;
        push_site(L, profiler, site);
        lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    }
}

static void push_timeline(lua_State *L, const History *history) {
    lua_newtable(L);
    for (size_t i = 0; i <= PERIODS; i++) {
        if (!history->samples[i].by_site.data) continue;
        lua_createtable(L, 0, 2);
        set_integer(L, "bytes", history->samples[i].time);
        set_integer(L, "live_bytes", history->samples[i].live_bytes);
        lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    }
}

static void push_findings(lua_State *L, Profiler *profiler) {
    if (profiler->lacks_memory) raise_error(L, "out of memory for the profile");
    lua_newtable(L);
    set_integer(L, "allocations", profiler->allocations);
    set_integer(L, "bytes", profiler->clock);
    set_integer(L, "peak_live_bytes", profiler->peak_live_bytes);
    set_integer(L, "collections", profiler->collections);
    set_integer(L, "step_bytes", profiler->longest_step);
    set_integer(L, "stopped_bytes", profiler->stopped_bytes);
    set_integer(L, "hooked_allocations", profiler->hooked_allocations);
    set_integer(L, "hooked_coroutines", profiler->hooked_coroutines);
    set_integer(L, "surviving_bytes", profiler->held_bytes);
    if (profiler->trace.error) set_string(L, "trace_error", strerror(profiler->trace.error));
    push_sites(L, profiler);
    lua_setfield(L, -2, "sites");
    push_timeline(L, &profiler->history);
    lua_setfield(L, -2, "timeline");
    lua_newtable(L);
    for (size_t bits = 0; bits <= TIME_BITS; bits++)
        append_integer(L, profiler->ages.dead_bytes[bits]);
    lua_setfield(L, -2, "dead_bytes");
    if (profiler->snapshot.nodes == 0) return;
    check_status(L, vm_import(box_to_change(L)->vm, &profiler->snapshot));
    set_integer(L, "snapshot_live_bytes", profiler->snapshot_live_bytes);
}

/* ---- Running ---- */

/* Also when os.exit closes the state: the allocator must be gone before this module is. */
static int release_profiler(lua_State *L) {
    profiler_free(luaL_checkudata(L, 1, "gcsim.profiler"));
    return 0;
}

static Profiler *push_profiler(lua_State *L) {
    if (profiler_of(L)) raise_error(L, "a profile is already being taken");
    luaL_checktype(L, SETTINGS, LUA_TTABLE);
    Profiler *profiler = push_scoped(L, sizeof *profiler, "gcsim.profiler", release_profiler);
    int top = lua_gettop(L);
    profiler->wants_snapshot = !lua_isnil(L, SNAPSHOT_VM);
    lua_getfield(L, SETTINGS, "frames");
    profiler->frames = (int)check_integer(L, top + 1, "frames", 1, MAX_FRAMES);
    lua_getfield(L, SETTINGS, "step");
    profiler->fixed_step = (uint64_t)opt_integer(L, top + 2, "step", 0, TIME_MASK, 0);
    lua_getfield(L, SETTINGS, "trace");
    const luaL_Stream *trace = luaL_testudata(L, -1, LUA_FILEHANDLE);
    if (trace && trace->closef) trace_begin(&profiler->trace, trace->f);
    lua_settop(L, top);
    return profiler;
}

static int profile_call(lua_State *L) {
    luaL_checktype(L, PROGRAM, LUA_TFUNCTION);
    Profiler *profiler = push_profiler(L);
    profiler_expect_coroutines(profiler, L);
    lua_pushvalue(L, PROGRAM);
    profiler_start(profiler, L, "(C code)");
    int outcome = lua_pcall(L, 0, 0, 0);
    if (outcome == LUA_OK && !profiler->has_ended) profiler_end(profiler, L);
    profiler_stop(profiler);
    if (outcome != LUA_OK) return lua_error(L);
    push_findings(L, profiler);
    return 1;
}

/* The script shares the process, so its folder and its standard output are put back afterwards. */
static int profile_command(lua_State *L) {
    Profiler *profiler = push_profiler(L);
    CommandLine line = check_command_line(L, PROGRAM);
    lua_getfield(L, SETTINGS, "prints_to_stderr");
    fflush(stdout);
    int folder = open(".", O_RDONLY | O_CLOEXEC), output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (lua_toboolean(L, -1)) dup2(STDERR_FILENO, STDOUT_FILENO);
    int status = profile_script(profiler, line);
    fflush(stdout);
    dup2(output, STDOUT_FILENO);
    close(output);
    bool has_returned = folder < 0 || fchdir(folder) == 0;
    if (folder >= 0) close(folder);
    if (!has_returned) raise_error(L, "cannot return to the folder that the script began in");

    lua_pushinteger(L, status);
    if (!profiler->outermost && !profiler->lacks_memory) return 1;
    push_findings(L, profiler);
    return 2;
}

const luaL_Reg profile_functions[] = {
    {"profile_call", profile_call}, {"profile_script", profile_command}, {NULL, NULL}};
