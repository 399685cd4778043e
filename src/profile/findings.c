#include "profile/findings.h"

#include <math.h>

#include "binding/binding.h"

static void append(lua_State *L) {
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

static void append_integer(lua_State *L, int list, uint64_t value) {
    lua_pushinteger(L, (lua_Integer)value);
    lua_rawseti(L, list, (lua_Integer)lua_rawlen(L, list) + 1);
}

static void set_text(lua_State *L, const char *field, Text text) {
    lua_pushlstring(L, text.bytes, text.length);
    lua_setfield(L, -2, field);
}

static void set_flag(lua_State *L, const char *field, bool value) {
    lua_pushboolean(L, value);
    lua_setfield(L, -2, field);
}

/* Pushes an empty table, which is also that field of the one at `owner`. Returns its index. */
static int push_field(lua_State *L, int owner, const char *field) {
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lua_setfield(L, owner, field);
    return lua_gettop(L);
}

static uint64_t whole(double estimate) {
    return (uint64_t)llround(fmax(estimate, 0));
}

/* ---- Sites ---- */

static void push_line(lua_State *L, const Lines *lines, uint32_t line, int fields) {
    lua_createtable(L, 0, fields);
    set_text(L, "source", source_of(lines, line));
    set_integer(L, "line", (uint64_t)line_at(lines, line)->number);
}

static void push_place(lua_State *L, const Sites *sites, uint32_t place) {
    enum { MOST_FIELDS = 9 };
    uint32_t lines[MAX_FRAMES] = {0};
    int count = sites_lines(sites, place, lines);
    push_line(L, &sites->lines, lines[0], MOST_FIELDS);
    if (count == 1) return;
    lua_newtable(L);
    for (int i = 1; i < count; i++) {
        push_line(L, &sites->lines, lines[i], 2);
        append(L);
    }
    lua_setfield(L, -2, "callers");
}

static void push_site(lua_State *L, const Profiler *profiler, const Site *site, const Leak *leak) {
    const History *history = &profiler->history;
    push_place(L, &profiler->sites, site->place);
    set_string(L, "type", block_type_names[site->type]);
    set_integer(L, "objects", whole(site->objects));
    set_integer(L, "bytes", site->bytes);
    set_integer(L, "peak_live_bytes", site->peak_live_bytes);
    if (has_steps(profiler)) set_integer(L, "lifetime_p50", site->median_lifetime);
    set_integer(L, "surviving_bytes", site->held_bytes);
    set_integer(L, "growth_bytes", leak ? live_at(&history->points[leak->point], site) : 0);
}

static const Leak *leak_of(const Leaks *leaks, const Sites *sites, uint32_t place) {
    if (place_at(sites, place)->peak_live_bytes == 0) return NULL;
    for (uint32_t i = 0; i < leaks->count; i++)
        if (leak_at(leaks, i)->place == place) return leak_at(leaks, i);
    return NULL;
}

/* A place with its sites and, if it ever held much, its live bytes at each point. */
static void push_total(lua_State *L, const Profiler *profiler, uint32_t number) {
    const Place *place = place_at(&profiler->sites, number);
    const Leak *leak = leak_of(&profiler->leaks, &profiler->sites, number);
    const History *history = &profiler->history;
    push_place(L, &profiler->sites, number);
    int total = lua_gettop(L);
    set_integer(L, "peak_live_bytes", place->peak_live_bytes);
    if (leak) set_integer(L, "growth_bytes", leak->bytes);
    if (leak) set_text(L, "chain", strings_at(&profiler->sites.lines.strings, place->holder));

    uint64_t live[MAX_POINTS] = {0};
    bool has_history = false;
    push_field(L, total, "sites");
    for (int type = 0; type < BLOCK_TYPES; type++) {
        const Site *site = site_at(&profiler->sites, place->sites[type]);
        if (site->bytes == 0) continue;
        push_site(L, profiler, site, leak);
        append(L);
        has_history |= site->column > 0;
        for (size_t i = 0; site->column > 0 && i < history->count; i++)
            live[i] += live_at(&history->points[i], site);
    }
    if (has_history) {
        lua_createtable(L, (int)history->count, 0);
        for (size_t i = 0; i < history->count; i++) {
            lua_pushinteger(L, (lua_Integer)live[i]);
            lua_rawseti(L, -2, (lua_Integer)i + 1);
        }
        lua_setfield(L, total, "live");
    }
    lua_settop(L, total);
}

static void push_totals(lua_State *L, const Profiler *profiler) {
    lua_newtable(L);
    for (uint32_t place = PLACE_FURTHER; place < profiler->sites.place_count; place++) {
        uint64_t bytes = 0;
        for (int type = 0; type < BLOCK_TYPES; type++)
            bytes +=
                site_at(&profiler->sites, place_at(&profiler->sites, place)->sites[type])->bytes;
        if (bytes == 0) continue;
        push_total(L, profiler, place);
        set_integer(L, "bytes", bytes);
        append(L);
    }
}

/* ---- Stacks ---- */

static void push_lines(lua_State *L, const Lines *lines) {
    lua_newtable(L);
    for (uint32_t line = NO_LINE + 1; line < lines->line_count; line++) {
        uint32_t function = line_at(lines, line)->function;
        lua_createtable(L, 0, 2);
        set_integer(L, "line", (uint64_t)line_at(lines, line)->number);
        set_integer(L, "func", function);
        append(L);
    }
}

static void push_functions(lua_State *L, const Lines *lines) {
    lua_newtable(L);
    for (uint32_t number = 1; number < lines->function_count; number++) {
        const Function *function = function_at(lines, number);
        lua_createtable(L, 0, 3);
        set_text(L, "source", strings_at(&lines->strings, function->source));
        set_text(L, "name", strings_at(&lines->strings, function->name));
        set_integer(L, "line", (uint64_t)function->first_line);
        append(L);
    }
}

/* There can be very many stacks and tallies, so each of their fields is one list. */
static void push_stacks(lua_State *L, const Profiler *profiler) {
    static const char *const fields[] = {"stack", "objects", "bytes", "live_objects", "live_bytes"};
    const Stacks *stacks = &profiler->stacks;
    lua_newtable(L);
    int all = lua_gettop(L);
    push_lines(L, &profiler->sites.lines);
    lua_setfield(L, all, "lines");
    push_functions(L, &profiler->sites.lines);
    lua_setfield(L, all, "functions");

    int callers = push_field(L, all, "callers"), lines = push_field(L, all, "line");
    for (uint32_t i = NO_STACK + 1; i < stacks->stack_count; i++) {
        append_integer(L, callers, stack_at(stacks, i)->callers);
        append_integer(L, lines, stack_at(stacks, i)->line);
    }
    int tallies = push_field(L, all, "tallies");
    for (size_t field = 0; field < COUNT_OF(fields); field++) push_field(L, tallies, fields[field]);
    push_field(L, tallies, "type");
    for (uint32_t i = NO_TALLY + 1; i < stacks->tally_count; i++) {
        const Tally *tally = tally_at(stacks, i);
        uint64_t values[] = {tally->stack, whole(tally->objects), tally->bytes,
                             whole(tally->held_objects), tally->held_bytes};
        for (size_t field = 0; field < COUNT_OF(fields); field++)
            append_integer(L, tallies + 1 + (int)field, values[field]);
        lua_pushstring(L, block_type_names[site_at(&profiler->sites, tally->site)->type]);
        append(L);
    }
    lua_settop(L, all);
}

/* ---- The whole ---- */

static void push_timeline(lua_State *L, const History *history) {
    lua_newtable(L);
    for (size_t i = 0; i < history->count; i++) {
        lua_createtable(L, 0, 2);
        set_integer(L, "bytes", history->points[i].time[IN_BYTES]);
        set_integer(L, "live_bytes", history->points[i].live_bytes);
        append(L);
    }
}

/* What is still there has lived until now, at least. It is counted in a copy, as the run goes on.
 */
static bool set_medians(Profiler *profiler) {
    Ages ages = {0};
    bool has_memory = ages_copy(&ages, &profiler->ages);
    for (uint32_t number = NO_PIECE + 1; has_memory && number <= profiler->pieces.used; number++) {
        const Piece *piece = piece_at(&profiler->pieces, number);
        if (piece->tally == NO_TALLY || piece->begin > 0) continue;
        has_memory = ages_count(&ages, tally_at(&profiler->stacks, piece->tally)->site,
                                profiler->time[IN_BYTES] - piece->birth, profiler->step);
    }
    has_memory = has_memory && ages_set_medians(&ages, &profiler->sites);
    map_free(&ages.counts);
    return has_memory;
}

/* The leaks are sought again, since their points may have moved since they last were. */
static bool complete(Profiler *profiler) {
    taps_lock();
    bool has_memory = (!has_steps(profiler) || set_medians(profiler)) &&
                      leaks_find(&profiler->leaks, &profiler->history, &profiler->sites,
                                 profiler->settings.sample);
    profiler_unlock(profiler);
    return has_memory;
}

void push_findings(lua_State *L, Profiler *profiler, bool with_stacks) {
    if (!complete(profiler)) raise_error(L, "out of memory for the profile");
    uint64_t sample = profiler->settings.sample;
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    lua_newtable(L);
    int findings = lua_gettop(L);
    set_integer(L, "sample", sample);
    set_integer(L, "allocations", profiler->time[IN_BLOCKS]);
    set_integer(L, "bytes", profiler->time[IN_BYTES]);
    set_integer(L, "peak_live_bytes", profiler->peak_live_bytes);
    set_integer(L, "collections", profiler->collections);
    set_integer(L, "step_bytes", profiler->longest_step);
    set_integer(L, "stopped_bytes", profiler->stopped_bytes);
    set_integer(L, "surviving_bytes", profiler->held_bytes);
    set_integer(L, "rise_bytes", heap_rise(&profiler->history, sample));
    set_integer(L, "smallest_leak_bytes", smallest_leak(sample));
    set_flag(L, "leaks_judged", leaks_can_be_judged(&profiler->history));
    set_flag(L, "has_other_threads", profiler->has_other_threads);
    set_flag(L, "is_waiting", profiler->begin_ns != 0);
    set_flag(L, "lacked_memory", profiler->lacks_memory);
    set_flag(L, "is_forked", profiler->is_forked);
    push_totals(L, profiler);
    lua_setfield(L, findings, "lines");
    push_timeline(L, &profiler->history);
    lua_setfield(L, findings, "timeline");
    int dead_bytes = push_field(L, findings, "dead_bytes");
    for (size_t bits = 0; bits <= TIME_BITS; bits++)
        append_integer(L, dead_bytes, profiler->ages.dead_bytes[bits]);
    lua_settop(L, findings);
    if (!with_stacks) return;
    push_stacks(L, profiler);
    lua_setfield(L, findings, "stacks");
}
